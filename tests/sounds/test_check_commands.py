import json
import re
import shlex
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner

from poet_evolve.cli.main import main
from poet_evolve.tools.files import read_json_lines
from poet_evolve.tools.prosody import check
from support.poems import HUANXISHA, RUMENGLING

WRONG_TONE = HUANXISHA.replace("词", "白")


def run(command, stdin=None):
    return CliRunner().invoke(main, shlex.split(command), input=stdin, catch_exceptions=False)


def jsonl(*rows):
    return "\n".join(row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows)


def test_a_sound_poem_is_identified_and_exits_0():
    result = run("check", RUMENGLING)
    assert result.exit_code == 0 and result.stdout.startswith("如梦令") and "Conforms" in result.stdout


def test_a_fault_is_marked_under_its_character():
    result = run("check --cipai 浣溪沙", WRONG_TONE)
    line, pattern, pointer = (row[4:] for row in result.stdout.splitlines()[2:5])
    assert result.exit_code == 1 and line == "一曲新白酒一杯" and pattern[3] == "平"
    assert pointer.index("＾") == 3 and "tone" in pointer


def test_the_mark_allows_for_a_pause():
    Path("own.txt").write_text("小令\n仄仄、平平。仄仄平平。", "utf-8")
    line, _, pointer = (
        row[4:] for row in run("check --cipu own.txt", "月满、空水。夜静人闲。").stdout.splitlines()[2:5]
    )
    assert line[pointer.index("＾")] == "水"


def test_json_from_a_gbk_file_with_another_book():
    Path("poem.txt").write_bytes(WRONG_TONE.encode("gbk"))
    faults = {
        book: json.loads(run(f"check poem.txt --json --rhyme-book {book}").stdout)["faults"]
        for book in ("cilin", "xinyun")
    }
    at_fault = {book: (1, 4) in [(f["line"], f["column"]) for f in found] for book, found in faults.items()}
    assert at_fault == {"cilin": True, "xinyun": False}


@pytest.mark.parametrize(
    ("command", "stdin", "cause"),
    [
        ("check", "", "no Chinese"),
        ("check", b"\x80\x81\xff", "cannot be decoded"),
        ("check", "春" * 2001, "2,000"),
        ("check", jsonl({"text": RUMENGLING}), "--jsonl"),
        ("check missing.txt", "", "cannot read missing.txt"),
        ("check --cipai 如梦零", RUMENGLING, "如梦令"),
        ("check --jsonl --allusions own.yaml", jsonl({"text": RUMENGLING}), "own.yaml"),
        ("check --cipu long", RUMENGLING, "data fetch long"),
        ("cipai 如梦令 --variant 99", "", "no variant 99"),
        ("data fetch long --from .", "", "not a copy"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_exits_2_and_names_its_cause(command, stdin, cause):
    result = run(command, stdin)
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr


def test_own_allusions_are_found():
    Path("own.yaml").write_text("绿肥红瘦:\n  forms: [绿肥红瘦]\n", "utf-8")
    found = json.loads(run("check --json --allusions own.yaml", RUMENGLING).stdout)["allusions"]
    assert "绿肥红瘦" in [allusion["form"] for allusion in found]


def test_jsonl_answers_each_row_in_order():
    rows = [{"text": RUMENGLING, "cipai": "如梦令"}, "", "{oops", [], {"text": 3}, {"text": WRONG_TONE}]
    rows += [{"text": RUMENGLING, "rhyme_book": "mine"}]
    result = run("check --jsonl --cipai 浣溪沙", jsonl(*rows))
    answers = [json.loads(row) for row in result.stdout.splitlines()]
    assert [answer.get("conforms") for answer in answers] == [True, None, None, None, False, None]
    assert answers[1]["error"].startswith("row 3: not JSON") and "4 of 6" in result.stderr


@pytest.mark.parametrize(("text", "code"), [(RUMENGLING, 0), (WRONG_TONE, 1), ("", 2)])
def test_jsonl_exit_codes(text, code):
    assert run("check --jsonl", jsonl({"text": text})).exit_code == code


def test_jsonl_answers_before_its_input_ends_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "poet_evolve", "check", "--jsonl"]
    with (
        Path("imports").open("wb") as imports,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=imports) as process,
    ):
        process.stdin.write(jsonl({"text": RUMENGLING}).encode() + b"\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["cipai"] == "如梦令"
    assert not re.findall(
        r"\| +(langgraph|langchain\w*|pydantic|numpy|rich)$", Path("imports").read_text(), re.M
    )


def test_rows_are_read_in_constant_memory():
    Path("rows").write_text((jsonl({"text": RUMENGLING}) + "\n") * 20_000, "utf-8")
    tracemalloc.start()
    count = sum(1 for _ in read_json_lines("rows", 1000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 20_000 and peak < Path("rows").stat().st_size / 10


def test_cipai_lists_the_tunes_commonest_first():
    tunes = json.loads(run("cipai --json").stdout)
    assert len(tunes) >= 800 and tunes[0]["cipai"] == "浣溪沙"
    assert len(run("cipai").stdout.splitlines()) == len(tunes) + 1


def test_cipai_shows_the_poems_behind_each_variant_and_position():
    tune = json.loads(run("cipai 百字令 --json").stdout)
    standard = tune["variants"][0]
    assert tune["cipai"] == "念奴娇" and tune["poems"] == sum(
        variant["poems"] for variant in tune["variants"]
    )
    shown = [row.split() for row in run("cipai 百字令").stdout.splitlines()]
    assert ["平", *map(str, standard["lines"][0]["level_poems"])] in shown


def test_the_terminal_offers_characters_that_mend_a_tone():
    poem = "一曲新白酒一杯，去年天气旧亭台。夕阳西下几时回？无可奈何花落去，似曾相识燕归来。小园香径独徘徊。"
    shown = CliRunner().invoke(main, ["check"], input=poem).output
    offered = re.findall("换用平声字，如 (.+)", shown)[0].split()
    assert len(offered) > 2
    assert all(check(poem.replace("白", char)).conforms for char in offered)
