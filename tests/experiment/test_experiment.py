import csv
import shutil
from pathlib import Path

import pytest

from poet_evolve.graph import Workshop
from poet_evolve.lab.experiment import Experiment
from poet_evolve.state.errors import InputError
from poet_evolve.tools.storage.archive import Archive
from support.experiments import SMALL, grid, learner, one_arm, poet, ranking, title_of, vendor
from support.runs import read
from support.vendor import error
from support.vendor_roles import LESSONS

TWO_ARMS = {"arms": ["evolve", "frozen"], "transfer": False}
PRICE = {"input": 1, "output": 2}


def run(data, server, concurrency=None, config=None, **options):
    return Experiment(data, "out", config=server.config(**config or {}), **options).run(
        concurrency=concurrency
    )


def test_a_poet_that_learns_is_found_out_and_a_rerun_calls_nobody():
    data = grid(
        titles=[f"春归{number}" for number in "一二三四五六"], judge="referee", config=SMALL | {"run.k": 1}
    )
    with vendor(learner) as server:
        summary = run(data, server)
        calls = len(server.requests)
        assert run(data, server) == summary
    assert len(server.requests) == calls == summary.usage["folder"].calls
    assert summary.usage["runs"].tokens + summary.usage["judging"].tokens == server.tokens
    assert summary.complete and summary.judge.held_out and summary.notes == []
    assert [arm.drafts for arm in summary.arms] == [12, 12, 12, 6, 6]
    assert all(arm.usage.tokens > 0 and arm.usage.cost is None for arm in summary.arms)
    [transfer] = summary.transfer
    assert (transfer.difference, transfer.wins, transfer.verdict) == (2, 6, "better")
    assert read("out", "summary.json") == summary.to_json()
    for cell in summary.cells:
        learned = LESSONS[0] in str(read(Path("out", cell.run_id), "memory_init.json"))
        assert learned == (cell.arm == "transfer_evolved")

    judged = [request.prompt for request in server.requests if request.model == "referee"]
    assert len(judged) == 2 * len(summary.pairs) == 36
    assert not any(word in prompt for prompt in judged for word in ("evolve", "frozen", "first", LESSONS[0]))


def test_a_judge_that_likes_whatever_comes_first_finds_no_difference():
    def biased(request):
        return (
            ranking(request, lambda place, _: 9 - 2 * place)
            if request.model == "referee"
            else learner(request)
        )

    with vendor(biased) as server:
        summary = run(grid(arms=["evolve"], judge="referee"), server)
    texts = {cell.run_id: cell.text for cell in summary.cells}
    assert all(texts[pair.first] != texts[pair.second] for pair in summary.pairs)
    assert [(pair.difference, pair.outcome) for pair in summary.pairs] == [(0, "tie")] * 2


def test_a_failed_cell_is_a_loss_and_is_the_only_one_run_again():
    def flaky(request):
        is_broken = request.role == "poet" and title_of(request) == "夜雨" and LESSONS[0] in request.prompt
        return error(400, "no") if is_broken else poet(request)

    with vendor(flaky) as server:
        summary = run(grid(**TWO_ARMS), server)
        assert not summary.complete and not summary.judge.held_out
        assert [(arm.cells, arm.finished, arm.failed) for arm in summary.arms] == [(2, 1, 1), (2, 2, 0)]
        [compared] = summary.comparisons
        assert (compared.pairs, compared.judged, compared.forfeits_lost) == (2, 1, 1)
        assert compared.win_rate <= 0.5 and "Failed cells: 1" in summary.notes[0]

        server.respond, earlier = poet, len(server.requests)
        assert run(grid(**TWO_ARMS), server).complete
    again = server.requests[earlier:]
    assert sum(request.role == "poet" for request in again) == 2
    assert {title_of(request) for request in again if request.role != "memory"} == {"夜雨"}


