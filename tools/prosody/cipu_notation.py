"""Templates written as a printed 词谱 writes them. docs/prosody.md describes the notation."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from ...state.errors import InputError
from ...state.limits import MAX_POEM_CHARS
from .characters import HANZI, fold
from .template import EITHER, Line, Refrain, Template

STANZAS_UNKNOWN = "?"

_SIGNS = str.maketrans("○●⊙◎△▲", "平仄中中平仄")
_TONE = r"(?:[平仄中]|\([平仄]\))"
_WORD = r"(?:可|换|平|仄)*(?:韵|叶|叠句|叠韵?)"
_LINE = re.compile(
    rf"(?P<tones>(?:{_TONE}|(?<=[平仄中)])(?:[、读豆]|\([读豆]\))(?={_TONE}))+)"
    rf"(?:\(?(?P<word>{_WORD}|句)(?P<set>[A-Za-z])?\)?)?(?P<mark>[,。.;!?]?)(?P<late_set>[A-Za-z]?)"
)
# A name may start as tones do (平韵满江红, 中兴乐), but does not go on so.
_TONE_ROW = re.compile(r"\??\(?[平仄中](?:[平仄中韵句叶读叠换可\WA-Za-z]{3}|[平仄中韵句\W]*$)")
_NAME = re.compile(f"[{HANZI}]+")
_SPACE = re.compile(r"[\s\u200b\ufeff]+")


@dataclass
class _Variant:
    """A template as its rows are read."""

    names: list[str]
    number: int | None
    lines: list[Line] = field(default_factory=list)
    stanzas: list[int] = field(default_factory=list)
    stanzas_known: bool = True
    size: int = 0
    sets: dict[str, int] = field(default_factory=dict)

    def _last_rhyme(self) -> int | None:
        return next((n for n in reversed(range(len(self.lines))) if self.lines[n].rhyme is not None), None)

    def _rhyme_set(self, letter: str, word: str, tone: str) -> int:
        """With no letter, a rhyme goes on from the last one unless its tone changes or it says 换."""
        if not letter and "换" not in word and (last := self._last_rhyme()) is not None:
            before = self.lines[last]
            if "叶" in word or tone in (before.tones[-1], EITHER) or before.tones[-1] == EITHER:
                return before.rhyme or 0
        unused = (name for name in map(chr, count(ord("A"))) if name not in self.sets)
        return self.sets.setdefault(letter.upper() or next(unused), len(self.sets))

    def _refrain(self, word: str, length: int) -> Refrain:
        source, repeated = (len(self.lines) - 1, length) if "叠句" in word else (self._last_rhyme(), 1)
        if not self.lines or source is None or len(self.lines[source].tones) < repeated:
            raise ValueError(f"{word} has nothing before it to repeat")
        return Refrain(
            length - repeated, repeated, source, len(self.lines[source].tones) - repeated, "可" in word
        )

    def add_row(self, row: str) -> None:
        self.stanzas_known &= not row.startswith(STANZAS_UNKNOWN)
        row, before = row.removeprefix(STANZAS_UNKNOWN), len(self.lines)
        position = 0
        while position < len(row):
            if not (match := _LINE.match(row, position)):
                raise ValueError(f"cannot read {row[position : position + 8]!r}; expected 平, 仄 or 中")
            position = match.end()
            tones, pauses, advisory = _tones(match["tones"])
            word, letter = match["word"] or "", match["set"] or match["late_set"]
            rhymes = letter or (word not in ("句", "叠句") if word else match["mark"] not in ("", ","))
            rhymes = rhymes or (word == "叠句" and bool(self.lines) and self.lines[-1].rhyme is not None)
            rhyme = self._rhyme_set(letter, word, tones[-1]) if rhymes else None
            refrains = (self._refrain(word, len(tones)),) if "叠" in word else ()
            self.lines.append(Line(tones, pauses, rhyme, "可" in word and not refrains, refrains, advisory))
            self.size += len(tones)
            if self.size > MAX_POEM_CHARS:
                raise ValueError(f"the template is over the limit of {MAX_POEM_CHARS:,} characters")
        self.stanzas.append(len(self.lines) - before)


@lru_cache(maxsize=4096)
def _tones(written: str) -> tuple[str, tuple[int, ...], tuple[int, ...]]:
    tones, pauses, advisory = "", [], []
    for opened, sign in re.findall(r"(\(?)([^()])", written):
        if sign in "、读豆":
            pauses.append(len(tones))
            continue
        if opened:
            advisory.append(len(tones))
        tones += sign
    return tones, tuple(pauses), tuple(advisory)


def _variants(text: str, source: str) -> Iterator[_Variant]:
    variant = None
    for number, written in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        written = written.partition("#")[0]
        row = _SPACE.sub("", fold(re.sub("([△▲])[,。]?", r"\1韵", written)).translate(_SIGNS))
        try:
            if _TONE_ROW.match(row):
                if variant is None:
                    raise ValueError("a tune's name must come before its tones")
                variant.add_row(row)
            elif row:
                if not _NAME.search(written) or re.search("[,。]", row):
                    raise ValueError(f"{written.strip()[:12]!r} is neither a tune's name nor a row of tones")
                if variant:
                    yield _finished(variant)
                given = re.search(r"\d{1,4}", written)
                variant = _Variant(_NAME.findall(written), int(given[0]) if given else None)
        except ValueError as error:
            raise InputError(f"{source}, row {number}: {error}") from None
    if variant and variant.lines:
        yield variant
    else:
        raise InputError(f"{source}: expected a tune's name and then rows of 平, 仄 and 中")


def _finished(variant: _Variant) -> _Variant:
    if not variant.lines:
        raise ValueError(f"{variant.names[0]} has no rows of tones")
    return variant


def parse_templates(text: str, source: str) -> dict[str, list[Template]]:
    """Each name and alias with its tune's variants."""
    tunes: dict[str, list[Template]] = {}
    aliases: dict[str, str] = {}
    for variant in _variants(text, source):
        name, *others = variant.names
        known = tunes.setdefault(name, [])
        number = variant.number or (known[-1].variant + 1 if known else 1)
        stanzas = tuple(variant.stanzas) if variant.stanzas_known else None
        known.append(Template(name, number, tuple(variant.lines), stanzas))
        aliases |= dict.fromkeys(others, name)
    return tunes | {alias: tunes[name] for alias, name in aliases.items() if alias not in tunes}
