"""Builds data/allusions/ from scripts/allusions/*.txt, keeping only the forms that ci of the corpus use.

A source row is: name|forms|source|story|meaning|people|themes|mood
Lists are separated by spaces, and the main theme comes first. A form after `!` is a longer word that
holds a form without alluding. A source without 《》 is a book and chapter; an uncertain one is empty.
The mood is the first character of one of MOODS.
"""

from collections import Counter, defaultdict
from pathlib import Path

import corpus
import orjson

from poet_evolve.tools.allusions.entry import MOODS, Allusion, spelling
from poet_evolve.tools.allusions.lexicon import EVIDENCE_PATH, LEXICON_PATH
from poet_evolve.tools.allusions.matching import Matcher
from poet_evolve.tools.allusions.themes import theme_names

SOURCE_DIR = Path(__file__).with_name("allusions")
MOOD_BY_INITIAL = {mood[0]: mood for mood in MOODS}


def parse(row: str) -> Allusion:
    name, words, source, story, meaning, people, themes, mood = row.split("|")
    return Allusion(
        name=name,
        forms=tuple(word for word in words.split() if word[0] != "!"),
        literal=tuple(word[1:] for word in words.split() if word[0] == "!"),
        source=f"《{source}》" if source and "《" not in source else source,
        story=f"{story}。",
        meaning=meaning,
        people=tuple(people.split()),
        themes=tuple(themes.split()),
        mood=MOOD_BY_INITIAL[mood],
    )


def written() -> list[Allusion]:
    files = sorted(SOURCE_DIR.glob("*.txt"))
    return [parse(row) for file in files for row in file.read_text("utf-8").splitlines()]


def mistakes(allusions: list[Allusion]) -> list[str]:
    names = Counter(each.name for each in allusions)
    forms = Counter(spelling(form) for each in allusions for form in each.forms)
    unknown = {theme for each in allusions for theme in each.themes} - theme_names()
    return [
        *(f"name written twice: {name}" for name, times in names.items() if times > 1),
        *(f"form written twice: {form}" for form, times in forms.items() if times > 1),
        *(f"theme with no cue: {theme}" for theme in sorted(unknown)),
    ]


def witnesses(allusions: list[Allusion], poems: list[corpus.Poem]) -> dict[str, set[int]]:
    """For each folded form, the poems in which the product's own matcher finds it."""
    matcher = Matcher(allusions)
    found: defaultdict[str, set[int]] = defaultdict(set)
    for number, poem in enumerate(poems):
        text = spelling(poem.text)
        for start, end, _ in matcher.uses(text):
            found[text[start:end]].add(number)
    return dict(found)


def attested(allusion: Allusion, found: dict[str, set[int]]) -> Allusion:
    uses = {form: found[spelling(form)] for form in allusion.forms if spelling(form) in found}
    forms = sorted(uses, key=lambda form: -len(uses[form]))
    return allusion._replace(forms=tuple(forms), poems=len(set().union(*uses.values())))


def main() -> None:
    allusions = written()
    if problems := mistakes(allusions):
        raise SystemExit("\n".join(problems))
    poems = corpus.ci()
    found = witnesses(allusions, poems)
    kept = [each for each in (attested(allusion, found) for allusion in allusions) if each.forms]
    kept.sort(key=lambda each: (-each.poems, each.name))

    rows = ({key: value for key, value in each._asdict().items() if value} for each in kept)
    LEXICON_PATH.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
    evidence = ["form\tpoems\tpoet\ttune\n"]
    for form in (form for each in kept for form in each.forms):
        uses = found[spelling(form)]
        evidence.append(f"{form}\t{len(uses)}\t{poems[min(uses)].author}\t{poems[min(uses)].name}\n")
    EVIDENCE_PATH.write_text("".join(evidence), "utf-8")
    print(f"{len(kept)} of {len(allusions)} allusions are attested, in {len(evidence) - 1} forms")


if __name__ == "__main__":
    main()
