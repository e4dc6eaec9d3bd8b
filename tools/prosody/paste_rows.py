"""Cutting pasted text into rows, and telling what each is by itself."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from .characters import HANZI, fold, hanzi
from .paste_prose import SURE, any_of, prose_signs
from .tunes import is_tune

MARKS = "，。、；：？！"


class Kind(Enum):
    VERSE = auto()
    GAP = auto()
    """A blank row or a stanza's label."""
    DIVIDER = auto()
    FENCE = auto()
    HEADING = auto()
    """A title, an author, or a label such as 原文."""
    REVISION = auto()
    """A label such as 修改后: the poem that follows replaces any before it."""
    PREFACE = auto()
    """A label that makes the next row a preface."""
    NOTES = auto()
    """A label such as 赏析: what follows is about the poem."""
    PROSE = auto()


class Row(NamedTuple):
    kind: Kind
    text: str = ""
    """Chinese characters, □ for a lost one, full-width marks and single spaces."""
    tune: str | None = None
    prose_signs: int = 0


_STANZA = "(?:[上下前后中]半?[阕阙片段]|第[一二三四1-4][阕阙片段叠]|过片|换头)"
_NOTES = any_of(
    "注[释解]? 附?[备按]注? 按语 说明 [赏简解评分浅]析 鉴赏 解[读释说] 释义 [白今]?话?译文? 翻译 白话文? "
    "大意 词意 点评 简[评注介] 背景 思路 手记 后记 跋 格律 平仄 [押用]韵 韵[脚部] 意[象境] 典故 用典 立意 "
    "要点 亮点 校验 检查"
)
_NOTES_LABEL = re.compile(
    f"(?:创作|写作|作品|作者|词[作句语]|简要|整体|修改|逐句|内容)?(?:{_NOTES}[与及和]?){{1,3}}"
)
_PREFACE_LABEL = re.compile("[小词原自并]?序言?|题记|小引")
_HEADING_LABEL = re.compile(any_of("词牌名? 词?调名? 题目? 标题 词题 主题 作者 词人 朝代 年代 出处 体裁"))
_POEM_LABEL = re.compile(any_of("原文 正文 全文 [全原]?词[曰云作文]? 作品(?:原文)? 内容"))
_REVISION_LABEL = re.compile("(?:修[改订]|润色)(?:后的?(?:词作?|版本)?|[稿版])|[改定]稿")
_DYNASTY = "(?:[南北两]?宋|[晚南]?唐|五代|[金元明清]|[近现当]代)[代朝]?"
_POETS = any_of(
    "佚名 无名氏 李白 白居易 刘禹锡 张志和 温庭筠 韦庄 冯延巳 李璟 李煜 范仲淹 柳永 张先 晏殊 宋祁 欧阳修 "
    "王安石 晏几道 王观 苏轼 苏东坡 李之仪 黄庭坚 秦观 贺铸 晁补之 周邦彦 叶梦得 朱敦儒 李清照 陈与义 "
    "张元[干乾] 岳飞 朱淑真 陆游 唐婉 范成大 杨万里 张孝祥 辛弃疾 陈亮 刘过 姜夔 史达祖 刘克庄 吴文英 "
    "刘辰翁 周密 文天祥 王沂孙 蒋捷 张炎 元好问 杨慎 陈维崧 朱彝尊 纳兰性德 纳兰容若 王国维 秋瑾 毛泽东"
)
_BYLINE = re.compile(
    rf"\W*(?:(?:{_DYNASTY}\W*)?{_POETS}(?:\W*{_DYNASTY}|\W*[词作著])?"
    rf"|{_DYNASTY}\s*[·:)\]】〕]\s*\w{{2,4}}|(?:[南北]宋|[唐宋元明清五]代)\s\w{{2,4}}"
    rf"|\w{{2,4}}\s*[(\[【〔]{_DYNASTY}|文\s*/\s*\w+)[\s)\]】〕]*"
)

"""What a word of `_SURE_PROSE` counts for; any other sign counts for 1."""

