"""What may not enter the memory. Each guard returns its reason, or None."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ...state.brief import Brief
from ...state.memory import PHRASE_LISTS, ListName
from ..numerals import NUMBER
from .wording import bare, one_line, plain

MAX_LESSON_CHARS = 120
MAX_PHRASE_CHARS = 40

# 一轮明月, 三分春色 and 十分 are verse, so a number alone is not enough.
_NOT_THE_MOON = r"(?![明孤皎圆新残秋红冰]?[月日])"
_RUN_TERMS = {
    "a round of this run": rf"(?:本|这一?|此|上一?|前一|下一|第\s*{NUMBER}\s*)轮(?!廓){_NOT_THE_MOON}"
    r"|本次|本回合|\b(?:this|last|previous) round\b|(?<![a-z])round\s*\d",
    "a candidate": r"候选(?![字韵])|(?:入选|胜出|获胜|落选)的?(?:作品|词作|之作)"
    rf"|第\s*{NUMBER}\s*[首篇稿]|[上前]一首"
    rf"|{NUMBER}\s*号(?:作品|词|稿)|(?:作品|词作|稿件|编号)\s*#?(?:\d|[a-f](?![a-z]))"
    r"|(?<![a-z])(?:r\d+c\d+|c\d+(?![a-z])|candidate|poem\s*#?\d)",
    "a score or rank": r"\d\s*分(?!钟)|\d\s*/\s*10(?!\d)|\d\.\d"
    rf"|(?:得了|打了|给了|拿了|评为|获得)\s*{NUMBER}分"
    rf"|(?:得分|评分|分数|打分|信息量|艺术性)[为是达仅只有了到:\s]*(?:\d|{NUMBER}分|最[高低])"
    rf"|(?:排名|名次|名列|位列|排在?)\s*(?:第|最|靠|垫底|\d)|第\s*{NUMBER}\s*名|最[高低]分"
    r"|(?<![a-z])(?:rank(?:ed)?|scored?|informativeness|aesthetic)[\s:=#]*\d|fitness|[a-z]_score|ac_factor",
    "the title": r"(?<![基根])[本此该]题(?!材)|[题标][目题][为是:]\s*[《「“\"]|题为\s*[《「“\"]",
    "the intention": r"(?:创作|本词|此词)的?意图[为是:]|意图要点",
    "the allusion pool": r"典故池",
}
_RUN_PATTERNS = {what: re.compile(pattern) for what, pattern in _RUN_TERMS.items()}


def shape_fault(name: ListName, text: str) -> str | None:
    limit = MAX_PHRASE_CHARS if name in PHRASE_LISTS else MAX_LESSON_CHARS
    if name in PHRASE_LISTS and (
        len(text.strip().splitlines()) > 1 or re.search(r"[。！？/|]\s*\w|\\n", text)
    ):
        return "is not a single line"
    if len(one_line(text)) > limit:
        return f"is longer than {limit} characters"
    return None if bare(text) else "is empty"


def context_leak(text: str, brief: Brief) -> str | None:
    """Why `text` belongs to this run and not to the poet."""
    what = _leaked(text, brief)
    return what and f"names {what}, which is run context"


def _leaked(text: str, brief: Brief) -> str | None:
    spelled = plain(text)
    if _has_title(spelled, brief):
        return "the title"
    if intention := brief.intention:
        parts = (intention.theme, intention.mood, intention.scene, intention.arc, intention.seed)
        if any(_retells(bare(text), bare(part)) for part in parts):
            return "the intention"
    if brief.last_poem and quotes_poem(text, brief.last_poem.text):
        return "the last poem"
    if _has_pool(bare(text), brief):
        return "the allusion pool"
    return next((what for what, pattern in _RUN_PATTERNS.items() if pattern.search(spelled)), None)


def quotes_poem(text: str, poem: str) -> bool:
    """One line is a phrase, and two set side by side are a comparison. A passage is the poem."""
    text = bare(text)
    lines = [line for part in re.split(r"[^\w、]+", poem) if (line := bare(part))]
    passages = (a + b for a, b in pairwise(lines) if len(a + b) >= 10)
    return any(map(text.__contains__, passages)) or len({x for x in lines if len(x) > 2 and x in text}) > 2


def _has_title(spelled: str, brief: Brief) -> bool:
    title = plain(brief.title).replace(plain(brief.cipai), " ")
    words, title_words = _words(spelled), _words(title)
    if len(bare(title)) < 2:
        # One character is in too many honest lessons: it counts only where it is called the title.
        char = re.escape(bare(title))
        return bool(char and re.search(rf"《{char}》|以\W?{char}\W?为题|题目?[为是]?\W{char}\W", spelled))
    if _shares_run(words, title_words, min(len(title_words), 4)):
        return True
    # Reworded or reordered: most of its characters, close together.
    wanted = set(title_words)
    needed = max(3, 0.75 * len(wanted))
    span = 2 * len(title_words) + 2
    return any(len(wanted.intersection(words[i : i + span])) >= needed for i in range(len(words)))


def _words(spelled: str) -> list[str]:
    return re.findall(r"[a-z]+|[^\W_]", spelled)


def _runs(items: Iterable[str], length: int) -> set[tuple[str, ...]]:
    items = tuple(items)
    return {items[i : i + length] for i in range(len(items) - length + 1)}


def _shares_run(a: Iterable[str], b: Iterable[str], length: int) -> bool:
    return not _runs(a, length).isdisjoint(_runs(b, length))


def _retells(text: str, part: str) -> bool:
    """A mood of two characters is anyone's word. A clause, or most of its pairs of characters, is not."""
    if len(part) < 4:
        return False
    words, part_words = _words(text), _words(part)
    ours, theirs = _runs(words, 2), _runs(part_words, 2)
    shared = len(ours & theirs)
    return _shares_run(words, part_words, min(len(part_words), 7)) or (
        shared >= 4 and shared >= 0.5 * min(len(ours), len(theirs))
    )


def _has_pool(text: str, brief: Brief) -> bool:
    """A line may use an allusion. An entry may not name one of the pool, nor list several."""
    named = any(len(name := bare(item.name)) > 3 and name in text for item in brief.allusions)
    used = {
        next((form for form in map(bare, item.forms) if len(form) > 1 and form in text), "")
        for item in brief.allusions
    }
    return named or len(used - {""}) > 1
