"""Which characters are forms of one another, from OpenCC and Unihan."""

import bz2
import re
import subprocess
import tempfile
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

import opencc

UNIHAN_DIR = Path("/usr/share/unicode")
UNIHAN_VERSION = "15.0.0"

# Forms that the poems use and neither source links to today's character.
OLD_FORMS = dict(
    zip(
        "馀锺敧鞵疎踈遶邨谿闗劒劔慿凴懽粧牋罇牕窻鴈飜",
        "余钟欹鞋疏疏绕村溪关剑剑凭凭欢妆笺樽窗窗雁翻",
        strict=True,
    )
)
# OpenCC's 乾 → 干 is wrong in 乾坤, and both are current.
KEPT = "乾"


@cache
def _unihan_file(part: str) -> str:
    path = UNIHAN_DIR / f"Unihan_{part}.txt.bz2"
    text = bz2.decompress(path.read_bytes()).decode() if path.exists() else ""
    if f"Unicode version: {UNIHAN_VERSION}" not in text:
        raise SystemExit(f"{path} must be Unihan {UNIHAN_VERSION}: install Debian 12's unicode-data")
    return text


@cache
def unihan(part: str, field: str) -> dict[str, str]:
    rows = re.findall(rf"^U\+(\w+)\t{field}\t(.*)$", _unihan_file(part), re.MULTILINE)
    return {chr(int(code, 16)): value for code, value in rows}


@cache
def _unihan_variants(field: str) -> dict[str, list[str]]:
    return {
        char: [chr(int(code, 16)) for code in re.findall(r"U\+(\w+)", value)]
        for char, value in unihan("Variants", field).items()
    }


@cache
def _opencc(name: str) -> dict[str, list[str]]:
    root = Path(opencc.__file__).parent / "clib"
    with tempfile.TemporaryDirectory() as work:
        source, target = root / "share" / "opencc" / f"{name}.ocd2", Path(work, "table")
        command = [root / "bin" / "opencc_dict", "-i", source, "-o", target, "-f", "ocd2", "-t", "text"]
        subprocess.run(command, check=True)
        rows = [row.split() for row in target.read_text("utf-8").splitlines()]
    return {row[0]: row[1:] for row in rows if row and len(row[0]) == 1}


def _radicals() -> dict[str, str]:
    """Text copied from a PDF has radicals such as ⻛ in place of the characters that they look like."""
    text = (UNIHAN_DIR / "EquivalentUnifiedIdeograph.txt").read_text("utf-8")
    rows = re.findall(r"^(2E\w\w) +; (\w+)", text, re.MULTILINE)
    return {chr(int(radical, 16)): chr(int(char, 16)) for radical, char in rows}


def standard() -> dict[str, str]:
    """The characters of 通用规范汉字表."""
    return unihan("OtherMappings", "kTGH")


def traditional_forms(char: str) -> list[str]:
    """What a simplified character stands for, itself included where it is also traditional."""
    return _opencc("STCharacters").get(char) or _unihan_variants("kTraditionalVariant").get(char) or [char]


def variants(char: str) -> list[str]:
    """Other ways to write the same word."""
    mandarin = unihan("Readings", "kMandarin")
    sure = [
        unicodedata.normalize("NFC", char),
        *(form for name in ("TWVariantsRev", "HKVariantsRev") for form in _opencc(name).get(char, ())),
        *_unihan_variants("kZVariant").get(char, ()),
    ]
    # A "semantic variant" may share only one rare sense, so it must sound the same too.
    alike = [
        form
        for form in _unihan_variants("kSemanticVariant").get(char, ())
        if char not in mandarin or mandarin[char] == mandarin.get(form)
    ]
    return [form for form in dict.fromkeys(sure + alike) if form != char]


@cache
def folding() -> dict[str, str]:
    """Each traditional or variant character's simplified form. No result folds further."""
    simplified = {
        char: forms[0]
        for char, forms in _unihan_variants("kSimplifiedVariant").items()
        if char not in standard()
    }
    simplified |= {char: forms[0] for char, forms in _opencc("TSCharacters").items() if char not in KEPT}
    simplified |= _radicals()
    simplified |= OLD_FORMS
    for char in sorted(unihan("IRGSources", "kTotalStrokes")):
        if char not in standard() and simplified.get(char, char) not in standard():
            forms = [simplified.get(form, form) for form in variants(char)]
            forms += _opencc("JPShinjitaiCharacters").get(char, [])[:1]
            if current := [form for form in (simplified.get(f, f) for f in forms) if form in standard()]:
                simplified[char] = current[0]

    def last(char: str) -> str:
        seen = [char]
        while (char := simplified.get(char, char)) not in seen:
            seen.append(char)
        return min(seen[seen.index(char) :])

    return {char: last(char) for char in sorted(simplified) if last(char) != char}


@cache
def _folding_table() -> dict[int, str]:
    return str.maketrans(folding())


def fold(text: str) -> str:
    return text.translate(_folding_table())


@cache
def families() -> dict[str, list[str]]:
    """The characters that fold to each simplified one."""
    members = defaultdict(list)
    for char, simple in folding().items():
        members[simple].append(char)
    return dict(members)
