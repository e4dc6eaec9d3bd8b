"""Build the tone and rhyme tables in data/prosody: python scripts/build_sounds.py"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import classical_sounds
import corpus
import modern_sounds
from character_forms import fold, folding, standard
from learn_readings import Characters, Toned, Words, learn, settled_words

TARGET = Path(__file__).parents[1] / "data" / "prosody"
COMMON_SHARE = 0.3
"""A character is offered as a rhyme only in a reading that it often has."""

Label = tuple[str, str, str]


def table(
    sounds: Sequence[Toned],
    labels: dict[str, list[Label]],
    characters: Mapping[str, Mapping[Toned, float]],
    words: Mapping[tuple[str, int], set[Toned]],
    poems: Sequence[corpus.Poem],
) -> dict[str, Any]:
    """The layout that RhymeBook reads. `labels` gives each book's (tone, group, rhyme) for each sound."""
    number = {sound: index for index, sound in enumerate(sounds)}
    entries = defaultdict(str)
    for char, shares in sorted(characters.items()):
        ranked = sorted(shares, key=lambda sound: (-shares[sound], number[sound]))
        weights = (f"{number[s]}:{math.ceil(100 * shares[s])}" for s in ranked)
        entries[" ".join(weights)] += char
    in_word = defaultdict(list), defaultdict(list)
    dependent = set()
    settled = settled_words(characters)
    for (word, place), allowed in sorted({**words, **settled}.items()):
        usual = {sound for sound, share in characters[word[place]].items() if share}
        if allowed != usual or (word, place) in settled:
            in_word[place][" ".join(map(str, sorted(number[sound] for sound in allowed)))].append(word)
            dependent.add(word[place])
    rhymes = Counter(fold(char) for poem in poems for char in re.findall("(.)。", poem.text)).most_common()
    common = {book: defaultdict(str) for book in labels}
    for book, named in labels.items():
        for char in (char for char, _ in rhymes if char in standard() and char in characters):
            by_group = Counter[str]()
            for sound, share in characters[char].items():
                tone, group, _ = named[number[sound]]
                by_group[group + tone] += round(100 * share)
            for key in (key for key, share in by_group.items() if share >= 100 * COMMON_SHARE):
                common[book][key] += char
    return {
        "sounds": labels,
        "characters": entries,
        "first_in_word": {key: " ".join(found) for key, found in in_word[0].items()},
        "second_in_word": {key: " ".join(found) for key, found in in_word[1].items()},
        "word_dependent": "".join(
            char for char, shares in sorted(characters.items()) if len(shares) > 1 and fold(char) in dependent
        ),
        "common": common,
    }


def classical(characters: Characters, words: Words, poems: Sequence[corpus.Poem]) -> dict[str, Any]:
    sounds = classical_sounds.sounds()
    labels: dict[str, list[Label]] = {"cilin": [], "pingshui": []}
    for sound in sounds:
        tone, rhyme = "平" if sound.level else "仄", classical_sounds.rhyme_name(sound)
        labels["cilin"].append((tone, f"第{classical_sounds.numeral(sound.group)}部", rhyme))
        labels["pingshui"].append((tone, f"{sound.series}韵", rhyme))
    return table(sounds, labels, characters, words, poems)


def modern(old_characters: Characters, old_words: Words, poems: Sequence[corpus.Poem]) -> dict[str, Any]:
    sounds = modern_sounds.sounds()
    labels = {}
    for book in modern_sounds.GROUPS:
        groups = modern_sounds.groups(book)
        labels[book] = [("平" if s.level else "仄", groups[s.final], groups[s.final]) for s in sounds]
    either = {
        char
        for char, shares in old_characters.items()
        if len({sound.level for sound, share in shares.items() if share}) == 2
    }
    characters, words = modern_sounds.characters(either), modern_sounds.words()
    # Today's word need not be the poem's: 长相思 does not start with zhǎngxiàng.
    for word, place in words.keys() & old_words.keys():
        if word[place] in either:
            in_verse = {sound.level for sound in old_words[word, place]}
            unmet = in_verse - {sound.level for sound in words[word, place]}
            words[word, place] |= {sound for sound in characters[word[place]] if sound.level in unmet}
    return table(sounds, labels, characters, words, poems)


def main() -> None:
    poems = corpus.ci()
    learned = learn(poems, corpus.shi())
    tables = {
        "folding": {"from": "".join(folding()), "to": "".join(folding().values())},
        "classical": classical(*learned, poems),
        "modern": modern(*learned, poems),
    }
    for name, content in tables.items():
        text = json.dumps(content, ensure_ascii=False, indent=0, sort_keys=True)
        (TARGET / f"{name}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
