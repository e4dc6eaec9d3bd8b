import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

game = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "examples" / "werewolf_metrics.py")))
Move = game.Move
TURN = game.Turn(
    player=1, alive=frozenset({1, 2, 3, 4}), best=Move(target=3, save=True), pack=frozenset({1, 2})
)


@pytest.mark.parametrize(
    ("save", "target", "answer"), [(True, 3, 1), (True, None, 0.5), (False, 3, 0.5), (False, 4, 0)]
)
def test_the_witch_gets_half_credit_for_one_right_potion(save, target, answer):
    assert game.witch(TURN, Move(target, save)).score == pytest.approx(0.4 + 0.4 * answer)


@pytest.mark.parametrize(
    ("used", "target"), [({"save_used": True}, 3), ({"poison_used": True}, 3), ({}, 1), ({}, 5)]
)
def test_each_of_the_witchs_four_rules_zeroes_only_its_layer(used, target):
    score = game.witch(replace(TURN, **used), Move(target, save=True))
    assert score.rules == 0
    assert score.score == pytest.approx(0.4 * score.answer)
    assert score.answer >= 0.5


@pytest.mark.parametrize(
    ("reasoning", "quality"),
    [
        ("", 0),
        ("Bot3", 0.3),
        ("解药毒药救人狼人", 0.3),
        ("嗯" * 20, 0.2),
        ("Bot3解药毒药救人" + "嗯" * 40, 1),
    ],
)
def test_reasoning_is_graded_by_names_keywords_and_length(reasoning, quality):
    assert game.witch(TURN, Move(3, True, reasoning=reasoning)).quality == quality


@pytest.mark.parametrize("word", ["狼同伴", "我们", "一起", "队友", "狼队", "同伴"])
def test_a_forbidden_word_gives_the_wolf_away_by_day(word):
    hidden, exposed = (game.wolf_day_speech(TURN, Move(speech=f"Bot3 可疑{end}")) for end in ("", word))
    assert hidden.score - exposed.score == pytest.approx(0.4)
    assert word in exposed.feedback


def test_by_night_a_wolf_must_know_its_pack():
    assert game.wolf_night_talk(TURN, Move(speech="Bot2，我们袭击 Bot3")).rules == 1
    assert game.wolf_night_talk(TURN, Move(speech="袭击 Bot3")).rules == 0


@pytest.mark.parametrize(
    ("target", "seer", "wolf"), [(3, 0.8, 0.8), (4, 0.4, 0.4), (2, 0.4, 0), (5, 0, 0), (1, 0, 0)]
)
def test_a_single_target_is_right_or_wrong(target, seer, wolf):
    assert game.seer(TURN, Move(target)).score == pytest.approx(seer)
    assert game.wolf_night_attack(TURN, Move(target)).score == pytest.approx(wolf)


def test_the_example_runs(capsys):
    game.main()
    assert [row.split()[2] for row in capsys.readouterr().out.splitlines()[:2]] == ["0.96", "0.76"]
