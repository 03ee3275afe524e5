"""`gridlab compare`: several methods or settings, over many seeds."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from gridlab.app.cli.destinations import destination_option, keep_input
from gridlab.app.cli.method_options import (
    chosen_method,
    chosen_policy,
    chosen_values,
    setting_options,
    settings_of,
)
from gridlab.app.cli.options import Options, count_option, time_limit_option
from gridlab.app.cli.output import json_option, print_json
from gridlab.app.cli.pictures import look_options, prepare_drawing, save_picture
from gridlab.app.cli.progress import progress
from gridlab.app.cli.world_options import chosen_world, read_problem, world_options, world_words
from gridlab.app.figures.choices import CHART_FORMATS, FIGURE_FORMATS, check_drawable
from gridlab.core.experiment.agents import load_agents
from gridlab.core.experiment.charts import checked_axis
from gridlab.core.experiment.compare import run_design
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import EPISODES, METHODS, SEEDS, Design, design
from gridlab.core.experiment.files import (
    COMPARISON_FORMATS,
    ComparisonRecipe,
    comparison_fields,
    save_numbers,
)
from gridlab.core.experiment.measures import MEASURES
from gridlab.core.experiment.variants import MethodChoice, parse_settings
from gridlab.core.mdp.problem import Problem
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located


@click.command(short_help="Compare learners or settings over many seeds.")
@click.option(
    "--method", multiple=True, metavar="NAMES", help=f"{', '.join(LEARNERS)}. Repeatable."
)
@click.option(
    "--agent",
    multiple=True,
    metavar="FILE|FOLDER",
    help="Add your own agent, or each in a folder. Repeatable.",
)
@time_limit_option
@count_option("--seeds", 1, f"Runs of each, from --seed on. [default: {SEEDS}]")
@count_option("--episodes", 1, f"In each run. [default: {EPISODES}]")
@count_option("--steps", 1, "In place of --episodes. Plots are then against steps.")
@count_option("--change-at", 1, "Change the world after this step.", "STEP")
@click.option("--change-to", metavar="WORLD", help="What it changes to.")
@click.option(
    "--measure",
    type=click.Choice(list(MEASURES)),
    default="return",
    help="For the table, and for a plot that names no kind. [default: return]",
)
@click.option("--against", metavar="SETTING", help="Put this swept setting on the x axis of plots.")
@count_option("--early", 1, "With --against, also plot the first N episodes alone.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask cluster.")
@json_option
@destination_option("export", (), COMPARISON_FORMATS, "the table, or every run,")
@destination_option("plot", MEASURES, CHART_FORMATS, "a plot or its data")
@destination_option("board", (), FIGURE_FORMATS, "the final policies")
@look_options
@world_options
@click.argument("words", metavar="[METHOD]... [SETTING=VALUES]...", nargs=-1)
@setting_options(LEARNERS.values())
def compare(**options: Any) -> None:
    """Run learners on WORLD with many seeds, and compare their returns and their policies.

    A setting goes to every method that has it, and one with several values, such as alpha=0.1,0.5,
    is swept. METHOD:SETTING=VALUES is for one method alone. Ctrl-C keeps the finished runs.

    \b
    Examples:
      gridlab compare cliff q-learning sarsa alpha=0.5 epsilon=0.1 --seeds 50 --plot cliff.png
      gridlab compare dyna-maze dyna-q planning_steps=0,5,50 --episodes 50 --measure length
      gridlab compare windy sarsa sarsa:lam=0.9:traces=replacing --board policies.pdf
      gridlab compare random-walk passive-td policy=random alpha=0.05,0.1,0.2 --plot rms=rms.png
      gridlab compare cliff alpha=0.2,0.4,0.6,0.8 epsilon=0.1 --against alpha --plot alpha.png
      gridlab compare before.toml dyna-q --steps 3000 --change-at 1000 --change-to after.toml
      gridlab compare cliff --agent submissions --time-limit 10 --export marks.csv
    """
    plan = _design(options)
    if options["against"]:
        with located("--against"):
            checked_axis(plan, options["against"])
    elif options["early"]:
        raise GridlabError("--early is for a plot against a setting. Add --against SETTING.")
    prepare_drawing(options)
    finished = watch(plan, partial(_deliver, options), options["scheduler"])
    if not finished.trials:
        raise GridlabError(finished.first_failure)


def watch(
    plan: Design, deliver: Callable[[Comparison], None], scheduler: str | None = None
) -> Comparison:
    """Carry out `plan`, and `deliver` what has finished even after Ctrl-C or an error."""
    latest: Comparison | None = None
    try:
        with progress("Solving") as state:

            def report(comparison: Comparison) -> None:
                nonlocal latest
                latest = comparison
                state.text = f"Comparing: {latest.finished:,} of {plan.runs:,} runs"

            latest = run_design(plan, None, scheduler, report)
    except (KeyboardInterrupt, GridlabError):
        if latest and latest.finished:
            deliver(latest)
        raise
    deliver(latest)
    return latest


def _design(options: Options) -> Design:
    world = chosen_world(options)
    if options["board"]:
        with located("--board"):
            check_drawable(world)
    seeds, change = options["seeds"] or SEEDS, _change(options)
    with progress("Loading the agents") as state:

        def report(done: int, total: int) -> None:
            state.text = f"Loading the agents: {done:,} of {total:,}"

        agents = load_agents(options["agent"], options["time_limit"], report)
    methods = {**LEARNERS, **{agent.name: agent for agent in agents}}
    shared = [f"{n}={options[n]}" for n in settings_of(LEARNERS.values()) if options[n] is not None]
    chosen_methods: list[MethodChoice] = []
    for word in (*options["method"], *options["words"]):
        names, *own = re.split(r":(?=[\w-]+=)", word)
        if "=" in names and names not in methods:
            shared += [names, *own]
            continue
        for name in [names] if names in methods else filter(None, map(str.strip, names.split(","))):
            method = chosen_method("compare", name, methods)
            chosen_methods.append((method, _settings(own, world, options)))
            agents = [agent for agent in agents if agent.name != name]
    chosen, settings = [*chosen_methods, *agents] or METHODS, _settings(shared, world, options)
    return design(world, chosen, seeds, options["episodes"], settings, options["steps"], change)


def _change(options: Options) -> tuple[int, Problem] | None:
    """The options that change the first world change the second too."""
    step, source = options["change_at"], options["change_to"]
    if step is None and source is None:
        return None
    if step is None or source is None:
        raise GridlabError("A change of world needs both --change-at STEP and --change-to WORLD.")
    keep_input(source, options)
    with located("--change-to"):
        return step, read_problem({**options, "source": source})


def _settings(assignments: list[str], world: Problem, options: Options) -> dict[str, Any]:
    found: dict[str, Any] = parse_settings(assignments)
    if "policy" in found:
        found["policy"] = [chosen_policy(p, world, options) for p in found["policy"].split(",")]
    if re.search(r"\.[a-z]{3}", found.get("initial", ""), re.I):  # a file among them
        found["initial"] = [chosen_values(v, world, options) for v in found["initial"].split(",")]
    return found


def _deliver(options: Options, comparison: Comparison) -> None:
    view = options["measure"], options["against"], options["early"]
    sources = options["change_to"], options["agent"], world_words(options)
    recipe = ComparisonRecipe(comparison, options["source"], *view, *sources)
    for _, path in options["export"]:
        save_numbers(recipe, path)
    for measure, path in options["plot"]:
        chart = comparison.chart(measure or recipe.measure, recipe.against, recipe.early)
        save_picture(chart, path, recipe, options)
    for _, path in options["board"]:
        from gridlab.app.figures.policies import policies_figure

        save_picture(policies_figure(comparison), path, recipe, options)
    if options["as_json"]:
        print_json(comparison_fields(recipe))
    else:
        click.echo(comparison.text(recipe.measure))
