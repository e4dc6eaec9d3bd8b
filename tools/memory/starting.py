"""What a poet knows before the first round, from the kind of tune."""

from collections import defaultdict

from ...state.config import Config
from ...state.memory import Entry, ListName, Memory
from ..prosody import writing_template
from ..prosody.rhyme_books import BOOKS
from ..prosody.template import LEVEL, OBLIQUE, Template
from .entries import cap, for_tune, new_entry, rebuilt, surplus, twin_of, without

Lesson = tuple[ListName, str]

FIRST_LESSON = "词牌常识"

# The customary bounds, in characters.
MAX_SHORT, MAX_MIDDLE = 58, 90

_BY_LENGTH: dict[str, list[Lesson]] = {
    "小令": [
        ("inspirations", "小令只写一时一境，结句留有余味"),
        ("avoid_patterns", "小令字少，不作铺叙，不堆景物"),
    ],
    "中调": [
        ("inspirations", "中调宜有一处转折，过片承上启下，情景相生"),
        ("avoid_patterns", "上下片不要把一层意思说两遍"),
    ],
    "长调": [
        ("inspirations", "长调先定层次，再作铺叙，以虚字提顿，使一气贯注"),
        ("avoid_patterns", "长调忌罗列景物，忌后半松散"),
    ],
}
_BY_RHYME = {
    "平韵": "平韵声情舒缓，宜从容写来，韵脚用响亮稳妥的字",
    "仄韵": "仄韵声情峭拔，宜写顿挫之情，韵脚用有力的字",
    "换韵": "换韵之处也是换意之处，随之转景或转情",
    "平仄通叶": "同部平仄通叶，仄韵处作顿挫，平韵处作收束",
}
_CHECKS: list[Lesson] = [
    ("revision_checks", "逐句数清字数，与词谱一致，不增不减"),
    ("revision_checks", "逐字核对平仄，先看每句的第二、四、六字和句末"),
]


def cold_start(cipai: str, config: Config, start: Memory | None = None) -> Memory:
    """What `start` holds for this tune, then the profile's first lessons where there is room."""
    lessons: list[Lesson] = []
    if config.prompts.profile == "v2":
        template = writing_template(cipai)
        lessons += [*_BY_LENGTH[length_kind(template)], *_CHECKS]
        lessons.append(("inspirations", _BY_RHYME[rhyme_kind(template)]))
    if config.rhyme_memory.enabled:
        lessons.extend(("rhyme_lessons", text) for text in rhyme_guidance(cipai, config.run.rhyme_book))
    known = for_tune(start or Memory(), cipai)

    def filled(name: ListName) -> list[Entry]:
        room = cap(config.memory_settings, name)
        entries = without(known.entries(name), surplus(known.entries(name), room))
        first = [
            new_entry(name, text, cipai, evidence=FIRST_LESSON) for kind, text in lessons if kind == name
        ]
        return [entry for entry in first if not twin_of(entry, entries)][: room - len(entries)] + entries

    return rebuilt(known.version, filled)


def without_first_lessons(memory: Memory) -> Memory:
    return rebuilt(
        memory.version, lambda name: [e for e in memory.entries(name) if e.evidence != FIRST_LESSON]
    )


def length_kind(template: Template) -> str:
    characters = sum(len(line.tones) for line in template.lines)
    return "小令" if characters <= MAX_SHORT else "中调" if characters <= MAX_MIDDLE else "长调"


def rhyme_kind(template: Template) -> str:
    sets = _rhyme_sets(template)
    if len(sets) > 1:
        return "换韵"
    return _tones_of(template, sets[0]) if sets else "平韵"


def rhyme_guidance(cipai: str, rhyme_book: str) -> list[str]:
    """Which lines rhyme together, and how the rhyme book is to be kept."""
    template = writing_template(cipai)
    sets = _rhyme_sets(template)
    guidance = []
    for lines in sets:
        tones = _tones_of(template, lines)
        rhyme = "同部平仄通叶" if tones == "平仄通叶" else f"同押一部{tones}"
        guidance.append(f"第{'、'.join(map(str, lines))}句{rhyme}")
    guidance.append("每换一组韵，另选一个韵部，组内不再换" if len(sets) > 1 else "一韵到底，中途不换韵")
    title, sounds = BOOKS[rhyme_book]
    old_sounds = "，不凭今音判断" if sounds == "classical" else ""
    guidance.append(f"先依《{title}》选定韵部再下笔{old_sounds}；除叠韵外，韵脚不重字")
    return guidance


def _rhyme_sets(template: Template) -> list[list[int]]:
    sets: dict[int, list[int]] = defaultdict(list)
    for number, line in enumerate(template.lines, 1):
        if line.rhyme is not None and not line.rhyme_optional:
            sets[line.rhyme].append(number)
    return list(sets.values())


def _tones_of(template: Template, lines: list[int]) -> str:
    tones = {template.lines[number - 1].tones[-1] for number in lines}
    return "平仄通叶" if {LEVEL, OBLIQUE} <= tones else "仄韵" if OBLIQUE in tones else "平韵"