def test_an_unusable_verdict_is_asked_for_again_and_nothing_else():
    data = grid(**TWO_ARMS, titles=["春归"], rounds=1, judge="referee")
    with vendor(lambda request: "好词" if request.model == "referee" else poet(request)) as server:
        summary = run(data, server)
        assert (summary.complete, summary.pairs[0].outcome) == (False, "unjudged")
        server.respond, earlier = poet, len(server.requests)
        assert run(data, server).complete
    assert [request.model for request in server.requests[earlier:]] == ["referee"] * 2


def test_a_wrong_key_stops_the_experiment_at_once():
    with vendor(faults=lambda _: "401") as server:
        summary = run(grid(), server, concurrency=1)
    assert len(server.requests) == 1 and "refused the key" in summary.stopped


def test_a_changed_config_runs_new_cells_and_says_so():
    data = one_arm(titles=["春归"], rounds=1)
    with vendor() as server:
        first, second = run(data, server), run(data, server, overrides=["run.k=1"])
    assert (first.cells[0].drafts, second.cells[0].drafts) == (2, 1)
    assert "other settings, and are not used: 1" in second.notes[-1]


@pytest.mark.parametrize("unit", ["tokens", "cost"])
def test_the_cap_holds_across_reruns_and_a_higher_one_finishes_the_work(unit):
    data = grid(**TWO_ARMS, judge={"model": "referee", "price": PRICE})
    config = {"llm": {"poet": {"price": PRICE}}}
    cap = {"tokens": 30_000, "cost": 0.035}[unit]
    with vendor() as server:
        for _ in range(2):
            summary = run(data, server, config=config, **{f"max_{unit}": cap})
            assert cap / 2 < getattr(summary.usage["folder"], unit) <= cap
            assert summary.usage["folder"].tokens == server.tokens
            assert "cap" in summary.stopped and not any(arm.failed or arm.cut_short for arm in summary.arms)
        resumed = run(data, server, config=config, **{f"max_{unit}": cap * 10})
        whole = Experiment(data, "other", config=server.config(**config)).run()
    assert resumed.complete and (resumed.cells, resumed.pairs) == (whole.cells, whole.pairs)


def test_a_cost_cap_needs_every_price():
    with vendor() as server, pytest.raises(InputError, match="price of referee"):
        run(grid(judge="referee"), server, config={"llm": {"poet": {"price": PRICE}}}, max_cost=1)
    assert not server.requests


def test_cells_run_at_once_within_the_providers_limit():
    with vendor(latency=0.1) as server:
        config = {"providers": {"loopback": {"max_in_flight": 3}}}
        run(one_arm(seeds=[1, 2, 3], rounds=1), server, config=config)
    assert server.most_in_flight == 3


@pytest.mark.parametrize("mode", ["relative", "absolute"])
def test_a_dry_run_foretells_the_calls_and_tokens(mode):
    data = grid(titles=["春归"], config={"repair.enabled": False, "run.judge_mode": mode})
    with vendor(stock=6, respond=None) as server:
        experiment = Experiment(data, "out", config=server.config())
        estimate = experiment.estimate()
        assert not server.requests and not Path("out").exists()
        experiment.run()
    assert estimate.calls == len(server.requests)
    assert estimate.tokens == pytest.approx(server.tokens, rel=0.3)
    assert (experiment.estimate().calls, experiment.estimate().spent.tokens) == (0, server.tokens)


def test_a_cell_is_an_ordinary_run_and_its_title_stays_text():
    with vendor() as server:
        [cell] = run(one_arm(titles=["=1+1"]), server).cells
        with Workshop("out") as workshop:
            assert workshop.show(cell.run_id)["best"]["text"] == cell.text
            assert workshop.replay(cell.run_id).difference is None
        shutil.rmtree(Path("out", cell.run_id))
        run(one_arm(titles=["=1+1"]), server)
    assert read(Path("out", cell.run_id), "best.json")["text"] == cell.text
    with open("out/cells.csv", encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["title"], row["text"], row["tokens"]) == ("'=1+1", cell.text, str(server.tokens))


def test_two_experiments_cannot_share_a_folder_at_once():
    with Archive("out").driving("experiment"), pytest.raises(InputError, match="another experiment"):
        Experiment(grid(), "out").run()
