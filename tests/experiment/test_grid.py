import json
import shutil
from pathlib import Path

import pytest

import poet_evolve
from poet_evolve.lab.experiment import Experiment
from poet_evolve.state.errors import InputError
from poet_evolve.tools.memory.starting import length_kind
from poet_evolve.tools.prosody import writing_template
from support.experiments import TUNE, grid
from support.vendor import config_for

URL = "http://127.0.0.1:1/v1"  # Never called: these tests only plan.
MINIMAL = {"cipai": [TUNE], "titles": ["春归"]}


def arms(data, **options):
    return {arm.name: arm.config for arm in Experiment(data, **options).plan.arms}


def ids(data, **options):
    return {step.id for step in Experiment(data, **options).plan.steps}


def test_the_shipped_grid_has_48_tasks_and_tunes_of_every_length():
    experiment = Experiment("8x6")
    assert sum(cell.arm.name == "evolve" for cell in experiment.plan.cells) == 48
    assert {length_kind(writing_template(tune)) for tune in experiment.grid.cipai} == {"小令", "中调", "长调"}


def test_every_arm_gets_the_same_number_of_drafts():
    variants = {"wide": {"run.k": 6}, "long": {"run": {"rounds": 12}}}
    configs = arms(MINIMAL | {"rounds": 4, "variants": variants, "transfer": False})
    shapes = {name: (config.run.rounds, config.run.k) for name, config in configs.items()}
    assert shapes == {
        "evolve": (4, 3),
        "frozen": (4, 3),
        "best_of_n": (1, 12),
        "wide": (2, 6),
        "long": (12, 1),
    }


def test_each_ablation_changes_one_setting():
    configs = arms(MINIMAL | {"arms": ["no_allusions", "v1_prompts", "no_repair", "evolve"]})
    assert next(iter(configs)) == "evolve"
    for name, section, changed in (
        ("no_allusions", "kg", {"enabled": False}),
        ("v1_prompts", "prompts", {"profile": "v1"}),
        ("no_repair", "repair", {"enabled": False}),
    ):
        base = configs["evolve"].to_json()
        assert configs[name].to_json() == base | {section: base[section] | changed} != base


def test_arms_share_a_tasks_seed_and_tasks_do_not():
    cells = [cell for cell in Experiment(grid(seeds=[1, 2])).plan.cells if not cell.trained_on]
    assert len({(cell.task, cell.run_seed) for cell in cells}) == len({cell.run_seed for cell in cells}) == 4


def test_transfer_uses_titles_that_no_arm_saw():
    titles = ["月下泛舟", "春归"]
    cells = [cell for cell in Experiment(grid(titles=titles)).plan.cells if cell.trained_on]
    assert {cell.task.title for cell in cells} == {"故园梅开", "边城望雁"}


def test_the_command_line_is_over_the_grid_and_the_grid_over_the_config_file():
    Path("config.yaml").write_text("run: {k: 5, rounds: 6, allusion_weight: 0.5, rhyme_weight: 0.5}")
    data = MINIMAL | {"rounds": 2, "config": {"run": {"k": 4, "rhyme_weight": 0.3}}}
    run = arms(data, overrides=["run.k=2"])["evolve"].run
    assert (run.k, run.rounds, run.allusion_weight, run.rhyme_weight) == (2, 2, 0.5, 0.3)


def test_models_change_the_writers_and_mock_silences_them_all():
    data = grid(
        models=["a", {"model": "b", "temperature": 0.2}], judge="c", variants={"x": {"llm.poet.model": "d"}}
    )
    plan = Experiment(data, config=config_for(URL)).plan
    assert {(arm.model, *arm.judge_names) for arm in plan.arms} == {(name, "loopback") for name in "abd"}
    assert "evolve (a) - evolve (b)" in [contest.label for contest in plan.contests]
    assert plan.panel.judge_names == ["c"]
    assert not Experiment(data, config=config_for(URL), mock=True).plan.calls_vendors


