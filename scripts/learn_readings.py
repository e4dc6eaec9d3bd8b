"""Weigh the dictionaries' readings by how poets use them, alone and in words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

import modern_sounds
from character_forms import families, fold, folding, traditional_forms, unihan
from classical_sounds import Sound, by_analogy, guangyun, listed, sounds
from corpus import Poem
from reading_evidence import EDGE, Dictionary, Estimate, Places, Verse, ci_lines, regulated_lines

RARE = 0.04
"""A reading with a smaller share counts only in the words that are seen to have it."""
RARE_GROUP = 0.01
ATTESTED = 0.1
"""The least share that proves a reading which 广韵 has and 平水韵 does not."""
MIN_RHYMES = 6

# Poets give these either tone in the same sense, so no word settles them.
FREE = "看过望忘听醒凭漫"
# The usual tone (level or not) of characters whose other tone is common, but only in a few words.
USUALLY_LEVEL = dict.fromkeys("长相传疏沈", True) | dict.fromkeys("更便燕渐纵料浪比", False)
# Words in which a rare tone is right, though the corpus has too few in telling places to show it.
RARE_WORDS = {
    "中": "中酒 中圣",
    "衣": "衣锦",
    "间": "相间 间阻",
    "正": "新正 元正",
    "三": "三思",
    "难": "多难",
    "几": "庶几",
    "长": "草长 水长 渐长 初长 暗长 新长 又长 生长 长成 长就 长养 消长 少长 君长",
    "相": "将相 卿相 贤相 良相 名相 拜相 入相 作相 色相 实相 相国 相业 相门 相印 相君",
    "传": "史传 合传 佳传 传舍",
    "沈": "沈郎 沈腰 沈约 沈带 潘沈",
    "更": "初更 残更 寒更 严更 深更 几更 更漏 更筹 更鼓 更点 更阑 更残 更深 更长 更衣",
    "便": "便娟 便便",
    "燕": "幽燕 燕山 燕然 燕赵 燕台 燕支 燕脂 燕云 燕南 燕市 燕京 燕姬 燕歌 燕塞",
    "纵": "纵横",
    "浪": "沧浪 淋浪 浪浪",
    "料": "料理",
    "比": "比邻 皋比",
}
# Words that keep to one tone, but mostly open a line, where no form shows it. They outweigh a rare
# reading that the neighbour on the other side would allow.
SETTLED_WORDS = {
    ("为", False): "为谁 为我 为君 为伊 为你 为他 为问 为甚 为底 为报 只为 都为",
    ("分", False): "分外 情分 缘分",
    ("只", False): "只应 只今 只消 只有 只恐 只是 只在",
    ("应", True): "只应 不应 也应 应是 应也 应恨 应念 应笑",
    ("长", True): "长是 长记 长年 长相 长寿 长安 长亭",
    ("相", True): "长相 相思 相见 相逢 相与 相忆 相对 相看 相随 相伴 相望 相识",
    ("更", False): "更不 更待 更看 更有 更无 更好 更把",
    ("当", True): "当歌 当年 当时",
    ("重", True): "重见 重寻 重到 重看 重来",
    ("吹", True): "吹断 吹落 吹下 吹散 吹尽 吹起",
}
# Song poets often rhyme across these 词林 groups. That is licence, not a reading of one character.
NEIGHBOURS = ({3, 5}, {6, 7, 11, 13, 14}, {16, 17, 18, 19})

Toned = TypeVar("Toned", Sound, modern_sounds.Sound)
Tones = Mapping[bool, Estimate]
Rhymes = Counter[Sound]
Characters = dict[str, dict[Sound, float]]
"""Each reading's share; 0 for a rare one."""
Words = dict[tuple[str, int], set[Sound]]
"""The readings of the first (0) or second (1) character of a pair."""
NO_EVIDENCE: Tones = {True: Estimate(), False: Estimate()}


