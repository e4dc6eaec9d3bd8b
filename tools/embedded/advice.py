"""What a memory asks of the embedded poet, in the only terms it can follow: words and lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...state.memory import Memory
from ..memory.wording import plain
from ..prosody.characters import HANZI, hanzi
from .language import language

_QUOTED = re.compile("[「『“‘\"'《]([^「」『』“”‘’\"'《》]+)[」』”’\"'》]")
_CLAUSE = re.compile("(?:[「『“][^「」『』“”]*[」』”]|[^,;。!?])+")
_FORBIDS = re.compile(
    "避免|避开|不[要宜可得许能再]|禁止|切?忌|杜绝|减少|勿|[不少慎禁别莫]再?(?=使?用|[写提押以])"
    r"|(?:[用写]得|出现)?(?:太多|过多|太滥)$|\b(?:avoid|never|don't|do not|no)(?![a-z])"
)
_RECOMMENDS = re.compile("(?:[改多可宜善换]|不妨|尽量)(?:使?用|[写作成为])|偏爱|喜欢|prefer|instead")
_REPLACES = re.compile("[用以]([^,;。]+)(?:代替|替代|取代|替换)([^,;。]+)")
_FILLER = re.compile(
    "再|总是|反复|重复|频繁|过多|过度|滥用|使用|出现|提到|^[用写提押以]|[一二两][词字]$"
    "|[这那][一两二三]?[个类种些样]?[词字].*|(?:等|之类|一类|[作为入做押]韵).*|的?(?:意象|字眼|词语)$"
)
_LISTED = re.compile(f"[^{HANZI}]+|以及|或者|(?<=.)[和与或及](?=.)")
MAX_WORD = 4


@dataclass
class Advice:
    banned: list[str] = field(default_factory=list)
    """Words and lines that must not appear."""
    favoured: list[str] = field(default_factory=list)
    no_rhymes: str = ""
    doubted: list[str] = field(default_factory=list)
    """The words of lines that were found bad."""
    wanted: str = ""
    """What is left of a wish when all that it forbids is taken out."""

    def allows(self, word: str) -> bool:
        return not any(banned in word for banned in self.banned)


def advice_from(memory: Memory, wish: str = "") -> Advice:
    """The newest entries come first."""
    advice = Advice()
    for forbidden, clause, words in _named(wish, forbidding=False):
        (advice.banned if forbidden else advice.favoured).extend(words)
        advice.wanted += "" if forbidden else clause + "。"
    for name in ("avoid_patterns", "inspirations", "revision_checks"):
        for entry in reversed(memory.entries(name)):
            for forbidden, _, words in _named(entry.text, forbidding=name == "avoid_patterns"):
                if forbidden or name != "revision_checks":
                    (advice.banned if forbidden else advice.favoured).extend(words)
    for entry in memory.rhyme_lessons:
        for forbidden, clause, words in _named(entry.text, forbidding=True):
            if forbidden:
                advice.no_rhymes += "".join(
                    word for word in words if len(word) == 1 or f"「{word}」" in clause
                )
    for entries, words in ((memory.good_phrases, advice.favoured), (memory.bad_cases, advice.doubted)):
        for entry in reversed(entries):
            text = plain(entry.text)
            for line in _QUOTED.findall(text) or [text]:
                clauses = re.findall(f"[{HANZI}]+", line)
                advice.banned += [hanzi(line), *(clause for clause in clauses if len(clause) > 2)]
                words += [word for clause in clauses for word in language().words_in(clause)]
    advice.banned = [word for word in dict.fromkeys(advice.banned) if word]
    advice.favoured = [word for word in dict.fromkeys(advice.favoured) if advice.allows(word)]
    return advice


def _named(text: str, forbidding: bool) -> Iterator[tuple[bool, str, list[str]]]:
    """Whether each clause forbids, the clause, and the words it names. With no verb it follows the last."""
    text = _REPLACES.sub(r",不用\2,改用\1", plain(text))
    has_quotes = bool(_QUOTED.search(text))
    for clause in _CLAUSE.findall(text):
        unquoted = _QUOTED.sub("", clause)
        verb = _FORBIDS.search(unquoted) or _RECOMMENDS.search(unquoted)
        if verb:
            forbidding = verb.re is _FORBIDS
        if has_quotes:
            words = [word for quote in _QUOTED.findall(clause) for word in re.findall(f"[{HANZI}]+", quote)]
        else:
            words = _listed(
                clause[verb.end() :] or clause[: verb.start()] if verb else clause,
                sure=bool(verb) or forbidding,
            )
        yield forbidding, clause, words


def _listed(text: str, sure: bool) -> list[str]:
    """The words of a plain list, such as 东风、杨柳等套语. Advice on craft, such as 罗列景物, names none."""
    words = []
    for item in _LISTED.split(_FILLER.sub("", _FILLER.sub("", text.strip()))):
        item = item.removesuffix("字") if len(item) == 2 and not language().is_word(item) else item
        parts = language().words_in(item)
        if "".join(parts) == item:
            words += parts
        elif sure and len(item) <= MAX_WORD:
            words.append(item)
    return words
