"""The final policies of a comparison, side by side beside the exact one."""

from gridlab.app.board.scene import Scene
from gridlab.app.figures.figure import Figure, Panel, boards_figure
from gridlab.app.figures.routes import route_of
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.mdp.policy import first_actions
from gridlab.core.support.numbers import show_number


def policies_figure(comparison: Comparison) -> Figure:
    """Each variant is shown by its run of median loss."""
    world, best = comparison.design.world, comparison.best
    note = f"start utility {show_number(best.start_utility)}"
    panels = [Panel(Scene(world, best.snapshot(), route=route_of(world, best)), "Exact", note)]
    for colour, summary in enumerate(comparison.summaries):
        panel = Panel(Scene(world), summary.label, "no run yet", colour)
        if (trial := summary.typical) and trial.final and trial.final.arrows is not None:
            route = None
            # A trial keeps only the board as an episode begins.
            if world.layout.situations.count == 1:
                route = route_of(world, first_actions(trial.final.arrows))
            panel = panel._replace(
                scene=Scene(world, trial.final, route=route),
                note=f"seed {trial.seed}, loss {show_number(trial.losses[-1]).lstrip('+')}",
            )
        panels.append(panel)
    return boards_figure("Final policies", panels)