def dictionary_readings() -> dict[str, tuple[Sound, ...]]:
    found = {
        char: tuple(dict.fromkeys(sound for form in traditional_forms(char) for sound in listed(form)))
        for char in sorted({*unihan("Readings", "kMandarin"), *folding(), *families()})
    }
    return {char: known for char in found if (known := found[char] or by_analogy(char))}


def _rhymed(sound: Sound, rhymes: Rhymes) -> int:
    return sum(n for other, n in rhymes.items() if (other.level, other.group) == (sound.level, sound.group))


def _of_tone(level: bool, rhymes: Rhymes) -> int:
    return sum(n for other, n in rhymes.items() if other.level == level)


def _with_unlisted(char: str, known: Sequence[Sound], tones: Tones, rhymes: Rhymes) -> list[Sound]:
    """Adds the readings that poems prove and 平水韵 lacks: 否 rhymes with 雨, and 茗 can be level."""
    found = list(known)
    older = [sound for form in traditional_forms(char) for sound in guangyun(form)]
    for partner, _ in rhymes.most_common():
        count, groups = _rhymed(partner, rhymes), {s.group for s in found if s.level == partner.level}
        recorded = [s for s in older if (s.level, s.group) == (partner.level, partner.group)]
        licence = any(partner.group in near and groups & near for near in NEIGHBOURS)
        needed = ATTESTED if recorded else 0.3
        if partner.group not in groups and not licence and count >= max(MIN_RHYMES, needed * rhymes.total()):
            found.append((recorded or [partner])[0])
    for level in {True, False} - {sound.level for sound in found}:
        recorded = [sound for sound in older if sound.level == level]
        if tones[level].at_least >= (ATTESTED if recorded else 0.5):
            counterparts = [s for s in sounds() if s.level == level and s.group == found[0].group]
            counterparts.sort(key=lambda sound: sound.series != found[0].series)
            found += (recorded or counterparts)[:1]
    return list(dict.fromkeys(found))


def _shares(
    char: str, found: Sequence[Sound], usage: Mapping[Sound, float], tones: Tones, rhymes: Rhymes
) -> dict[Sound, float]:
    """The tone's share comes from regulated places, and each group's part of it from rhymes."""
    both_tones = len({sound.level for sound in found}) == 2
    today = {sound.group for sound in by_analogy(char)}
    shares = {}
    for sound in found:
        rivals = [other for other in found if other.level == sound.level]
        prior = {other: (usage.get(other, 0) + 1) * (5 if other.group in today else 1) for other in rivals}
        weights = {other: _rhymed(other, rhymes) + 2 * prior[other] / sum(prior.values()) for other in rivals}
        part = weights[sound] / sum(weights.values())
        tone = tones[sound.level].mean if both_tones else 1
        rare_group = sum(weights[s] for s in rivals if s.group == sound.group) < RARE_GROUP * sum(
            weights.values()
        )
        rare_tone = tone < RARE and char not in FREE
        if both_tones and fold(char) in USUALLY_LEVEL:
            rare_tone = sound.level != USUALLY_LEVEL[fold(char)]
        shares[sound] = 0 if rare_group or rare_tone else tone * part
    return {sound: share / sum(shares.values()) for sound, share in shares.items()}


def _in_word(
    word: str, place: int, shares: Mapping[Sound, float], tones: Tones, rhymes: Rhymes
) -> set[Sound]:
    settles = EDGE not in word and word[place] not in FREE
    usual = {sound.level for sound, share in shares.items() if share}
    entering = any(sound.tone == "入" for sound, share in shares.items() if share)
    allowed = set()
    for sound, share in shares.items():
        tone, count, total = tones[sound.level], _rhymed(sound, rhymes), _of_tone(sound.level, rhymes)
        if share:
            keep = not settles or (tone.mean >= RARE and (count + 0.5) / (total + 1) >= RARE / 2)
        elif entering and sound.level and EDGE not in word:
            keep = False  # Poets let an entering tone stand for a level one (以入代平): that is no reading.
        elif sound.level in usual or total > 2:
            keep = count > 1 and count >= 2 * ATTESTED * total and tone.mean >= ATTESTED
        else:
            keep = tone.at_least >= (RARE if EDGE in word else ATTESTED)
        if keep:
            allowed.add(sound)
    return allowed or {sound for sound, share in shares.items() if share}


