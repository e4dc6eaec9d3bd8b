import httpx2

from poet_evolve.state.brief import Brief
from poet_evolve.tools.critic import Suggestion
from poet_evolve.tools.models.cast import cast_roles
from poet_evolve.tools.prosody import check
from poet_evolve.tools.roles import Call
from poet_evolve.tools.settings import parse_config
from support.vendor import config_for, vendor_process


def test_a_vendor_in_its_own_process_plays_the_roles_with_no_reply_sent_back():
    brief = Brief(cipai="浣溪沙", title="雪夜访友")
    with vendor_process("--stock", 2) as url:
        cast = cast_roles(parse_config(config_for(url)))
        assert "雪夜访友" in cast.planner.plan(brief, "", Call()).theme
        poems = [cast.poet.write(brief, Call()) for _ in range(3)]
        assert poems[0] == poems[2] != poems[1]
        assert all(check(poem, brief.cipai, strict=True).conforms for poem in poems)
        verdicts = cast.judges[0].rank(brief.cipai, brief.title, poems[:2], Call())
        assert sorted(verdict.rank for verdict in verdicts) == [1, 2]
        lines = list(check(poems[0], brief.cipai).lines)
        lines[0] = lines[0][:-1] + "雪"
        edits = cast.reviser.revise(brief, lines, [Suggestion("rhyme", "1", "韵脚须用平声")], Call())
        assert 1 in [edit.line for edit in edits]
        assert httpx2.get(f"{url}/stats", trust_env=False).json()["requests"] == 6
