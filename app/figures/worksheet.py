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
from gridlab.core.formats.display.colour_scale import scale_for
from gridlab.core.mdp.results import Result
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.series.replay import planner_at, step_name

STRIP_PAGE = (1100, 480)
"""The shape that a strip's boards are arranged for: one row, unless they are wide or many."""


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
    panels = [
        Panel(replace(scene, snapshot=run.snapshot(), route=None), _sweep_name(run, wanted))
        for wanted, run in planner_at(result, strip, check)
    ]
    span = None
    if scene.overlay in ("utilities", "q"):
        shots = [panel.scene.snapshot for panel in panels if panel.scene.snapshot]
        values = [s.q if scene.overlay == "q" and s.q is not None else s.utilities for s in shots]
        span = scale_for(np.concatenate([each.ravel() for each in values]))
    panels = [p._replace(scene=_showing(replace(p.scene, span=span), show)) for p in panels]
    return with_caption(boards_figure(scene.world.name, panels, STRIP_PAGE, longest), caption)


def _showing(scene: Scene, show: str) -> Scene:
    """Colours and the route would give the hidden answers away."""
    if show == "all":
        return scene
    if show == "empty":
        return Scene(scene.world)
    overlay = "utilities" if show == "arrows" or scene.overlay == "world" else scene.overlay
    plain = replace(scene, overlay=overlay, show_colours=False, route=None, mark_mistakes=False)
    return replace(plain, show_arrows=show == "arrows", show_numbers=show == "numbers")


def _sweep_name(run: PlannerRun, wanted: float) -> str:
    name = f"{step_name(run.method).capitalize()} {run.sweeps:,}"
    return f"{name}: {run.verdict.status}" if run.verdict and wanted > run.sweeps else name