def _rhymes(verses: Sequence[Verse]) -> dict[str, Rhymes]:
    """What each line's last character, as written and folded, and its last word rhyme with."""
    rhymes = defaultdict(Counter)
    for _, text, partner in verses:
        if partner:
            word = fold(text[-2:])
            for key in dict.fromkeys([text[-1], word[-1], word, word[-1] + EDGE]):
                rhymes[key][partner] += 1
    return rhymes


def _usage(text: str) -> Mapping[str, Mapping[Sound, float]]:
    """The 诗 are in traditional characters, so they show which of its forms a simplified one mostly is."""
    usage = defaultdict(lambda: defaultdict(float))
    for char, count in Counter(text).items():
        if char in folding() or char in traditional_forms(char):
            for sound in listed(char):
                usage[fold(char)][sound] += count / len(listed(char))
    return usage


def _characters(dictionary: Dictionary, places: Places, rhymes: dict[str, Rhymes]) -> Characters:
    tones = places.estimates(places.text, folding())
    tones |= places.estimates(fold(places.text), dictionary)
    usage = _usage(places.text)

    def weighed(char: str) -> dict[Sound, float]:
        evidence = tones.get(char, NO_EVIDENCE), rhymes[char]
        return _shares(
            char, _with_unlisted(char, dictionary[char], *evidence), usage.get(char, {}), *evidence
        )

    characters = {char: weighed(char) for char in dictionary if char not in folding()}
    for char, simple in folding().items():
        # A form with readings of its own (鬥, 隻, 幾) keeps them; any other shares its family's evidence.
        if simple in characters and set(dictionary.get(char, ())) in (set(), set(dictionary[simple])):
            characters[char] = characters[simple]
        elif char in dictionary:
            characters[char] = weighed(char)
    return characters


def _places_of(char: str, words: str) -> list[tuple[str, int]]:
    return [(word, place) for word in words.split() for place in (0, 1) if word[place] == char]


def settled_words(characters: Mapping[str, Mapping[Toned, float]]) -> dict[tuple[str, int], set[Toned]]:
    return {
        key: {sound for sound, share in characters[char].items() if share and sound.level == level}
        for (char, level), words in SETTLED_WORDS.items()
        for key in _places_of(char, words)
    }


def _words(characters: Characters, places: Places, rhymes: dict[str, Rhymes]) -> Words:
    polyphones = [char for char, shares in characters.items() if len(shares) > 1]
    words, text = {}, fold(places.text)
    for place, neighbour in (0, 1), (1, -1):
        for word, tones in places.estimates(text, polyphones, neighbour).items():
            if not word.startswith(EDGE):
                rhymed = rhymes[word] if place == 1 or word.endswith(EDGE) else Counter()
                words[word, place] = _in_word(word, place, characters[word[place]], tones, rhymed)
    spoken = {key: {sound.level for sound in found} for key, found in modern_sounds.words().items()}
    spoken |= {key: {True, False} for char, found in RARE_WORDS.items() for key in _places_of(char, found)}
    for (word, place), levels in spoken.items():
        # Mandarin keeps rare readings in words that the old poems lack: 难 is oblique in 灾难.
        shares = characters.get(word[place], {})
        usual = {sound for sound, share in shares.items() if share}
        others = levels - {sound.level for sound in usual}
        rare = {sound for sound in shares if sound.level in others}
        if rare and all(sound.tone != "入" for sound in shares):
            words[word, place] = words.get((word, place), usual) | rare
    return words


def learn(ci: Sequence[Poem], shi: Sequence[Poem]) -> tuple[Characters, Words]:
    dictionary = dictionary_readings()
    verses = [*regulated_lines(shi, dictionary), *ci_lines(ci, dictionary)]
    places, rhymes = Places(verses, dictionary), _rhymes(verses)
    characters = _characters(dictionary, places, rhymes)
    return characters, _words(characters, places, rhymes)
