"""Mandarin readings, and their groups in 中华新韵 and 中华通韵."""

import re
from collections import Counter, defaultdict
from collections.abc import Container
from functools import cache
from typing import NamedTuple

from character_forms import fold, folding, traditional_forms, unihan
from pypinyin.contrib.tone_convert import to_finals, to_initials, to_tone3
from pypinyin.phrases_dict import phrases_dict
from pypinyin.pinyin_dict import pinyin_dict

# -i is the vowel of zhi, chi, shi, ri, zi, ci and si; v is ü.
GROUPS = {
    "xinyun": "一麻 a ia ua, 二波 o e uo, 三皆 ie ve, 四开 ai uai, 五微 ei uei, 六豪 ao iao, 七尤 ou iou, "
    "八寒 an ian uan van, 九文 en in uen vn, 十唐 ang iang uang, 十一庚 eng ing ueng ong iong, "
    "十二齐 i er v, 十三支 -i, 十四姑 u",
    "tongyun": "一啊 a ia ua, 二喔 o uo, 三鹅 e ie ve, 四衣 i -i, 五乌 u, 六迂 v, 七哀 ai uai, 八欸 ei uei, "
    "九熬 ao iao, 十欧 ou iou, 十一安 an ian uan van, 十二恩 en in uen vn, 十三昂 ang iang uang, "
    "十四英 eng ing ueng, 十五雍 ong iong, 十六儿 er",
}
RARE_SHARE = 0.04
FIRST_READING_WEIGHT = 4


class Sound(NamedTuple):
    level: bool
    final: str


@cache
def groups(book: str) -> dict[str, str]:
    rows = [row.split() for row in GROUPS[book].split(",")]
    return {final: name for name, *finals in rows for final in finals}


def sounds() -> list[Sound]:
    return [Sound(level, final) for final in groups("xinyun") for level in (True, False)]


@cache
def _sound(syllable: str) -> Sound | None:
    final = to_finals(syllable)
    if final == "i" and to_initials(syllable) in ("zh", "ch", "sh", "r", "z", "c", "s"):
        final = "-i"
    return Sound(to_tone3(syllable)[-1] not in "34", final) if final in groups("xinyun") else None


@cache
def _syllables(char: str) -> list[str]:
    """The commonest reading, then those of today's dictionaries; pypinyin's others are mostly archaic."""
    known = pinyin_dict.get(ord(char), "").split(",")
    simple = folding().get(char, char)
    entries = (
        unihan("Readings", field).get(form) for form in (char, simple) for field in ("kTGHZ2013", "kXHC1983")
    )
    current = re.findall(r":(\S+)", next(filter(None, entries), ""))
    if simple != char and len(traditional_forms(simple)) > 1:
        current = [syllable for syllable in current if syllable in known]
    found = [s for s in dict.fromkeys([known[0], *current]) if s and _sound(s)]
    # A neutral tone counts as the full tone that it weakens, and as level if there is none.
    found = [s for s in found if to_tone3(s)[-1].isdigit()] or found
    return found or (_syllables(simple) if simple != char else [])


@cache
def _uses() -> list[tuple[str, int, Sound]]:
    """Each polyphone in each phrase. Tone sandhi (yí, bú) is no reading of its own."""
    return [
        (phrase, index, sound)
        for phrase, syllables in sorted(phrases_dict.items())
        for index, (char, options) in enumerate(zip(phrase, syllables, strict=True))
        for syllable in options
        if len(_syllables(char)) > 1 and syllable in _syllables(char) and (sound := _sound(syllable))
    ]


def characters(either_in_verse: Container[str]) -> dict[str, dict[Sound, float]]:
    """Shares by the phrases that use each reading; 0 for a rare one, unless verse keeps it (教 jiāo)."""
    counts = Counter((phrase[index], sound) for phrase, index, sound in _uses())
    table = {}
    for char in sorted({*map(chr, pinyin_dict), *folding()}):
        found = [sound for syllable in _syllables(char) if (sound := _sound(syllable))]
        if found:
            weights = {sound: 0.5 + counts[fold(char), sound] for sound in found}
            weights[found[0]] += FIRST_READING_WEIGHT
            shares = {sound: weight / sum(weights.values()) for sound, weight in weights.items()}
            kept = {found[0], *(s for s in found if char in either_in_verse and s.level != found[0].level)}
            table[char] = {s: share * (share >= RARE_SHARE or s in kept) for s, share in shares.items()}
    return table


def words() -> dict[tuple[str, int], set[Sound]]:
    """The readings of the first (0) or second (1) character of each two-character word."""
    found = defaultdict(set)
    for phrase, index, sound in _uses():
        for start in (index - 1, index):
            if start >= 0 and (pair := phrase[start : start + 2]) in phrases_dict and len(pair) == 2:
                found[pair, index - start].add(sound)
    return found