def test_a_price_stays_with_its_model():
    config = config_for(URL, llm={"poet": {"price": {"input": 1, "output": 2}}})
    data = grid(arms=["frozen"], models=["loopback", "other"])
    kept, changed = (arm.config.llm.poet.price for arm in Experiment(data, config=config).plan.arms)
    assert (kept.output, changed) == (2, None)


@pytest.mark.parametrize(
    "changes",
    [
        {"run": {"allusion_weight": 0.3}},
        {"llm": {"poet": {"model": "other"}}},
        {"llm": {"judge": {"temperature": 0.1}}},
        {"providers": {"loopback": {"base_url": "http://127.0.0.1:2/v1"}}},
    ],
)
def test_a_setting_that_could_change_a_poem_renames_every_cell(changes):
    assert ids(grid(), config=config_for(URL)).isdisjoint(ids(grid(), config=config_for(URL, **changes)))


def test_keys_prices_limits_and_a_longer_grid_keep_the_cells():
    changes = {
        "providers": {"loopback": {"api_key": "another", "timeout": 5, "max_in_flight": 2}},
        "llm": {"poet": {"price": {"input": 1, "output": 2}}},
    }
    longer = grid(titles=["春归", "夜雨", "秋思"], seeds=[0, 1], variants={"x": {}})
    assert ids(grid(), config=config_for(URL)) < ids(longer, config=config_for(URL, **changes))


def test_an_edited_prompt_renames_the_cells_that_use_it():
    shutil.copytree(Path(poet_evolve.__file__).parent / "data/prompts", "study/mine")
    data = grid(arms=["evolve"], transfer=False, variants={"mine": {"prompts.dir": "mine"}})
    Path("study/grid.json").write_text(json.dumps(data))
    before = ids("study/grid.json")
    with min(Path("study/mine").glob("*.jinja")).open("a") as file:
        file.write("。")
    assert {name.split("-")[0] for name in before & ids("study/grid.json")} == {"evolve"}


def test_any_title_makes_a_run_id_of_its_own():
    titles = ["../..", "？！", "a/b", "ab", "𠮷" * 200]
    names = [cell.id for cell in Experiment(grid(titles=titles, arms=["frozen"])).plan.cells]
    assert len(set(names)) == 5
    assert all(len(name.encode()) < 100 and Path(name).name == name and "." not in name for name in names)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cipai": None}, "cipai is required"),
        ({"titles": []}, "titles should have at least 1"),
        ({"titles": "春归"}, "titles should be a list"),
        ({"title": ["春归"]}, "did you mean titles"),
        ({"cipai": ["浣溪纱纱"]}, "浣溪沙"),
        ({"cipai": ["蝶恋花", "鹊踏枝"]}, "lists 蝶恋花 twice"),
        ({"titles": ["春归", " 春归 "]}, "lists 春归 twice"),
        ({"titles": [" "]}, "titles.0 is empty"),
        ({"titles": ["春" * 201]}, "the limit is 200"),
        ({"rounds": 0}, "rounds should be greater"),
        ({"rounds": 11}, "arm best_of_n: it would write 33 drafts in a round, and the limit is 32"),
        ({"arms": ["evolve", "frozn"]}, "there is no arm frozn"),
        ({"variants": {"odd": {"run.k": 2}}}, "arm odd: .* cannot make the 9 drafts"),
        (
            {"variants": {"x": {"kg.enable": False}}},
            "arm x: kg.enable is not a setting; did you mean enabled",
        ),
        ({"variants": {"frozen": {}}}, "built-in arm"),
        ({"variants": {"../x": {}}}, "should be a name"),
        ({"config": {"providers.p.base_url": URL}}, "may not set providers"),
        ({"config": {"run.seed": 1}}, "may not set run.seed"),
        ({"transfer_titles": ["春归"]}, "cannot test transfer"),
        ({"judge": {"temperature": 0}}, "judge should name a model"),
        ({"models": [""]}, "models.0"),
        ({"seeds": list(range(30_000))}, "the limit is 100,000"),
        ({"max_cost": 0}, "max_cost should be greater"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        Experiment(MINIMAL | changes)
