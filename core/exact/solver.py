"""Chooses the route from a task to its answer.

Sweeps come first, and nearly always suffice. At discount 1, graph searches step in to take out the
states that are ±∞. Policy iteration with exact evaluation takes whatever sweeps could not prove.
"""

from functools import partial

import numpy as np

from gridlab.core.exact.general.answer import answer_from, arrows_from
from gridlab.core.exact.general.blocks import BlockSweeps
from gridlab.core.exact.general.far_goals import head_for_far_goals
from gridlab.core.exact.general.finite import solve_finite
from gridlab.core.exact.general.gains import Fates, all_finite, find_fates, find_traps
from gridlab.core.exact.general.iteration import TIED
from gridlab.core.exact.general.moves import MdpGraph, map_moves
from gridlab.core.exact.general.policy_sweeps import PolicySweeps, mixes_quickly
from gridlab.core.exact.grid.repair import repair
from gridlab.core.exact.grid.situation_sweeps import SituationSweeps, has_runs
from gridlab.core.exact.grid.sweeps import tile_sweeps
from gridlab.core.exact.sweeps.base import STEP, Sweeps
from gridlab.core.exact.sweeps.converge import converge, patience
from gridlab.core.exact.sweeps.horizon import Horizon
from gridlab.core.exact.sweeps.rules import LOST, SweepRules, rules_for, usual_reward
from gridlab.core.exact.task import ExactAnswer, Task
from gridlab.core.support.arrays import Floats, Mask
from gridlab.core.support.work import Work

_FEW = 1500
"""So few states are quickly swept in plain Python. An accelerator would wait for the compiler."""
_REPAIR = 300
"""Sweeps of everything after which an edit is not worth following any further."""
_GUESS = 600
"""Sweeps of everything that are spent on what may lead nowhere: as long as the searches take."""


def sweeps_for(task: Task, rules: SweepRules) -> Sweeps:
    if task.mdp.n_states <= _FEW:
        return BlockSweeps(task, rules)
    if has_runs(task):
        return SituationSweeps(task, rules)
    if mixes_quickly(task.mdp):
        return PolicySweeps(task, rules)
    return tile_sweeps(task, rules) or BlockSweeps(task, rules)


