"""The checker, as the poet's and the reviser's metrics use it."""

from ...state.brief import Brief
from ...state.poem import Form
from ..repair import form_of

MAX_FAULTS_NAMED = 8


def strict_check(text: str, brief: Brief) -> Form:
    return form_of(text, brief.cipai, brief.rhyme_book)


def fault_remarks(form: Form) -> str:
    return "".join(f"第{fault['line']}句：{fault['message']}。" for fault in form.faults[:MAX_FAULTS_NAMED])
