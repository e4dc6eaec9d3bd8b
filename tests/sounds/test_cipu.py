import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.errors import InputError, RunError
from poet_evolve.tools.prosody import check, cipu_fetch, render, writing_template
from poet_evolve.tools.prosody.cipu import book_path, load_cipu
from poet_evolve.tools.prosody.cipu_fetch import fetch_book
from poet_evolve.tools.prosody.cipu_notation import parse_templates
from poet_evolve.tools.prosody.cipu_printed import transcribe
from support.poems import RUMENGLING

OWN = "如梦令 忆仙姿\n中仄中平平仄。中仄中平平仄。中仄仄平平，中仄中平平仄。平仄。平仄叠句。中仄中平平仄。\n"


def form(rows):
    return parse_templates(f"小令\n{rows}", "file")["小令"][0]


def rhymes(template):
    return "".join("-" if line.rhyme is None else "ABCDEFG"[line.rhyme] for line in template.lines)


@pytest.mark.parametrize(
    "rows",
    [
        "中仄、平平，中仄仄平平。",
        "中仄读平平句中仄仄平平韵",
        "中仄（读）平平（句），中仄仄平平（平韵）。",
        "⊙●、○○, ⊙●●○△。 # signs",
        "中 仄 讀 平 平 句 中 仄 仄 平 平 韻",
    ],
)
def test_each_printed_style_gives_the_same_form(rows):
    lines = [(line.tones, line.pauses, line.rhyme) for line in form(rows).lines]
    assert lines == [("中仄平平", (2,), None), ("中仄仄平平", (), 0)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("平仄。平仄。仄平。仄平。平仄。平仄。", "AABBCC"),
        ("仄平。仄平。平仄叶。", "AAA"),
        ("平仄韵 平仄韵 平仄换韵 平仄韵", "AABB"),
        ("仄平。仄平，平仄。平仄。仄平韵A", "A-BBA"),
    ],
)
def test_rhyme_sets(rows, expected):
    assert rhymes(form(rows)) == expected


