"""A board for a worksheet: with some answers left out, a caption, or several sweeps in a strip."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gridlab.app.board.scene import Scene
from gridlab.app.figures.choices import LEGIBLE_SIDE, check_answers
from gridlab.app.figures.figure import (
    CELL_UNITS,
    Figure,
    Panel,
    board_figure,
    boards_figure,
    with_caption,
)
from gridlab.app.support.jobs import Check
from gridlab.core.analysis.occupancy import Route, route
from gridlab.core.formats.display.colour_scale import scale_for
from gridlab.core.formats.display.description import describe_world
from gridlab.core.formats.exports.recipe import is_plain
from gridlab.core.formats.notation import one_line
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.registry import METHODS
from gridlab.core.series.replay import planner_at, step_name, sweeping_settings, took_sweeps
from gridlab.core.support.numbers import counted
from gridlab.core.support.work import complete
from gridlab.core.world.world import World

STRIP_PAGE = (1100, 480)
"""The shape that a strip's boards are arranged for: one row, unless they are wide or many."""
_MOST_STATES = 300_000
"""Beyond this, finding the route could take longer than all the rest of a picture."""


def worksheet_figure(
    scene: Scene,
    result: Result | None = None,
    show: str = "all",
    caption: str = "",
    strip: Sequence[float] = (),
    check: Check = lambda: None,
) -> Figure:
    """`show` is one of `ANSWERS`. A `strip` of sweeps runs the planner of `result` again."""
    check_answers(show, scene.world.shape)
    # With no colours, a board must be large enough for its arrows and numbers.
    longest = 1000 if show in ("all", "empty") else LEGIBLE_SIDE * CELL_UNITS
    if not strip:
        return with_caption(board_figure(_showing(scene, show), longest=longest), caption)
    panels = strip_panels(scene, result, strip, check)
    panels = [panel._replace(scene=_showing(panel.scene, show)) for panel in panels]
    return with_caption(boards_figure(scene.world.name, panels, STRIP_PAGE, longest), caption)


def strip_panels(
    scene: Scene, result: Result | None, strip: Sequence[float], check: Check
) -> list[Panel]:
    """The board after each of these sweeps, all on one colour scale."""
    shots, span = [], None
    for wanted, run in planner_at(result, strip, check):
        ending = f": {run.verdict.status}" if run.verdict and wanted > run.sweeps else ""
        shots.append(
            (run.snapshot(), f"{step_name(run.method).capitalize()} {run.sweeps:,}{ending}")
        )
    if scene.overlay in ("utilities", "q"):
        values = [
            s.q if scene.overlay == "q" and s.q is not None else s.utilities for s, _ in shots
        ]
        span = scale_for(np.concatenate([each.ravel() for each in values]))
    return [Panel(replace(scene, snapshot=s, route=None, span=span), name) for s, name in shots]


def _showing(scene: Scene, show: str) -> Scene:
    """Colours and the route would give the hidden answers away."""
    if show == "all":
        return scene
    if show == "empty":
        return Scene(scene.world)
    overlay = "utilities" if show == "arrows" or scene.overlay == "world" else scene.overlay
    plain = replace(scene, overlay=overlay, show_colours=False, route=None, mark_mistakes=False)
    return replace(plain, show_arrows=show == "arrows", show_numbers=show == "numbers")


def result_caption(result: Result, strip: bool = False) -> str:
    """A line for the method and its progress, one for the world, and one for the settings.

    A `strip` shows its own progress.
    """
    method = METHODS.get(result.method)
    heading = method.title if method else one_line(result.method)
    if not strip and isinstance(result, Learned):
        heading += f", after {counted(result.steps, 'step')}"
    elif not strip and isinstance(result, Solution) and took_sweeps(result.method, result.settings):
        heading += f", after {counted(result.sweeps, step_name(result.method))}"
    settings, words = sweeping_settings(result) if strip else result.settings, []
    for setting in method.settings if method else ():
        value = settings.get(setting.name, setting.default)
        if not is_plain(value):
            words.append(f"{setting.name} given")
        elif setting.name != "sweeps" and setting.matters(settings):
            # The seed is folded away in the window, but no run can be repeated without it.
            notable = not setting.advanced or setting.name == "seed" or value != setting.default
            words += [f"{setting.name.replace('_', ' ')} {setting.show(value)}"] * notable
    return "\n".join([heading, describe_world(result.world), ", ".join(words)]).strip()


def route_of(world: World, policy: PolicyLike) -> Route | None:
    return complete(route(world, policy)) if world.mdp.n_states <= _MOST_STATES else None
