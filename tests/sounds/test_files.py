from pathlib import Path

import pytest

from poet_evolve.state.errors import InputError
from poet_evolve.tools.files import decode, read_json_lines, read_text
from support.poems import RUMENGLING

TRADITIONAL = "一曲新詞酒一杯，去年天氣舊亭臺。"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


@pytest.mark.parametrize("encoding", [*UNICODE, "gbk", "gb18030"])
@pytest.mark.parametrize(
    "text", [RUMENGLING, TRADITIONAL, "run:\n  title: 春\n", "# mine\n" * 50 + "title: 雪夜访友"]
)
def test_short_texts_are_read_rightly(text, encoding):
    assert decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize("text", [TRADITIONAL, "run:\n  cipai: 如夢令\n  title: 雪夜訪友\n"])
def test_big5(text):
    assert decode(text.encode("big5"), "file") == text


@pytest.mark.parametrize(
    "raw",
    [b"\x80\x81\xff\xfe\xfa", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\xff".join([RUMENGLING.encode()] * 2)],
)
def test_bytes_that_are_no_text_are_refused(raw):
    with pytest.raises(InputError, match="poem cannot be decoded"):
        decode(raw, "poem")


@pytest.mark.parametrize(
    ("path", "cause"), [("missing", "cannot read"), (".", "cannot read"), ("big", "limit")]
)
def test_a_file_that_cannot_be_read_says_why(path, cause):
    Path("big").write_text("x" * 11)
    with pytest.raises(InputError, match=cause):
        read_text(path, 10)


@pytest.mark.parametrize("encoding", [*UNICODE, "utf-16-be", "gbk", "big5"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_json_lines_in_each_encoding(encoding, newline):
    rows = ['{"text": "only ASCII at first"}', f'{{"text": "{TRADITIONAL}"}}']
    Path("rows").write_bytes(newline.join(rows).encode(encoding))
    assert [row.strip() for row in read_json_lines("rows", 100)] == rows


def test_a_bad_row_does_not_cost_the_next():
    Path("rows").write_bytes(b"{}\n" + b"x" * 350 + b"\n\x80\xff\n[]\n")
    first, long, undecodable, last = map(str, read_json_lines("rows", 100))
    assert (first, last) == ("{}\n", "[]\n") and "limit" in long and "cannot be decoded" in undecodable
