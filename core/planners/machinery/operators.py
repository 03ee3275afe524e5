"""What a textbook planner is written in: sweep, evaluate and improve, and the steps it yields."""

from collections.abc import Callable, Generator
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from gridlab.core.mdp.backup import action_value, best_value, node_values, update_chance_nodes
from gridlab.core.mdp.policy import Policy, PolicyTable, arrows_of
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import EXITS, Mdp, action_count, roles
from gridlab.core.planners.machinery.fine import solve_finely
from gridlab.core.planners.machinery.plain_sweep import PlainCells, plain_cells, plain_sweep
from gridlab.core.planners.machinery.sweeping import Order, order_of
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.kernels import kernel
from gridlab.core.support.settings import Settings
from gridlab.core.support.work import Work

STAND_IN = 1e300
"""Replaces an infinite utility, so that arithmetic on it gives no nan."""
UNBOUNDED = 1e200
"""Values beyond this come from a stand-in."""
_FINEST = 1e-10
"""The least error that an evaluation is asked to prove."""
_NO_ARROWS = np.zeros(0, np.uint8)
_NO_POLICY = PolicyTable(np.zeros(0, np.int32), np.zeros((0, 0)))


class Swept(NamedTuple):
    u: Floats
    delta: float
    activity: str = ""


class Evaluated(NamedTuple):
    u: Floats


class Improved(NamedTuple):
    policy: Policy
    changed: Mask
    gap: float
    """The largest difference between a utility and the value of the best or a kept action."""


Steps: TypeAlias = Generator[Swept | Evaluated | Improved | str, None, None]
"""Text is a slice of work on the next step."""
SweepKernel: TypeAlias = Callable[[Mdp, Order, PolicyTable, Floats, Floats], float]


class Operators:
    """`u` has a utility for every node. The states that are `shut_off` stay at −`STAND_IN`."""

    def __init__(self, problem: Problem, settings: Settings, shut_off: Mask | None = None) -> None:
        self.problem, self.mdp, self.settings = problem, problem.mdp, settings
        self.shut_off = np.zeros(self.mdp.n_states, bool) if shut_off is None else shut_off
        self._states = np.flatnonzero((roles(self.mdp) <= EXITS) & ~self.shut_off)
        self._in_place = settings.get("update") == "in-place"
        self._spare: Floats | None = None
        self._tabled: tuple[Policy | None, PolicyTable] = None, _NO_POLICY
        self._tie = 1e-14  # rounding, until an evaluation brings an error of its own

    def node_values(self, utilities: Floats) -> Floats:
        return node_values(self.mdp, np.where(self.shut_off, -STAND_IN, utilities))

    def sweep(
        self, kernel: SweepKernel, u: Floats, policy: Policy | None = None, standard: bool = False
    ) -> tuple[Floats, float]:
        """Update every state. Returns the new utilities and the largest change; `u` is used up.

        An accelerator may stand in for a `standard` kernel: Bellman's update, or a policy's.
        """
        u_new = u if self._in_place else u.copy() if self._spare is None else self._spare
        if standard and self._plain and (policy is None or policy.chances is None):
            delta = plain_sweep(self._plain, policy.arrows if policy else _NO_ARROWS, u, u_new)
        else:
            delta = kernel(self.mdp, self._order, self._table(policy), u, u_new)
        update_chance_nodes(self.mdp, u_new)
        self._spare = u
        return u_new, delta

    def evaluate(self, policy: Policy) -> Work[Floats]:
        """Solve U(s) = Σₐ π(a|s) Q(s, a) for all states at once."""
        tolerance = self.settings["tolerance"]
        # A gain passed over as a tie is missed again at every step of the robot's future.
        slack = tolerance * (1 - self.mdp.gamma or 1e-3) / 4
        wanted = min(max(slack / 4, _FINEST), tolerance)
        evaluation = yield from solve_finely(self.problem, policy, wanted, tolerance)
        self._tie = max(slack, 2 * (evaluation.verdict.error or 0.0))
        return self.node_values(evaluation.by_state.utilities)

    def improve(self, u: Floats, policy: Policy) -> Improved:
        """π(s) ← argmaxₐ Q(s, a), wherever that is better by more than a tie."""
        if not np.isfinite(u).all():
            u = np.nan_to_num(u, nan=-STAND_IN, posinf=STAND_IN, neginf=-STAND_IN)
        better = np.full(self.mdp.n_states, -1)
        gap = _find_better(self.mdp, self._states, self._table(policy), u, self._tie, better)
        arrows = np.where(better < 0, policy.arrows, arrows_of(better, self.mdp.n_actions))
        return Improved(Policy(arrows), better >= 0, gap)

    def _table(self, policy: Policy | None) -> PolicyTable:
        if policy is not None and policy is not self._tabled[0]:
            self._tabled = policy, policy.table(self.mdp.n_actions)
        return self._tabled[1]

    @cached_property
    def _order(self) -> Order:
        return order_of(self.mdp, self._states, self._in_place)

    @cached_property
    def _plain(self) -> PlainCells | None:
        return None if self._in_place else plain_cells(self.mdp, self.shut_off)


@kernel
def _find_better(
    mdp: Mdp, states: Ints, policy: PolicyTable, u: Floats, tie: float, better: Ints
) -> float:
    """Keeping the old action on a tie is what stops a policy from flipping for ever."""
    gap = 0.0
    for s in states:
        best = kept = best_value(mdp, u, s)
        for a in range(action_count(mdp, s)):
            if policy.chances[policy.row[s], a] > 0:
                kept = min(kept, action_value(mdp, u, s, a))
        margin = tie * max(1.0, abs(best))
        if kept < best - margin and best > -UNBOUNDED and kept < UNBOUNDED:
            for a in range(action_count(mdp, s)):
                better[s], kept = a, action_value(mdp, u, s, a)
                if kept >= best - margin / 2:
                    break
        gap = max(gap, abs(best - u[s]), abs(kept - u[s]))
    return gap
