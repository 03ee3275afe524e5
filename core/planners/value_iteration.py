"""Value iteration (Bellman 1957): repeat the Bellman update in every cell."""

from gridlab.core.mdp.method import Method
from gridlab.core.planners.machinery.options import INITIAL, SWEEPS, TOLERANCE, UPDATE
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.planners.machinery.sweeping import Route, sweep
from gridlab.core.planners.machinery.textbook import TextbookRun
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.legacy_backup import largest
from gridlab.core.world.legacy_mdp import Four


@helper
def bellman_update(q: Four, arrows: int) -> float:
    """U(s) ← max Q(s, a), where Q(s, a) = Σ p · (r + γ U(s′)). No policy is needed."""
    return largest(q)


@kernel
def value_sweep(route: Route, arrows: Bytes, u: Floats, u_new: Floats) -> float:
    return sweep(bellman_update, route, arrows, u, u_new)


class ValueIteration(TextbookRun):
    def step(self) -> None:
        delta = self.sweep(value_sweep)
        # The update is a contraction: the next sweep changes at most γ times as much.
        self.report("swept every cell", delta, gap=self.mdp.gamma * delta, settled=delta == 0)


VALUE_ITERATION: Method[PlannerRun] = Method(
    name="value-iteration",
    title="Value iteration",
    kind="planner",
    sentence="Sweeps the grid again and again, giving each cell the value of its best action.",
    rule="U(s) ← maxₐ Σ P(s′|s,a) [r + γ U(s′)]",
    settings=(UPDATE, SWEEPS, INITIAL, TOLERANCE),
    build=ValueIteration,
)
