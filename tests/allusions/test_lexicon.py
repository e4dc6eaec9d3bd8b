import re
from collections import Counter
from pathlib import Path

from poet_evolve.tools.allusions.entry import MOODS, term
from poet_evolve.tools.allusions.lexicon import evidence, shipped
from poet_evolve.tools.allusions.themes import CUES_PATH, theme_names


def test_a_thousand_distinct_allusions_commonest_first():
    counts = [each.poems for each in shipped()]
    assert len({each.name for each in shipped()}) == len(counts) >= 1_000
    assert counts == sorted(counts, reverse=True)


def test_every_entry_is_complete_and_every_form_attested():
    for each in shipped():
        assert each.forms and each.story and each.meaning and each.themes and each.mood in MOODS, each.name
        assert re.fullmatch(r"(\w*《[\w·]+》)?", each.source), each.name
        for form in each.forms:
            assert len(form) > 1 and all(evidence()[form]) and evidence()[form].poems <= each.poems, form


def test_cues_and_allusions_meet_in_the_same_themes():
    assert {theme for each in shipped() for theme in each.themes} == theme_names()


def test_no_cue_is_written_twice():
    rows = [row for row in CUES_PATH.read_text("utf-8").splitlines() if not row.startswith("#")]
    cues = Counter(cue for row in rows for cue in term(row).partition(":")[2].split())
    assert [cue for cue, times in cues.items() if times > 1] == []


def test_the_shipped_table_was_built_from_todays_source():
    files = (Path(__file__).parents[2] / "scripts" / "allusions").glob("*.txt")
    rows = {
        row[0]: row
        for file in files
        for row in (line.split("|") for line in file.read_text("utf-8").splitlines())
    }
    for each in shipped():
        _, forms, source, story, meaning, _, themes, _ = rows[each.name]
        assert set(each.forms) <= set(forms.split()) and source in each.source, each.name
        assert (each.story, each.meaning, " ".join(each.themes)) == (f"{story}。", meaning, themes)


def test_the_chapters_cited_from_shishuo_xinyu_exist(shared_dir):
    chapters = {path.name for path in (shared_dir / "data" / "classical-modern" / "世说新语").iterdir()}
    cited = {match[1] for each in shipped() if (match := re.fullmatch("《世说新语·(.+)》", each.source))}
    assert len(cited) > 15 and cited <= chapters | {"巧艺"}  # That edition writes 巧蓺.