_INVISIBLE = re.compile(
    "[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)
_RADICAL = re.compile("[\u2e80-\u2eff]")
_ROW_BREAK = re.compile(
    rf"<br ?/?>|</(?:p|div|h\d|li)>|\\n|(?<=[。.!?\s])(?=[(\[【]?{_STANZA}[:)\]】]|[注註]:|(?:——|--) ?\w)"
    r"|(?<=[。?!]) +(?=\w{2,4} *$)",
    re.MULTILINE,
)
_MARKUP = re.compile(r"<r[tp]>[^<]{0,20}</r[tp]>|</?[a-zA-Z][^<>]{0,200}>|&\w{2,6};|[*_`]|\s?\[\^?\d+\]\s?")
_NUMBERING = re.compile(r"^[\s>#+•|-]*(?:\(?\d+[.、):\s]\s*|第[\d一二三四五六七八九十]+[句行韵][:\s、.]*)?")
_NUMERAL = re.compile(r"^[ \t>#*]*([一二三四五六七八九十]{1,3})[.、]", re.MULTILINE)
_STANZA_LABEL = re.compile(rf"[(\[【〔]?{_STANZA}(?:[)\]】〕]:?|:|\s|$)")
_ASIDE = re.compile(r"\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|【[^【】]{0,200}】|〔[^〔〕]{0,200}〕")
_OPENING = re.compile(r"[《【〈\[]([^》】〉\]]{1,60})[》】〉\]]:?|([^:]{1,200}):")
_FIRST_WORD = re.compile(rf"(?:\W?{_DYNASTY}\W? )?[^\s,。、]{{2,40}}\s+")
_TITLE = re.compile(r"[^《》]{0,12}《[^《》]+》[^《》:]{0,12}|\w{2,8} ?[·・•] ?[^·・•]+")
_SIGNATURE = re.compile(r"(?:——|--)[^,。]{2,30}$|\d{4}\s?[年./-]")
_LONG_PHRASE = re.compile(f"[{HANZI}]{{12}}")
_TONE_ROW = re.compile("(?=.*[仄中])[平仄中可韵句读叶叠换]{2,}")
_LOST = re.compile("[■\ufffd\ue000-\uf8ff\u3041-\u30fa]")
_FULL_WIDTH = str.maketrans(",.;:?!", "，。；：？！")
_PAUSE = re.compile(r"(?:。{2,}|[\s/|—–~·・•-])+")
_FOREIGN = re.compile(f"[^{HANZI}□{MARKS} ]+")
_MARK_RUN = re.compile(f" *([{MARKS}])[{MARKS} ]*")


def verse_of(text: str) -> str:
    """The characters and marks alone. A dash or slash between characters becomes a space."""
    text = _LOST.sub("□", _ASIDE.sub("", text)).translate(_FULL_WIDTH)
    text = re.sub("(.)々", r"\1\1", _PAUSE.sub(" ", text))
    words = _MARK_RUN.sub(r"\1", " ".join(_FOREIGN.sub("", text).split())).lstrip(MARKS).split()
    letter_spaced = sum(len(word) == 1 for word in words) > len(words) / 2
    return ("" if letter_spaced else " ").join(words)


def named_tune(title: str) -> str | None:
    """`浣溪沙·春恨`, `调寄浣溪沙` and `宋 晏殊 浣溪沙` all name 浣溪沙."""
    names = (
        re.sub("^[调調]寄|[二三四五六七八九十两]首$", "", word)
        for word in (*re.findall(f"[{HANZI}]+", title), hanzi(title))
    )
    return next((name for name in names if is_tune(name)), None)


def _labelled(label: str, rest: str) -> list[Row] | None:
    """The rows of `label: rest`, if that is a label."""
    name = fold(hanzi(_ASIDE.sub("", label)) or hanzi(label))
    if _HEADING_LABEL.fullmatch(name):
        return [Row(Kind.HEADING, tune=named_tune(rest))]
    if _POEM_LABEL.fullmatch(name):
        return [Row(Kind.HEADING), *_words(rest.strip())]
    if _REVISION_LABEL.fullmatch(name):
        return [Row(Kind.REVISION), *_words(rest.strip())]
    if _PREFACE_LABEL.fullmatch(name):
        return [Row(Kind.HEADING if hanzi(rest) else Kind.PREFACE)]
    return [Row(Kind.NOTES)] if _NOTES_LABEL.fullmatch(name) else None


def _is_tune_with_aside(row: str) -> bool:
    name, *aside = re.split("[·・•(]", row, maxsplit=1)
    return bool(aside) and is_tune(name.strip())


def _plain(row: str) -> Row:
    text, spoken = verse_of(row), _ASIDE.sub("", row)
    if _BYLINE.fullmatch(fold(row)) or _SIGNATURE.match(row):
        return Row(Kind.HEADING, tune=named_tune(row))
    if not text or _TONE_ROW.fullmatch(hanzi(fold(text))):
        return Row(Kind.GAP)
    marked = re.search("[,。.;?!]", spoken)
    if not marked and len(text) < 40 and (_TITLE.fullmatch(row) or _is_tune_with_aside(row)):
        return Row(Kind.HEADING, tune=named_tune(row))
    signs = prose_signs(spoken) + ("《" in row) + row.endswith(":") * (1 + (len(text) > 7))
    signs += bool(signs and marked and _LONG_PHRASE.search(text))
    quoted = named_tune(" ".join(re.findall("《([^《》]{1,60})》", row))) if "《" in row else None
    # A stanza is long enough to hold two of the weaker signs by chance.
    return Row(Kind.PROSE if signs >= min(max(2, len(text) / 15), SURE) else Kind.VERSE, text, quoted, signs)


def _cut(row: str) -> list[Row]:
    """One row may hold a title, an author or a label as well as verse."""
    row = row.strip()
    if label := _STANZA_LABEL.match(fold(row[:8])):
        return [Row(Kind.GAP), *_words(row[label.end() :].strip())]
    if rows := _labelled(row, ""):
        return rows
    if _BYLINE.fullmatch(fold(row)):
        return [Row(Kind.HEADING)]
    if opening := _OPENING.match(row):
        head, rest = opening[1] or opening[2], row[opening.end() :]
        if rows := _labelled(head, rest):
            return rows
        if opening[1] and not _plain(rest).prose_signs:
            return [Row(Kind.HEADING, tune=named_tune(head)), *_words(rest.strip())]
        if (tune := named_tune(head)) and not re.search("[,。]", head):
            return [Row(Kind.HEADING, tune=tune), *_words(rest.strip())]
        if (before := _plain(head)).prose_signs and hanzi(rest):
            return [before._replace(kind=Kind.PROSE), _plain(rest)]
    return _words(row)


def _words(row: str) -> list[Row]:
    """Takes a tune's name and an author off the front of `如梦令 李清照 昨夜雨疏风骤，…`."""
    rows = []
    while len(rows) < 3 and (word := _FIRST_WORD.match(row)):
        first = _plain(word[0].strip())
        if first.kind is not Kind.HEADING and not is_tune(first.text):
            break
        rows.append(first)
        row = row[word.end() :]
    return [*rows, _plain(row)] if row or not rows else rows


def rows_of(text: str) -> Iterator[Row]:
    text = _RADICAL.sub(lambda match: fold(match[0]), unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)))
    # One such row is a pause (二十四、经行处); a numbered list starts from 一.
    if _NUMERAL.findall(text)[:2] == ["一", "二"]:
        text = _NUMERAL.sub("", text)
    for raw in _ROW_BREAK.sub("\n", text).splitlines():
        raw = raw.strip()
        if raw.startswith(("```", "~~~")):
            yield Row(Kind.FENCE)
        if re.fullmatch(r"[-*_=—\s]{3,}", raw):
            yield Row(Kind.DIVIDER)
            continue
        row = _MARKUP.sub("", raw).strip()
        rows = _cut(row if row.startswith("--") else _NUMBERING.sub("", row))
        if raw.startswith("#") and rows[0].kind is Kind.VERSE and rows[0].text[-1] not in MARKS:
            rows = [Row(Kind.HEADING, tune=named_tune(row))]
        yield from rows
