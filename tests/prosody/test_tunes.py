import re
from itertools import cycle

import pytest

from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody import (
    aliases,
    check,
    check_against,
    describe,
    render,
    resolve_tune,
    templates,
    tune_names,
    writing_template,
)
from poet_evolve.tools.prosody.rhyme_books import rhyme_book
from poet_evolve.tools.prosody.tunes import induced
from support.classics import QIN_GUAN


@pytest.mark.parametrize(
    ("name", "tune"),
    [
        ("丑奴儿", "采桑子"),
        ("百字令", "念奴娇"),
        ("凤栖梧", "蝶恋花"),
        ("浪淘沙", "浪淘沙令"),
        ("金缕曲", "贺新郎"),
        ("望江南", "忆江南"),
        ("山花子", "摊破浣溪沙"),
        ("水調歌頭", "水调歌头"),
        ("醜奴兒", "采桑子"),
        ("浣溪沙·春恨", "浣溪沙"),
        ("《念奴娇 赤壁怀古》", "念奴娇"),
        (" 如梦令（昨夜雨疏风骤）", "如梦令"),
    ],
)
def test_a_tune_is_found_by_any_of_its_names(name, tune):
    assert resolve_tune(name) == tune


def test_an_unknown_tune_gets_the_nearest_names():
    with pytest.raises(InputError, match="鹧鸪天"):
        resolve_tune("鹧古天")
    with pytest.raises(InputError, match="浣溪沙"):
        resolve_tune("sonnet")


def test_a_name_shared_by_two_tunes_takes_the_one_that_fits():
    text = "林花谢了春红，太匆匆。无奈朝来寒雨晚来风。胭脂泪，相留醉，几时重。自是人生长恨水长东。"
    assert (resolve_tune("乌夜啼"), check(text, "乌夜啼").cipai) == ("乌夜啼", "相见欢")
    assert "乌夜啼" in aliases("相见欢")


@pytest.mark.parametrize(
    ("tune", "stanzas", "rhyme_sets"),
    [
        ("十六字令", [16], 1),
        ("忆江南", [27], 1),
        ("调笑令", [32], 3),
        ("如梦令", [33], 1),
        ("相见欢", [18, 18], 2),
        ("菩萨蛮", [24, 20], 4),
        ("西江月", [25, 25], 1),
        ("鹧鸪天", [28, 27], 1),
        ("钗头凤", [30, 30], 2),
        ("定风波", [30, 32], 4),
        ("水调歌头", [48, 47], 1),
        ("沁园春", [56, 58], 1),
        ("兰陵王", [48, 42, 40], 1),
        ("莺啼序", [49, 51, 71, 69], 1),
    ],
)
def test_the_writing_template_is_the_standard_form(tune, stanzas, rhyme_sets):
    template = writing_template(tune)
    rows = render(template, [line.tones for line in template.lines]).splitlines()
    assert [len(re.sub(r"\W", "", row)) for row in rows] == stanzas
    assert (
        len({line.rhyme for line in template.lines if line.rhyme and not line.rhyme_optional}) == rhyme_sets
    )


def test_there_are_800_tunes_and_the_commonest_200_have_stanzas():
    assert len(tune_names()) >= 800
    assert all(writing_template(tune).stanza_lines for tune in tune_names()[:200])


def test_unknown_stanza_breaks_are_not_guessed():
    template = next(t for t in map(writing_template, tune_names()) if t.stanza_lines is None)
    result = check_against("，".join(filled(template)), template)
    assert (result.stanzas_known, len(result.stanzas)) == (False, 1)


def test_the_index_agrees_with_every_template():
    for entry in induced().entries:
        template = induced().template(entry)
        assert (template.cipai, template.variant, template.grid.outline) == (
            entry.cipai,
            entry.variant,
            entry.outline,
        )
        assert sum(template.stanza_lines or [len(template.lines)]) == len(template.lines)
        for phrasing in template.phrasings:
            replaced = template.lines[phrasing.start : phrasing.stop]
            assert sum(len(line.tones) for line in phrasing.lines) == sum(
                len(line.tones) for line in replaced
            )


def test_a_common_tune_counts_no_form_seen_once():
    assert all(variant.poems != 1 for tune in tune_names()[:80] for variant in templates(tune))


def plain_words(groups, tone):
    book = rhyme_book("cilin")
    words = "".join(book.common_words(group, tone) for group in groups)
    return [word for word in words if len(book.readings(word)) == 1 and word not in book.word_dependent]


WORDS = {tone: plain_words(["第一部", "第二部", "第十一部", "第十二部"], tone) for tone in "平仄"}
RHYMES = {tone: plain_words(["第七部"], tone) for tone in "平仄"}


def filled(template):
    """Nonsense that keeps every rule of the template."""
    words, rhymes = ({tone: cycle(chars) for tone, chars in source.items()} for source in (WORDS, RHYMES))
    lines = []
    for line in template.lines:
        tones = line.tones.replace("中", "平")
        lines.append(
            [next(words[tone]) for tone in tones[:-1]] + [next((rhymes if line.rhyme else words)[tones[-1]])]
        )
    required = [(index, refrain) for index, refrain in template.grid.refrains if not refrain.optional]
    for index, refrain in required:
        if refrain.length == 1 and refrain.start == len(lines[index]) - 1:  # its source must rhyme too
            lines[refrain.source_line][refrain.source_start] = lines[index][-1]
    for index, refrain in required:
        source = lines[refrain.source_line][refrain.source_start :][: refrain.length]
        lines[index][refrain.start : refrain.start + refrain.length] = source
    return ["".join(line) for line in lines]


def test_every_tune_can_be_written_to():
    for tune in tune_names():
        template = writing_template(tune)
        result = check(render(template, filled(template)), tune, strict=True)
        assert (result.cipai, result.faults) == (tune, [])
        assert template.lines[-1].rhyme is not None
        assert sum(tone != "中" for line in template.lines for tone in line.tones) > 0.4 * sum(
            map(len, result.lines)
        )


def test_a_poem_is_rendered_one_stanza_a_row():
    assert check(re.sub(r"\W", "", QIN_GUAN), "鹊桥仙").text == QIN_GUAN.replace("无数。", "无数。\n")


def test_the_description_gives_lengths_tones_rhymes_and_refrains():
    description = describe(writing_template("如梦令"))
    assert "共33字" in description
    assert re.search("第6句 2字：.仄，押仄韵A，全句须重复第5句全句", description)
    assert "平仄通叶" in describe(writing_template("西江月"))
    assert "入声" in describe(writing_template("满江红"))
