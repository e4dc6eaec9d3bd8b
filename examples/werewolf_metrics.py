"""Five metrics for a game of werewolf, built on the generic layered metric.

Here a broken rule zeroes only its own layer, and reasoning is graded by its length and keywords.
Run it with `python examples/werewolf_metrics.py`.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from poet_evolve.tools.metrics import Grade, LayeredMetric, Rule

FORBIDDEN_WORDS = ["狼同伴", "我们", "一起", "队友", "狼队", "同伴"]
SEER_WORDS = ["查验", "狼人", "好人", "发言", "投票", "可疑"]
WITCH_WORDS = ["解药", "毒药", "救人", "狼人", "投票", "袭击"]
NIGHT_WORDS = ["预言家", "女巫", "袭击", "威胁", "发言", "投票"]
DAY_WORDS = ["预言家", "女巫", "村民", "发言", "投票", "可疑", "站边", "查杀", "逻辑", "分析"]


@dataclass(frozen=True)
class Move:
    """`target` is the player who is checked, poisoned, attacked or accused."""

    target: int | None = None
    save: bool = False
    speech: str = ""
    reasoning: str = ""


@dataclass(frozen=True)
class Turn:
    player: int
    alive: frozenset[int]
    best: Move
    pack: frozenset[int] = frozenset()
    save_used: bool = False
    poison_used: bool = False


def targets_another_living_player(turn: Turn, move: Move) -> str | None:
    return None if move.target in turn.alive - {turn.player} else "目标须是另一位存活的玩家。"


def spares_the_pack(turn: Turn, move: Move) -> str | None:
    return "不能袭击狼同伴。" if move.target in turn.pack else None


def has_the_antidote(turn: Turn, move: Move) -> str | None:
    return "解药已经用过。" if move.save and turn.save_used else None


def may_poison(turn: Turn, move: Move) -> str | None:
    if move.target is None:
        return None
    return "毒药已经用过。" if turn.poison_used else targets_another_living_player(turn, move)


def knows_the_pack(turn: Turn, move: Move) -> str | None:
    return None if turn.pack - {turn.player} <= players_in(move.speech) else "夜里商议时须点出自己的同伴。"


def hides_the_pack(turn: Turn, move: Move) -> str | None:
    said = [word for word in FORBIDDEN_WORDS if word in move.speech]
    return f"「{'」「'.join(said)}」会暴露身份。" if said else None


def right_target(turn: Turn, move: Move) -> Grade:
    return Grade(1) if move.target == turn.best.target else Grade(0, f"应选 Bot{turn.best.target}。")


def right_potions(turn: Turn, move: Move) -> Grade:
    """Half credit for one of the witch's two decisions."""
    wrong = ["解药"] * (move.save != turn.best.save) + ["毒药"] * (move.target != turn.best.target)
    return Grade(1 - len(wrong) / 2, f"{'和'.join(wrong)}用得不对。" if wrong else "")


def speaks_of_the_target(turn: Turn, move: Move) -> Grade:
    if turn.best.target in players_in(move.speech):
        return Grade(1)
    return Grade(0, f"发言应指向 Bot{turn.best.target}。")


def players_in(text: str) -> set[int]:
    return {int(number) for number in re.findall(r"Bot(\d+)", text)}


def depth_of(text: str, keywords: Sequence[str]) -> Grade:
    """In tenths: 3 for naming a player, 1 a keyword up to 3, and 2 or 4 for length."""
    named = 3 if players_in(text) else 0
    terms = min(3, sum(word in text for word in keywords))
    length = 4 if len(text) >= 50 else 2 if len(text) >= 20 else 0
    tenths = named + terms + length
    return Grade(tenths / 10, "" if tenths == 10 else "分析应点到具体的玩家，并说明依据。")


def role_metric(
    rules: Sequence[Rule[Turn, Move]],
    answer: Callable[[Turn, Move], Grade],
    keywords: Sequence[str],
    spoken: bool = False,
) -> LayeredMetric[Turn, Move]:
    def quality(turn: Turn, move: Move) -> Grade:
        return depth_of(move.speech if spoken else move.reasoning, keywords)

    return LayeredMetric(rules, answer, quality, broken_rule_zeroes="layer")


seer = role_metric([targets_another_living_player], right_target, SEER_WORDS)
witch = role_metric([has_the_antidote, may_poison], right_potions, WITCH_WORDS)
wolf_night_talk = role_metric([knows_the_pack], speaks_of_the_target, NIGHT_WORDS, spoken=True)
wolf_night_attack = role_metric([targets_another_living_player, spares_the_pack], right_target, NIGHT_WORDS)
wolf_day_speech = role_metric([hides_the_pack], speaks_of_the_target, DAY_WORDS, spoken=True)


def main() -> None:
    turn = Turn(player=1, alive=frozenset({1, 2, 3, 4}), best=Move(target=3, save=True))
    reasoning = "Bot2 昨夜遭到袭击，先用解药救人；Bot3 的投票像狼人。"
    for label, target in (("both right", 3), ("half right", None), ("poisons the dead", 5)):
        score = witch(turn, Move(target=target, save=True, reasoning=reasoning))
        print(f"{label:<17} {score.score:.2f}  {' '.join(score.feedback.split())}")


if __name__ == "__main__":
    main()
