"""`gridlab learn`: run a learner, or go on with a saved one."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from gridlab.app.cli.destinations import (
    check_destinations,
    destinations,
    refusal_to_replace,
    same_file,
)
from gridlab.app.cli.given import feed_given
from gridlab.app.cli.method_options import (
    chosen_method,
    chosen_settings,
    setting_options,
    settings_of,
)
from gridlab.app.cli.options import Options, count_option, time_limit_option
from gridlab.app.cli.output import Extra, chosen_situation, deliver, output_options, recipe_of
from gridlab.app.cli.pictures import Pictures, picture_options
from gridlab.app.cli.progress import interruptible, progress
from gridlab.app.cli.quality import quality_extra
from gridlab.app.cli.world_options import CHANGES, chosen_world, names_a_workspace, world_options
from gridlab.core.api import practise
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.workspaces.files import SUFFIX, Workspace, read_workspace, write_workspace
from gridlab.core.learners.agents.agent import load_agent
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.registry import LEARNERS
from gridlab.core.series.recording import STEP_PLOTS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import check_writable, checked_suffix, located

_EPISODES_PRINTED, _EPISODES_SAVED = 100, 100_000
"""How many of the latest returns are kept, where no plot or JSON needs them all."""
_BY_HAND = "It went on from a workspace whose run may have been changed in the window."


@click.command(short_help="Learn from experience.")
@click.option("--method", metavar="NAME", help=f"{', '.join(LEARNERS)}. [default: q-learning]")
@click.option("--agent", metavar="FILE", help="Run your own Python agent in place of a method.")
@count_option("--episodes", 0, "How many to run. [default: until it has learned]")
@count_option("--steps", 0, "Stop after this many steps.")
@click.option(
    "--given",
    metavar="FILE",
    help="Learn from these rows of s, a, r, s′ or lists of cells, and show each update. "
    "Any --episodes or --steps are run after them.",
)
@click.option(
    "--save", metavar="FILE", help="Save the run as a .gridlab workspace, to go on later."
)
@output_options
@picture_options
@world_options
@setting_options(LEARNERS.values())
@click.option(
    "--set", "assignments", metavar="NAME=VALUE", multiple=True, help="A setting of your agent."
)
@time_limit_option
def learn(**options: Any) -> None:
    """Let a robot learn in WORLD, and show its estimates.

    WORLD is a built-in name, a file, or a workspace to go on with. Ctrl-C stops the run and shows
    what it has learned.

    \b
    Examples:
      gridlab learn 4x3
      gridlab learn cliff --method sarsa --alpha 0.5 --epsilon 0.1 --episodes 500
      gridlab learn 4x3 --method passive-td --policy random --steps 1e6
      gridlab learn 4x3 --plot returns.png --plot utility=utilities.svg --gif robot.gif
      gridlab learn 4x3 --given exam.csv --alpha 0.5 --q
      gridlab learn 4x3 --agent my_agent.py --set epsilon=0.05
      gridlab learn cliff --episodes 100 --save run.gridlab
      gridlab learn run.gridlab --episodes 400 --save run.gridlab
      gridlab methods sarsa    # the settings that one method has
    """
    episodes, steps = options["episodes"], options["steps"]
    for name, option in (("assignments", "--set"), ("time_limit", "--time-limit")):
        if options[name] not in (None, ()) and options["agent"] is None:
            raise GridlabError(f"{option} is for an --agent. Set a method up like --alpha 0.5.")
    _check_save(options)
    saved = _saved_run(options)
    with progress("Learning") as state:
        run = saved.resume() if saved else _new_run(options)
        chosen_situation(run.world, options)
        _forget_unused_returns(run, options)
        pictures = Pictures(options, run)
        recording = pictures.recording
        extras = [] if options["given"] is None else [feed_given(run, options, recording.sample)]
        if extras and episodes is None and steps is None:
            steps = 0
        with interruptible(pictures.sampling(state.learning)) as (on_slice, pressed):
            practise(run, episodes, steps, on_slice, recording.most)
        result, interrupted = run.result(), pressed.is_set()
    recipe = Recipe.of(result, saved.source) if saved else recipe_of(result, options)
    if saved and saved.window and saved.state:
        recipe = replace(recipe, obstacle=_BY_HAND)
    if options["save"]:
        _save_run(run, saved, options)
    # What was cut short may be written beside earlier work, but never over it.
    writes = not (interrupted and any(map(os.path.lexists, destinations(options))))
    if not writes:
        extras.append(Extra(["No export or picture was saved, as it would replace a file."], {}))
    extras.insert(0, quality_extra(result))
    deliver(result, pictures if writes else None, options, *extras, recipe=recipe)
    if interrupted:
        raise KeyboardInterrupt


def _new_run(options: Options) -> LearnerRun:
    world = chosen_world(options)
    if options["agent"] is None:
        method = chosen_method("learn", options["method"] or "q-learning", LEARNERS)
    elif options["method"]:
        raise GridlabError("Give --method or --agent, not both. To run both, use: gridlab compare")
    else:
        method = load_agent(options["agent"], options["time_limit"])
    settings = chosen_settings(method, LEARNERS.values(), options, world)
    return method.start(world, settings | dict(map(_assignment, options["assignments"])))


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise GridlabError(f"--set: Write it like epsilon=0.1, not {text!r:.40}.")
    return name.strip().replace("-", "_"), value


def _forget_unused_returns(run: LearnerRun, options: Options) -> None:
    exported = any(path.lower().endswith((".json", ".npz")) for _, path in options["export"])
    plotted = any(kind not in STEP_PLOTS for kind, _ in options["plot"])
    if not (options["as_json"] or exported or plotted):
        run.keep_latest(_EPISODES_SAVED if options["save"] else _EPISODES_PRINTED)


def _saved_run(options: Options) -> Workspace | None:
    """The workspace to go on with. One that has learned nothing can also just lend its world."""
    if not names_a_workspace(options["source"]):
        return None
    saved = read_workspace(options["source"])
    changed = any(options[name] for name in ("agent", *CHANGES, *settings_of(LEARNERS.values())))
    changed |= options["method"] not in (None, saved.method)
    if saved.state is None and (changed or saved.method not in LEARNERS):
        return None
    if changed:
        raise GridlabError(
            "A saved run goes on with its own world, method and settings. To start another, take "
            "its world out with: gridlab worlds WORKSPACE --output FILE"
        )
    check_destinations(options, saved.problem)
    return saved


def _check_save(options: Options) -> None:
    if (path := options["save"]) is None:
        return
    with located("--save"):
        checked_suffix(path, [SUFFIX])
        if options["agent"] is not None:
            raise GridlabError("What your agent learns is in its own code, and cannot be saved.")
    check_writable(path)
    if not options["force"] and _is_prepared(path) and not same_file(path, options["source"]):
        raise refusal_to_replace(path, "a workspace that was set up in the window")


def _is_prepared(path: str) -> bool:
    with suppress(GridlabError):
        return bool(read_workspace(path).window)
    return False


def _save_run(run: LearnerRun, saved: Workspace | None, options: Options) -> None:
    workspace = Workspace.of(run, saved.source if saved else options["source"])
    if saved:  # the view stays, but the plots' history would now have a gap
        arrays = {name: a for name, a in saved.arrays.items() if not name.startswith("history")}
        workspace = replace(workspace, window=saved.window, arrays=arrays)
    write_workspace(workspace, options["save"])
