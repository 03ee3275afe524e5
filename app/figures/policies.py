"""The final policies of a comparison, side by side beside the exact one."""

import numpy as np

from gridlab.app.board.scene import Scene
from gridlab.app.figures.choices import check_drawable
from gridlab.app.figures.figure import Figure, Panel, boards_figure
from gridlab.app.figures.worksheet import route_of
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.support.numbers import show_number

MOST_PANELS = 15
"""Beside the exact one. With more, none could be read."""


def policies_figure(comparison: Comparison) -> Figure:
    """Each variant is shown by its run of median score. Of many, those that score best are."""
    best = comparison.best
    world = best.world
    check_drawable(world)
    note = f"start utility {show_number(best.start_utility)}"
    panels = [Panel(Scene(world, best.snapshot(), route=route_of(world, best)), "Exact", note)]
    panels *= not any(variant.world for variant in comparison.design.variants)  # or of which?
    shown = [(n, summary) for n, summary in enumerate(comparison.summaries) if not summary.failure]
    if len(shown) > MOST_PANELS:
        shown.sort(key=lambda entry: -np.nan_to_num(entry[1].final("score").mean))
    for colour, summary in shown[:MOST_PANELS]:
        world = comparison.solutions[comparison.design.last_world(summary.variant)].world
        panel = Panel(Scene(world), summary.label, "no run yet", colour)
        if (trial := summary.typical) and trial.final:
            result, score = trial.final.result(world), trial.last("score")
            panel = panel._replace(
                scene=Scene(world, result.snapshot(), route=route_of(world, result)),
                note=f"seed {trial.seed}, score {score:.2f}",
            )
        panels.append(panel)
    return boards_figure("Final policies", panels or [Panel(Scene(world))])
