"""`optimize`."""

import shlex
from typing import TYPE_CHECKING, Any

import click

from .options import config_options, out_dir_option
from .output import json_option, print_json, say

if TYPE_CHECKING:
    from ..lab.optimize import Report

_NOT_RECOMMENDED = {
    "unchanged": "no proposal beat the present prompt on the validation examples",
    "memorised": "it has memorised its examples",
    "no_better": "it does no better on the test examples",
    "within_noise": "its gain on the test examples is within noise; more examples would tell",
}


@click.command()
@click.argument("role", metavar="ROLE")
@click.option("--optimizer", type=click.Choice(["gepa", "mipro"]), default="gepa", show_default=True)
@click.option("--examples", metavar="FILE", help="Your own examples, in place of the runs under --out-dir.")
@click.option(
    "--output", metavar="DIR", help="Where the prompts and the report go.  [default: optimized/ROLE]"
)
@click.option(
    "--proposer", metavar="NAME", help="The model that proposes prompts; by default the role's own."
)
@click.option(
    "--candidates", type=click.IntRange(1, 100), default=6, show_default=True, help="About so many are tried."
)
@click.option(
    "--max-examples",
    type=click.IntRange(2),
    default=20,
    show_default=True,
    help="In each of training, validation and test.",
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Fixes the split and the search.")
@config_options
@out_dir_option
@json_option
def optimize(
    role: str,
    output: str | None,
    config: str | None,
    overrides: tuple[str, ...],
    model: str | None,
    mock: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Optimise the prompt of intention, poet, reviser, judge or memory, with DSPy.

    The old and the new prompt are both scored on tunes and titles that the optimiser never saw.
    """
    from ..lab import optimize as lab
    from ..tools.models.loop import interruptible
    from ..tools.settings import load_config

    with interruptible():
        report = lab.optimize(
            role,
            load_config(config, overrides, model, mock),
            lab.Options(output=output or f"optimized/{role}", **options),
            on_progress=lambda text: say(text, err=True),
        )
    if as_json:
        print_json(report.to_json())
    else:
        _say_report(report)


def _say_report(report: "Report") -> None:
    test, usage = report.test, report.usage
    say(
        f"{report.role} on {report.model}, {test.examples} test examples ({test.unscored} more unscored)",
        bold=True,
    )
    say(f"{'':8}{'before':>8}{'after':>8}")
    for layer, before in test.before:
        say(f"{layer:8}{before:8.3f}{getattr(test.after, layer):8.3f}")
    interval = f", 95% interval {test.interval[0]:+.3f} to {test.interval[1]:+.3f}" if test.interval else ""
    say(f"Gain {test.gain:+.3f}{interval}")
    cost = "an unknown cost" if usage.cost is None else f"${usage.cost:.4f}"
    say(f"{usage.calls:,} calls, {usage.tokens:,} tokens, {cost}. The prompt is in {report.prompt_file}")
    if report.recommended:
        say(f"Recommended. Use it with: --set {shlex.quote(f'prompts.dir={report.prompts_dir}')}", fg="green")
    else:
        quotes = f" ({'、'.join(report.memorised[:5])})" if report.memorised else ""
        say(f"Not recommended: {_NOT_RECOMMENDED[report.verdict]}{quotes}.", fg="yellow")