def test_stanzas_custom_and_optional_rhymes():
    template = form("(仄)仄平平可韵 仄平韵\n仄平韵 仄仄平叠")
    first, *_, last = template.lines
    assert template.stanza_lines == (2, 2) and first.advisory == (0,) and first.rhyme_optional
    assert [(r.start, r.length, r.source_line, r.source_start) for r in last.refrains] == [(2, 1, 2, 1)]
    assert form("?仄平。仄平。").stanza_lines is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected a tune's name"),
        ("平平仄仄。", "row 1: a tune's name must come"),
        ("小令\n平平仄仄。平凭仄仄。", "row 2: cannot read"),
        ("小令\n昨夜雨疏风骤，浓睡不消残酒。", "row 2: .* neither"),
        ("小令\n平仄叠句", "nothing before it"),
        ("小令\n长调\n平仄。", "小令 has no rows"),
        ("小令\n" + "平平仄仄。" * 501, "limit"),
    ],
)
def test_a_mistake_in_a_template_is_placed(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_templates(text, "file")


@given(st.text("平仄中、，。韵句叶叠可换A()?\n ", max_size=30))
def test_any_template_text_is_usable_or_refused(rows):
    try:
        tunes = parse_templates(f"小令\n{rows}", "file")
    except InputError:
        return
    assert check(RUMENGLING, "小令", cipu=tunes).cipai == "小令"


def test_an_own_file_is_the_authority_and_is_read_again_when_it_changes():
    Path("own.txt").write_bytes(OWN.encode("gbk"))
    assert check(RUMENGLING, "忆仙姿", cipu="own.txt").conforms
    assert load_cipu("own.txt") is load_cipu("own.txt")
    Path("own.txt").write_text(OWN.replace("中仄中", "平仄中", 1), "utf-8")
    assert [(f.kind, f.line, f.column) for f in check(RUMENGLING, cipu="own.txt").faults] == [("tone", 1, 1)]


def test_a_book_that_was_not_fetched_says_how():
    with pytest.raises(InputError, match="data fetch qinding"):
        load_cipu("qinding")


@pytest.fixture
def checkout():
    """A one-tune book in couyun's layout, with a model-written example."""
    variant = {
        "ge_lyu_str": "仄仄平平平仄仄平平",
        "yun_classify": {"0": [3, 8]},
        "ci_sep": ["月满空山", "人去\u3000水云闲"],
        "ge_lyu_sep": ["仄仄平平平韵", "平仄读仄平平韵"],
    }
    files = {
        "ci_index.json": json.dumps([{"idx": 0, "names": ["空山月"], "long_exist": False}]),
        "ci_list/cipai_0.json": json.dumps([variant]),
        "ci_origin/cipai_0.txt": "空山月\n单调九字，两句两平韵\n无名氏\n月满空山　人去　水云闲\n"
        "仄仄平平韵平仄读仄平平韵",
    }
    for name, text in files.items():
        path = Path("repo/couyun/ci_pu", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    shutil.make_archive("repo", "zip", base_dir="repo")
    return hashlib.sha256("".join(files.values()).encode()).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as served:
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{served.server_port}"
        served.shutdown()


@pytest.mark.parametrize("source", ["repo", "repo/couyun/ci_pu", "repo.zip"])
def test_fetch_from_a_copy(checkout, source):
    fetch_book("qinding", source)
    assert check("雪满寒江，舟去、雁成双。", cipu="qinding").conforms


def test_a_download_must_be_the_pinned_files(checkout, server, monkeypatch):
    with pytest.raises(RunError, match="does not hold the files"):
        fetch_book("qinding", f"{server}/repo.zip")
    assert not book_path("qinding").exists()
    monkeypatch.setitem(cipu_fetch.SHA256, "qinding", checkout)
    fetch_book("qinding", f"{server}/repo.zip")
    assert list(load_cipu("qinding")) == ["空山月"]


def test_a_source_that_is_no_book_says_so(checkout, server):
    with pytest.raises(RunError, match=r"cannot download .* 404"):
        fetch_book("qinding", f"{server}/missing.zip")
    with pytest.raises(RunError, match="not a copy"):
        fetch_book("qinding", f"{server}/repo/couyun/ci_pu/ci_index.json")
    with pytest.raises(InputError, match=r"no ci_index\.json"):
        fetch_book("qinding", ".")


@pytest.fixture(scope="module")
def books(shared_dir):
    digests, tunes = {}, {}
    for book in cipu_fetch.SHA256:
        digest = digests[book] = hashlib.sha256()

        def read(name, digest=digest):
            raw = (shared_dir / "data/couyun" / name).read_bytes()
            digest.update(raw.replace(b"\r\n", b"\n"))
            return raw

        tunes[book] = parse_templates(transcribe(book, read), book)
    assert {book: digest.hexdigest() for book, digest in digests.items()} == cipu_fetch.SHA256
    return tunes


@pytest.mark.parametrize(("book", "tunes", "variants"), [("qinding", 817, 2290), ("long", 163, 230)])
def test_the_printed_books_load_whole(books, book, tunes, variants):
    forms = {(t.cipai, t.variant): t for found in books[book].values() for t in found}
    assert (len({name for name, _ in forms}), len(forms)) == (tunes, variants)
    assert sum(t.stanza_lines is not None for t in forms.values()) > 0.95 * variants
    assert rhymes(books[book]["减字木兰花"][0]) == "AABBCCDD"
    assert rhymes(books[book]["西江月"][0]) == "-AAA-AAA"
    assert check(RUMENGLING, "如梦令", cipu=books[book]).conforms


def test_the_printed_books_defects_are_mended(books):
    qinding = books["qinding"]
    assert 9 not in [t.variant for t in qinding["贺圣朝"]] and qinding["贺圣朝"][-1].variant > 9
    assert [len(line.tones) for line in qinding["竹枝"][0].lines] == [7, 7]
    assert qinding["水调歌头"][0].stanza_lines == (9, 10)
    assert qinding["如梦令"][1].lines[0].advisory == (0, 2, 4) and not qinding["如梦令"][0].lines[0].advisory


GENGLOUZI = (
    "夜深寒，秋寂寂。帘卷西风无力。灯火冷，烛花香。梧桐月正凉。"
    "漏声长，萤影细。萧瑟一襟清泪。河汉迥，楚江空。人间落叶中。"
)


def test_a_poem_with_one_variants_lines_is_no_slip_of_a_shorter_one(books):
    book = parse_templates("小令\n仄仄平平。仄仄平平。\n小令\n仄仄平。仄仄平平。", "file")
    result = check("春风满山。月落江寒。", "小令", cipu=book)
    assert (result.variant, result.structure_ok, result.conforms) == (1, True, False)
    assert check(GENGLOUZI, "更漏子", cipu=books["qinding"]).structure_ok


def blank_poem(template):
    chars = map(chr, count(ord("一")))
    return render(template, ["".join(islice(chars, len(line.tones))) for line in template.lines])


@pytest.mark.parametrize("tune", ["洞仙歌", "水龙吟", "木兰花慢", "六州歌头"])
def test_a_printed_form_takes_the_line_breaks_of_song_poems_and_no_others(books, tune):
    poem = blank_poem(writing_template(tune))
    assert check(poem, tune, cipu=books["qinding"]).structure_ok
    assert not check(f"{poem[0]}，{poem[1:]}", tune, cipu=books["qinding"]).structure_ok


def test_lent_line_breaks_keep_the_books_tones():
    song = writing_template("水龙吟")
    *opening, last_but_two, last_but_one, last = song.lines
    ending = "平" * sum(len(line.tones) for line in (last_but_two, last_but_one, last))
    rows = "".join(
        line.tones + ("句" if line.rhyme is None or line.rhyme_optional else "韵A") for line in opening
    )
    result = check(blank_poem(song), "水龙吟", cipu=parse_templates(f"水龙吟\n{rows}{ending}韵A", "file"))
    assert result.structure_ok
    assert "".join(line.tones for line in result.template.lines[-3:]) == ending
