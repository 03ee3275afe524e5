"""The final policies of a comparison, side by side beside the exact one."""

import numpy as np

from gridlab.app.board.scene import Scene
from gridlab.app.figures.figure import Figure, Panel, boards_figure
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.mdp.policy import first_actions
from gridlab.core.mdp.tables import CHOOSES, outcomes_of, roles
from gridlab.core.support.arrays import Ints
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import START, XY
from gridlab.core.world.world import World

ROUTED_CELLS = 64 * 64


def policies_figure(comparison: Comparison) -> Figure:
    """Each variant is shown by its run of median loss."""
    world, best = comparison.design.world, comparison.best
    note = f"start utility {show_number(best.start_utility)}"
    panels = [
        Panel(
            Scene(world, best.snapshot()), "Exact", note, None, route(world, best.by_state.policy)
        )
    ]
    for colour, summary in enumerate(comparison.summaries):
        panel = Panel(Scene(world), summary.label, "no run yet", colour)
        if (trial := summary.typical) and trial.final and trial.final.arrows is not None:
            panel = panel._replace(
                scene=Scene(world, trial.final),
                note=f"seed {trial.seed}, loss {show_number(trial.losses[-1]).lstrip('+')}",
                route=route(world, first_actions(trial.final.arrows)),
            )
        panels.append(panel)
    return boards_figure("Final policies", panels)


def route(world: World, actions: Ints) -> list[XY]:
    """The way from a world's one start, where nothing is left to chance."""
    if world.tiles.size > ROUTED_CELLS or np.count_nonzero(world.kinds == START) != 1:
        return []
    mdp, s = world.mdp, int(world.starts[0])
    cells: dict[int, XY] = {}
    while s < actions.size and s not in cells:
        cells[s], here = world.xy(s), np.array([s])
        if roles(mdp, here)[0] != CHOOSES:
            break
        successors = set(outcomes_of(mdp, here, max(actions.item(s), 0)).successor.tolist())
        if len(successors) > 1:
            return []
        s = successors.pop()
    return list(cells.values())
