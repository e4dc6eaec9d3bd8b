"""Candidates and rounds, made without a poet or a checker."""

import re

from poet_evolve.state.poem import Candidate, Evidence, Form

# 晏几道, 鹧鸪天
POEM = (
    "彩袖殷勤捧玉钟。当年拚却醉颜红。舞低杨柳楼心月，歌尽桃花扇底风。\n"
    "从别后，忆相逢。几回魂梦与君同。今宵剩把银釭照，犹恐相逢是梦中。"
)


def fault(kind, line, column=1):
    return {"kind": kind, "line": line, "column": column, "message": "", "suggestions": []}


def form(text=POEM, faults=(), **fields):
    clean = {"structure_ok": True, "tonal_score": 1.0, "rhyme_score": 1.0, "conforms": not faults}
    stanzas = [re.findall(r"\w+", row) for row in text.splitlines()]
    return Form(text=text, stanzas=stanzas, faults=list(faults), **(clean | fields))


def candidate(id="r1c1", text=POEM, draft=None, **fields):
    poem = form(text)
    return Candidate(
        **(dict(poem) | {"id": id, "round": 1, "model": "test", "draft": draft or poem} | fields)
    )


def evidence(*candidates, round=1):
    candidates = candidates or (candidate(),)
    return Evidence(round=round, candidates=list(candidates), selected=candidates[0].id)
