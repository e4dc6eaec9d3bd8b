"""The poet's metric, on the draft before repair: a new poem of the right shape, in tone and rhyme."""

from ...state.base import Record
from ...state.brief import Brief
from ..originality import copied_runs
from ..prosody import writing_template
from ..prosody.characters import hanzi
from ..roles import Call, Judge
from .form import fault_remarks, strict_check
from .layered import Grade, LayeredMetric


class PoetCase(Record):
    brief: Brief
    feedback: str = ""
    seed: int = 0


def holds_a_poem(case: PoetCase, draft: str) -> str | None:
    length = sum(len(line.tones) for line in writing_template(case.brief.cipai).lines)
    if 3 * len(hanzi(draft)) < length:
        return f"回复里没有一首完整的词，这个词牌有 {length} 字。"
    return None


def has_the_structure(case: PoetCase, draft: str) -> str | None:
    form = strict_check(draft, case.brief)
    return None if form.structure_ok else f"句式不合谱。{fault_remarks(form)}"


def is_new(case: PoetCase, draft: str) -> str | None:
    copied = copied_runs(strict_check(draft, case.brief).text)
    return f"「{'」「'.join(copied)}」是前人的成句。" if copied else None


def keeps_the_form(case: PoetCase, draft: str) -> Grade:
    """Chance alone gets most tones right, so a third is held back for a poem with no fault."""
    form = strict_check(draft, case.brief)
    return Grade((form.tonal_score + form.rhyme_score + form.conforms) / 3, fault_remarks(form))


def poet_metric(judge: Judge, call: Call) -> LayeredMetric[PoetCase, str]:
    """In a run, the poet sends back what breaks the first rule, and the repair loop the other two."""

    def pleases_the_judge(case: PoetCase, draft: str) -> Grade:
        poem = strict_check(draft, case.brief).text
        verdict = judge.score(case.brief.cipai, case.brief.title, poem, call)
        return Grade((verdict.informativeness + verdict.aesthetic - 2) / 18, verdict.reason)

    return LayeredMetric([holds_a_poem, has_the_structure, is_new], keeps_the_form, pleases_the_judge)
