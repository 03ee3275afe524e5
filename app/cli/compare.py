"""`gridlab compare`: several methods or settings, over many seeds."""

import re
from typing import Any

import click

from gridlab.app.cli.destinations import wanted_option
from gridlab.app.cli.method_options import (
    chosen_method,
    chosen_policy,
    setting_options,
    settings_of,
)
from gridlab.app.cli.options import Options, count
from gridlab.app.cli.output import json_alone, json_option, print_json
from gridlab.app.cli.pictures import (
    look_options,
    prepare_drawing,
    save_chart,
    save_picture,
)
from gridlab.app.cli.progress import progress
from gridlab.app.cli.world_options import chosen_world, world_options
from gridlab.app.figures.formats import CHART_FORMATS, FIGURE_FORMATS
from gridlab.core.experiment.compare import carry_out
from gridlab.core.experiment.comparison import MEASURES, Comparison
from gridlab.core.experiment.design import EPISODES, METHODS, SEEDS, Design, Entrant, design
from gridlab.core.experiment.files import (
    COMPARISON_FORMATS,
    ComparisonRecipe,
    comparison_fields,
    export_comparison,
)
from gridlab.core.learners.agents.agent import load_agent
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

_EXAMPLES = """\b
Examples:
  gridlab compare cliff q-learning sarsa alpha=0.5 epsilon=0.1 --seeds 50 --plot cliff.png
  gridlab compare 4x3 q-learning alpha=0.1,0.5 --plot loss=loss.svg
  gridlab compare dyna-maze dyna-q planning_steps=0,5,50 --episodes 50 --measure length
  gridlab compare windy sarsa sarsa:lam=0.9:traces=replacing
  gridlab compare 4x3 q-learning --agent my_agent.py --board policies.pdf
"""


@click.command(epilog=_EXAMPLES, short_help="Compare learners or settings over many seeds.")
@click.option(
    "--method", multiple=True, metavar="NAMES", help=f"{', '.join(LEARNERS)}. Repeatable."
)
@click.option("--agent", multiple=True, metavar="FILE", help="Add your own agent. Repeatable.")
@click.option("--seeds", metavar="N", help=f"Runs of each, from --seed on. [default: {SEEDS}]")
@click.option("--episodes", metavar="N", help=f"In each run. [default: {EPISODES}]")
@click.option(
    "--measure",
    type=click.Choice(list(MEASURES)),
    default="return",
    help="For the table, and for a plot that names no kind. [default: return]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask cluster.")
@json_option
@wanted_option("export", (), COMPARISON_FORMATS, "the table, or every run,")
@wanted_option("plot", MEASURES, CHART_FORMATS, "a plot or its data")
@wanted_option("board", (), FIGURE_FORMATS, "the final policies")
@look_options()
@world_options()
@click.argument("words", metavar="[METHOD]... [SETTING=VALUES]...", nargs=-1)
@setting_options(LEARNERS.values())
def compare(**options: Any) -> None:
    """Run learners on WORLD with many seeds, and compare their returns and their policies.

    A setting goes to every method that has it, and one with several values, such as alpha=0.1,0.5,
    is swept. METHOD:SETTING=VALUES is for one method alone. Ctrl-C keeps the finished runs.
    """
    with json_alone(options):
        plan = _design(options)
    prepare_drawing(options)
    latest: Comparison | None = None
    try:
        with json_alone(options), progress("Solving") as state:

            def report(comparison: Comparison) -> None:
                nonlocal latest
                latest = comparison
                state.text = f"Comparing: {len(latest.trials):,} of {plan.runs:,} runs"

            latest = carry_out(plan, None, options["scheduler"], report)
    except (KeyboardInterrupt, GridlabError):
        if latest and latest.trials:
            _deliver(latest, options)
        raise
    _deliver(latest, options)


def _design(options: Options) -> Design:
    world = chosen_world(options)
    agents = [load_agent(path) for path in options["agent"]]
    methods = {**LEARNERS, **{agent.name: agent for agent in agents}}
    if len(methods) < len(LEARNERS) + len(agents):
        raise GridlabError("Two of these methods have the same name. Rename an agent's class.")
    shared = [
        f"{name}={options[name]}"
        for name in settings_of(LEARNERS.values())
        if options[name] is not None
    ]
    entrants: list[Entrant] = []
    for word in (*options["method"], *options["words"]):
        names, *own = re.split(r":(?=[\w-]+=)", word)
        if "=" in names:
            shared += [names, *own]
            continue
        for name in filter(None, map(str.strip, names.split(","))):
            method = chosen_method("compare", name, methods)
            entrants.append((method, _settings(own, world, options)))
            agents = [agent for agent in agents if agent.name != name]
    seeds, episodes = (count(name, options[name], 1) for name in ("seeds", "episodes"))
    chosen = [*entrants, *agents] or METHODS
    settings = _settings(shared, world, options)
    return design(world, chosen, seeds or SEEDS, episodes or EPISODES, settings)


def _settings(assignments: list[str], world: World, options: Options) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, _, text in (assignment.partition("=") for assignment in assignments):
        name = name.strip().replace("-", "_")
        if name in found:
            raise GridlabError(f"{name} is given twice. List its values once, like alpha=0.1,0.5.")
        found[name] = (
            [chosen_policy(p, world, options) for p in text.split(",")]
            if name == "policy"
            else text
        )
    return found


def _deliver(comparison: Comparison, options: Options) -> None:
    recipe = ComparisonRecipe(comparison, options["source"], options["measure"])
    for _, path in options["export"]:
        export_comparison(comparison, path, recipe.source)
    for measure, path in options["plot"]:
        save_chart(comparison.chart(measure or options["measure"]), path, recipe, options)
    for _, path in options["board"]:
        from gridlab.app.figures.policies import policies_figure

        save_picture(policies_figure(comparison), path, recipe, options)
    if options["as_json"]:
        print_json(comparison_fields(recipe))
    else:
        click.echo(comparison.text(options["measure"]))
