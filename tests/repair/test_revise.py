import json

import pytest
import yaml
from click.testing import CliRunner

from poet_evolve.cli.main import main
from poet_evolve.tools.originality import copied_runs
from poet_evolve.tools.prosody import check
from poet_evolve.tools.repair import revise
from support.poems import HUANXISHA, OWN_LINES, QIXI, RUMENGLING, own
from support.vendor import MODEL, LoopbackVendor

WRONG_TONE = own(line2="孤棹载酒趁微明")


def command(text, *arguments):
    return CliRunner().invoke(main, ["revise", *arguments], input=text)


@pytest.mark.parametrize(("poem", "cipai"), [(RUMENGLING, "如梦令"), (HUANXISHA, "浣溪沙"), (QIXI, None)])
def test_a_conforming_classic_is_unchanged(poem, cipai):
    revision = revise(poem, cipai)
    assert (revision.text, revision.edits, revision.kept) == (poem, [], 1)


@pytest.mark.parametrize("line", ["小院香径独徘徊", "小园香独徘徊", "小园里香径独徘徊"])
def test_sound_lines_keep_their_words_their_marks_and_a_rhyme_that_only_pingshui_allows(line):
    revision = revise(HUANXISHA.replace("小园香径独徘徊", line), "浣溪沙")
    assert [edit.line for edit in revision.edits] == [6]
    assert revision.text == HUANXISHA.replace("小园香径独徘徊", revision.edits[0].after)
    assert check(revision.text, "浣溪沙").conforms


def test_a_misplaced_mark_is_moved_and_no_character_changes():
    revision = revise(own(line3="隔林犬吠两三声竹屋", line4="灯昏人未睡"), "浣溪沙")
    assert (revision.text, revision.kept, [edit.line for edit in revision.edits]) == (own(), 1, [3, 4])


def test_a_damaged_poem_is_mended_to_the_variant_whose_rhymes_it_has():
    level = "水悠悠。长江望断夜归舟。无归舟。欲携斗酒，怕上楼。"
    level += "当出塞拥貂裘。更听马上弹箜篌。弹箜篌。万般哀怨，一种心离梦。"
    revision = revise(level, "忆秦娥")
    assert revision.result.conforms
    assert revision.text.startswith("水悠悠。")


def test_a_missing_line_is_supplied():
    revision = revise(own().replace("竹屋灯昏人未睡，", ""), "浣溪沙")
    assert [(edit.line, edit.before) for edit in revision.edits] == [(4, "")]
    assert revision.text == own(line4=revision.edits[0].after)


@pytest.mark.parametrize("line", ["二十四桥明月", "二十四桥明夜", "无可奈何花落春"])
def test_a_repair_does_not_complete_a_famous_line(line):
    revision = revise(own(line4=line), "浣溪沙")
    assert revision.result.conforms
    assert copied_runs(revision.text) == []


def test_the_chosen_rhyme_book_decides():
    modern = own(line3="隔林犬吠两三空")
    assert [edit.line for edit in revise(modern, "浣溪沙").edits if "同韵" in edit.reason] == [3]
    assert not [edit for edit in revise(modern, "浣溪沙", "xinyun").edits if "同韵" in edit.reason]


def test_json_names_each_edit_and_who_made_it(tmp_path):
    (tmp_path / "draft.txt").write_text(f"浣溪沙·雪夜访友\n\n{WRONG_TONE}\n", encoding="gbk")
    result = command("", "draft.txt", "--cipai", "浣溪沙", "--json")
    report = json.loads(result.stdout)
    (edit,) = report["edits"]
    assert (result.exit_code, report["conforms"], report["text"]) == (0, True, own(line2=edit["after"]))
    assert (edit["line"], edit["before"], edit["by"]) == (2, "孤棹载酒趁微明", "search")
    assert "「棹」" in edit["reason"]


def test_the_plain_output_shows_the_poem_and_its_edits():
    output = command(WRONG_TONE, "--cipai", "浣溪沙").stdout
    assert output.startswith(OWN_LINES[0])
    assert "line 2: 孤棹载酒趁微明 → " in output


def test_a_draft_that_would_lose_too_much_stays_faulty_unless_that_is_allowed():
    draft = "".join(f"{line[:4]}。" for line in OWN_LINES)
    refused = command(draft, "--cipai", "浣溪沙", "--json")
    report = json.loads(refused.stdout)
    assert (refused.exit_code, report["conforms"], report["text"], report["edits"]) == (1, False, draft, [])
    assert "--max-change" in refused.stderr
    assert command(draft, "--cipai", "浣溪沙", "--max-change", "1").exit_code == 0


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("", ["--cipai", "浣溪沙"], "no Chinese"),
        (own(), ["--cipai", "浣沙沙"], "浣溪沙"),
        ("春" * 2001, ["--cipai", "浣溪沙"], "2,000"),
        ("", ["absent.txt"], "cannot read"),
        (WRONG_TONE, ["--max-change", "nan"], "from 0 to 1"),
        (WRONG_TONE, ["--model", "gpt-5.1"], "API_KEY"),
    ],
    ids=range(6),
)
def test_a_mistake_is_named(text, arguments, cause):
    result = command(text, *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_model_is_asked_only_when_named(tmp_path):
    with LoopbackVendor(lambda _: json.dumps({"edits": [{"line": 2, "text": OWN_LINES[1]}]})) as vendor:
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(vendor.config()))
        assert command(WRONG_TONE).exit_code == 0
        assert vendor.requests == []
        report = json.loads(command(WRONG_TONE, "--config", "config.yaml", "--json").stdout)
    assert (report["text"], [edit["by"] for edit in report["edits"]]) == (own(), [MODEL])
