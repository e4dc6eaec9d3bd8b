import pytest

from poet_evolve.graph import Workshop
from poet_evolve.state.errors import RunError
from poet_evolve.tools.storage.gather import gather, unwrap, wrap
from support.experiments import SMALL, TUNE, poet, vendor
from support.runs import outcome
from support.vendor import error


def contents(workshop):
    return [workshop.archive.database.rows(f"SELECT * FROM {table}") for table in ("records", "replies")]


def test_a_run_is_renumbered_and_can_go_on_elsewhere_and_come_back():
    def second_judging_fails(request):
        is_late = sum(earlier.role == "poet" for earlier in server.requests) > 2
        return error(400, "no") if is_late and request.role == "rank" else poet(request)

    with (
        vendor(second_judging_fails) as server,
        Workshop("a") as a,
        Workshop("b") as b,
        Workshop("main") as main,
    ):
        options = {"config": server.config(**SMALL), "rounds": 2, "seed": 1}
        with pytest.raises(RunError):
            a.run(TUNE, "春归", run_id="cell", **options)
        server.respond = poet
        whole = main.run(TUNE, "春归", run_id="whole", **options)
        gather(a.archive.database, main.archive.database, "cell")
        main.branch("cell", 1, new_id="early", config=options["config"])

        unwrap(wrap(main.archive.database, "cell"), b.archive.database, "cell")
        assert [run["run_id"] for run in b.runs()] == ["cell"]
        earlier = len(server.requests)
        b.resume("cell", config=options["config"])
        assert not any(request.role == "poet" for request in server.requests[earlier:])

        gather(b.archive.database, main.archive.database, "cell")
        once = contents(main)
        gather(b.archive.database, main.archive.database, "cell")
        assert contents(main) == once
        assert outcome(main.show("cell")["run_dir"]) == outcome(whole.run_dir)
        assert main.replay("cell").difference is None and main.replay("early").difference is None

        b.run(TUNE, "夜雨", run_id="whole", **options)
        for source, run_id in ((a, "cell"), (b, "whole")):
            with pytest.raises(RunError, match="not overwritten"):
                gather(source.archive.database, main.archive.database, run_id)