class Solver:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.sweeps: Sweeps | None = None
        """The utilities so far."""
        self.reusable = False
        """Whether `sweeps` could be repaired for another task."""
        self._usual = usual_reward(task.mdp)
        self._horizon = Horizon(1 - task.mdp.gamma)

    def solve(self, earlier: Sweeps | None = None) -> Work[ExactAnswer]:
        """`earlier`, the sweeps of a similar task, is used up."""
        answer = None
        if earlier and repair(earlier, self.task):
            self.sweeps, self.reusable = earlier, True
            answer = yield from self._converge(earlier, _REPAIR, guessing=True)
        del earlier
        if answer:
            return answer
        if self.task.mdp.gamma < 1:
            return (yield from self._sweep()) or (yield from self._eliminate())
        return (yield from self._solve_undiscounted())

    def _solve_undiscounted(self) -> Work[ExactAnswer]:
        """Sweeps prove their own answers, so the cheaper guesses at the limits are tried first."""
        if self._usual < 0 and (answer := (yield from self._sweep(guessing=True))):
            return answer
        if self.task.policy is not None or not self._horizon.cost:
            self.sweeps = None  # they are of no more use, and the graph needs the memory
        model = yield from map_moves(self.task.posed)
        if self.sweeps:
            lost, trap = yield from find_traps(model)
            if lost is not None and (answer := (yield from self._go_on(self.sweeps, lost, trap))):
                return answer
        self.sweeps = None
        fates = yield from find_fates(model, partial(sweeps_for, self.task))
        answer = yield from self._sweep_finite(model, fates)
        return answer or (yield from self._eliminate(model, fates))

    def _lay_out(self, lost: Mask | None) -> Work[Sweeps]:
        self.sweeps, self.reusable = None, False
        sweeps = sweeps_for(self.task, rules_for(self.task.mdp, self._usual))
        yield from sweeps.lay_out()
        if lost is not None:
            sweeps.fix(lost, LOST)
        self.sweeps, self._horizon = sweeps, sweeps.horizon()
        return sweeps

    def _sweep(self, lost: Mask | None = None, guessing: bool = False) -> Work[ExactAnswer | None]:
        """The `lost` nodes are left out."""
        sweeps = yield from self._lay_out(lost)
        self.reusable = lost is None or not lost.any()
        most = patience(sweeps)
        if guessing and sweeps.most[STEP] > 0:
            most = min(most, _GUESS)
        answer = yield from self._converge(sweeps, most, guessing)
        # Where the graph has shown a state to be finite, the floor was not deep enough.
        if answer is None or (lost is not None and answer.troubles):
            self.reusable = False
            return None
        return answer

    def _go_on(self, sweeps: Sweeps, lost: Mask, trap: int | None) -> Work[ExactAnswer | None]:
        """Sweep on without the `lost` nodes, which are worth −∞ because they risk a `trap`."""
        sweeps.trap = trap
        sweeps.fix(lost, LOST)
        sweeps.wake_all()
        answer = yield from converge(sweeps, _GUESS, guessing=False)
        self.reusable = answer is not None and answer.troubles.get("loses") == trap
        return answer if self.reusable else None

    def _converge(self, sweeps: Sweeps, most: float, guessing: bool) -> Work[ExactAnswer | None]:
        answer = yield from converge(sweeps, most, guessing)
        if answer and sweeps.level:
            u, rules = sweeps.by_node(), sweeps.rules
            return (yield from self._with_far_goals(answer, u, rules, sweeps.threshold))
        return answer

    def _with_far_goals(
        self, answer: ExactAnswer, u: Floats, rules: SweepRules, threshold: float
    ) -> Work[ExactAnswer]:
        mdp = self.task.mdp
        if self.task.policy is not None or not 0 < mdp.gamma < 1:
            return answer
        choice = yield from head_for_far_goals(mdp, u, rules, threshold, self.task.tolerance)
        return answer if choice is None else answer.choosing(choice, mdp.n_actions)

    def _sweep_finite(self, model: MdpGraph, fates: Fates) -> Work[ExactAnswer | None]:
        lost = fates.limit != 0
        if fates.free:
            yield from self._guess_policy(lost, fates.free.inside)
            return None
        answer = yield from self._sweep(lost)
        if answer is None or self.sweeps is None or not lost.any():
            return answer
        u, arrows, self.sweeps = self.sweeps.by_node(), answer.read(None).arrows, None
        return answer_from(self.task, fates, u, arrows, answer.error)

    def _guess_policy(self, lost: Mask, free: Mask) -> Work[None]:
        """Sweeps prove nothing beside loops that pay nothing, but give policy iteration a start."""
        if self.task.policy is None and self._usual < 0:
            sweeps = yield from self._lay_out(lost)
            sweeps.fix(free, 0.0)
            yield from sweeps.settle(
                -1e-13 * self._usual, min(_GUESS, patience(sweeps)) * sweeps.count
            )

    def _eliminate(
        self, model: MdpGraph | None = None, fates: Fates | None = None
    ) -> Work[ExactAnswer]:
        task = self.task
        hint = self.sweeps.read(None).policy if self.sweeps and task.policy is None else None
        model = model or (yield from map_moves(task.posed))
        fates = fates or all_finite(model)
        u, best, error = yield from solve_finite(model, fates, self._horizon, task.tolerance, hint)
        answer = answer_from(task, fates, u, arrows_from(model, best), error)
        unresolved = TIED * float(np.fmax.reduce(np.abs(u), initial=0.0))
        rules = SweepRules(task.mdp.gamma, 0.0)
        return (yield from self._with_far_goals(answer, u, rules, unresolved))
