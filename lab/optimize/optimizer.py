"""One optimisation, from its examples to a prompt folder and a report."""

import importlib.util
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Literal

from ...state.config import Config, ModelSettings
from ...state.errors import InputError, RunError
from ...tools.chat_roles import check_prompts
from ...tools.chat_roles.prompts import Prompts, load_prompts
from ...tools.ledger import Ledger
from ...tools.metrics.form import strict_check
from ...tools.models.budget import Budget
from ...tools.models.cast import Cast, cast_roles, chat_model, role_settings
from ...tools.roles import Call, ChatModel
from ...tools.storage import DEFAULT_OUT_DIR
from .bench import Bench, Item, Line
from .examples import Example, from_file, from_runs
from .guidance import PromptFile
from .memorising import memorised
from .report import Report, compare, verdict_on
from .split import Task, split_tasks
from .subjects import SUBJECTS, Subject


@dataclass(frozen=True)
class Options:
    """Examples come from the file `examples`, or else from the runs under `out_dir`."""

    output: str | Path
    optimizer: Literal["gepa", "mipro"] = "gepa"
    examples: str | Path | None = None
    out_dir: str | Path = DEFAULT_OUT_DIR
    proposer: str | None = None
    candidates: int = 6
    max_examples: int = 20
    seed: int = 0


def optimize(
    role: str, config: Config, options: Options, on_progress: Callable[[str], None] = lambda _: None
) -> Report:
    if role not in SUBJECTS:
        raise InputError(f"unknown role {role}; the roles are {', '.join(SUBJECTS)}")
    if not all(map(importlib.util.find_spec, ("dspy", "optuna"))):
        raise InputError("optimize needs DSPy: pip install 'poet-evolve[optimize]'")
    check_prompts(config)
    subject, cast = SUBJECTS[role], cast_roles(config)
    model, proposer = _models(role, cast, options.proposer)
    examples = from_file(options.examples, config) if options.examples else from_runs(options.out_dir)
    file, start, by_task = _items(subject, examples, config)
    split = split_tasks(by_task, options.seed)
    train, validation, test = (_sample([by_task[task] for task in part], options) for part in split.values())
    folder = _new_folder(Path(options.output))

    from .search import Search

    caps = config.convergence
    line = Line(Ledger("optimize", Budget(caps.max_tokens, caps.max_cost)))
    bench = Bench(model, subject.metric(cast.judges[0], Call(send=line.send)), line)
    on_progress(f"{len(train)} examples to train on, {len(validation)} to validate and {len(test)} to test")
    baseline = bench.attempt_all(file.prompts, validation)
    if not any(attempt.score for attempt in baseline):
        raise RunError(f"no example could be scored: {line.last_failure}")
    search = Search(
        subject, file, bench, proposer, train, validation, options.candidates, options.seed, on_progress
    )
    guidance = search.best_guidance(options.optimizer, start)
    saved = _save(file.with_guidance(guidance) if guidance != start else file.prompts, file, folder)

    on_progress("Scoring the test examples, before and after")
    on_test = compare(test, bench.attempt_all(file.prompts, test), bench.attempt_all(saved, test))
    if on_test is None:
        raise RunError(f"no test example could be scored: {line.last_failure}")
    seen = (*train, *validation)
    poems = [poem for item in seen for poem in item.poems]
    if subject.writes_poems:
        brief = test[0].question.case.brief
        poems += [strict_check(attempt.reply, brief).text for attempt in bench.attempts.values()]
    quotes = memorised(guidance, start + seen[0].material, [item.task[1] for item in seen], poems)
    verdict = verdict_on(on_test, guidance != start, quotes)
    report = Report(
        role=role,
        optimizer=options.optimizer,
        model=model.name,
        seed=options.seed,
        verdict=verdict,
        recommended=verdict == "better",
        memorised=quotes,
        test=on_test,
        validation=compare(validation, baseline, bench.attempt_all(saved, validation)),
        split=split,
        guidance=guidance,
        prompts_dir=str(folder / "prompts"),
        prompt_file=str(folder / "prompts" / file.name),
        usage=line.ledger.usage,
    )
    (folder / "report.json").write_text(report.model_dump_json(indent=2), "utf-8")
    return report


def _models(role: str, cast: Cast, proposer: str | None) -> tuple[ChatModel, ChatModel]:
    """The role's model, or a panel's first, and the one that proposes instructions."""
    key = next((key for key in cast.models if key.startswith(role)), None)
    if key is None:
        raise InputError(
            f"the embedded {role} has no prompt; name a chat model with --model or llm.{role}.model"
        )
    cast.require_keys()
    model = cast.models[key]
    if proposer is None:
        return model, model
    settings = ModelSettings(provider_ref=role_settings(cast.config)[key].provider_ref, model=proposer)
    return model, chat_model(cast.config, settings)


def _items(
    subject: Subject, examples: Sequence[Example], config: Config
) -> tuple[PromptFile, str, dict[Task, list[Item]]]:
    """The role's prompt file, its present guidance, and each task's distinct questions."""
    asked = [(example, question) for example in examples for question in subject.questions(example, config)]
    if not asked:
        raise InputError(f"there are no examples{f' that hold {subject.needs}' if subject.needs else ''}")
    first = asked[0][1]
    file = PromptFile.of(load_prompts(config.prompts.dir), first.prompt_file)
    items: dict[str, Item] = {}
    for example, question in asked:
        material = file.split(question.variables)[1]
        candidates = example.evidence.candidates if example.evidence else []
        poems = [form.text for candidate in candidates for form in (candidate, candidate.draft)]
        items.setdefault(
            material, Item((example.brief.cipai, example.brief.title), question, material, poems)
        )
    by_task = defaultdict(list)
    for item in items.values():
        by_task[item.task].append(item)
    return file, file.split(first.variables)[0], by_task


def _sample(tasks: Sequence[list[Item]], options: Options) -> list[Item]:
    """One from each task in turn, so that a long run does not crowd out the others."""
    rng = random.Random(options.seed)
    turns = zip_longest(*(rng.sample(items, len(items)) for items in tasks))
    return [item for item in chain.from_iterable(turns) if item][: options.max_examples]


def _new_folder(path: Path) -> Path:
    try:
        (path / "prompts").mkdir(parents=True, exist_ok=True)
        if any((path / "prompts").iterdir()):
            raise InputError(f"{path} already holds prompts; name another folder with --output")
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from error
    return path


def _save(prompts: Prompts, file: PromptFile, folder: Path) -> Prompts:
    """Returns the prompts as a run would load them. The user's other files come along."""
    sources = {file.name: file.head + file.body + file.tail} | prompts.overrides
    for name, source in sources.items():
        (folder / "prompts" / name).write_text(source, "utf-8", errors="replace")
    return load_prompts(str(folder / "prompts"))
