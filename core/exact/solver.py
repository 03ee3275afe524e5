"""Chooses the route from a task to its answer.

Sweeps come first, and nearly always suffice. At discount 1, graph searches step in to take out the
cells that are ±∞. Policy iteration with exact evaluation takes whatever sweeps could not prove.
"""

import numpy as np

from gridlab.core.exact.certificate import Horizon
from gridlab.core.exact.converge import converge, patience, sweeper_for, usual_reward
from gridlab.core.exact.equations import Finite, solve_equations
from gridlab.core.exact.gains import Fates, all_finite, find_fates, find_traps
from gridlab.core.exact.model import Model, build_model
from gridlab.core.exact.repair import repair
from gridlab.core.exact.sweeper import Sweeper
from gridlab.core.exact.work import Answer, Tables, Task, Trouble, Work
from gridlab.core.support.arrays import Mask, parts
from gridlab.core.world.cell import CLIFF, START, TERMINAL
from gridlab.core.world.legacy_backup import q_of, state_values, utilities_of
from gridlab.core.world.legacy_mdp import terrain_of
from gridlab.core.world.legacy_policy import first_actions

_REPAIR = 300
"""Sweeps of the world after which an edit is not worth following any further."""
_GUESS = 600
"""Sweeps of the world that are spent on what may lead nowhere."""
_TRAPS = 1024
"""Beyond so many cells, wind or a fall to any cell probably strands the robot somewhere."""


class Solver:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.sweeper: Sweeper | None = None
        """The utilities so far."""
        self.reusable = False
        """Whether `sweeper` can be repaired for another world."""
        self._terrain = terrain_of(task.world)
        self._usual = usual_reward(self._terrain)
        self._horizon = Horizon(1 - task.world.discount)

    def solve(self, earlier: Sweeper | None = None) -> Work[Answer]:
        """`earlier`, the sweeper of a similar task, is used up."""
        world, answer = self.task.world, None
        if earlier and repair(earlier, world, self._terrain):
            self.sweeper, self.reusable = earlier, True
            answer = yield from converge(earlier, self.task.tolerance, _REPAIR)
        del earlier
        if answer:
            return answer
        if world.discount < 1:
            return (yield from self._sweep()) or (yield from self._eliminate())
        return (yield from self._solve_undiscounted())

    def _solve_undiscounted(self) -> Work[Answer]:
        """Sweeps prove their own answers, so the cheaper guesses at the limits are tried first."""
        kind, wind = self._terrain.kind, self._terrain.wind
        may_gain = (self._terrain.reward[kind < TERMINAL] > 0).any()
        sweeps = _GUESS if may_gain else None
        if self._usual < 0 and (TERMINAL in kind or not may_gain):
            strands = wind.any() or (CLIFF in kind and START not in kind)
            risky = strands and self.task.world.tiles.size > _TRAPS
            if not risky and (answer := (yield from self._sweep(sweeps))):
                return answer
            if (risky or self._horizon.cost) and self.task.policy is None:
                self.sweeper = None
                lost, trap = yield from find_traps((yield from build_model(self.task)))
                untried = lost is not None and (risky or trap is not None)
                if untried and (answer := (yield from self._sweep(sweeps, lost, trap))):
                    return answer
        self.sweeper = None
        model = yield from build_model(self.task)
        fates = yield from find_fates(model)
        answer = yield from self._sweep_finite(model, fates)
        return answer or (yield from self._eliminate(model, fates))

    def _lay_out(self, lost: Mask | None) -> Work[Sweeper]:
        self.sweeper, self.reusable = None, False
        sweeper = sweeper_for(self.task, self._terrain, self._usual)
        yield from sweeper.lay_out(lost)
        self.sweeper, self._horizon = sweeper, sweeper.horizon()
        return sweeper

    def _sweep(
        self, sweeps: float | None = None, lost: Mask | None = None, trap: int | None = None
    ) -> Work[Answer | None]:
        """The `lost` cells are left out. If they are all worth −∞, `trap` is a cause."""
        sweeper = yield from self._lay_out(lost)
        sweeper.trap, self.reusable = trap, lost is None or trap is not None or not lost.any()
        answer = yield from converge(sweeper, self.task.tolerance, sweeps or patience(self.task))
        # Where the graph has shown a cell to be finite, the floor was not deep enough.
        if answer is None or (lost is not None and answer.troubles.get("loses") != trap):
            self.reusable = False
            return None
        return answer

    def _sweep_finite(self, model: Model, fates: Fates) -> Work[Answer | None]:
        lost = fates.limit[: model.cells] != 0
        if lost[model.mdp.kind < TERMINAL].all():
            exits = Finite(np.append(model.mdp.pays[:, 0], [0.0, 0.0]), fates.choice, 0.0)
            return (yield from _answer_of(model, fates, exits))
        if fates.free:
            yield from self._guess_policy(lost, fates.free.inside[: model.cells])
            return None
        answer = yield from self._sweep(lost=lost)
        if answer is None or not lost.any():
            return answer
        tables, error, self.sweeper = answer.tables.read(), answer.error, None
        del answer
        # Sweeps took them all for −∞. A finite cell can lead to another limit only by a gamble.
        tables.utilities[lost] = fates.limit[: model.cells][lost]
        u = state_values(model.mdp, tables.utilities)
        u[model.cells] = fates.limit[model.cells] or u[model.cells]
        for part in parts(model.cells):
            cells = np.flatnonzero(lost[part] | (fates.gain is not None)) + part.start
            tables.q[cells] = q_of(model.mdp, u, cells)
            yield "filling in the tables"
        return _with_limits(model, fates, tables, error)

    def _guess_policy(self, lost: Mask, free: Mask) -> Work[None]:
        """Sweeps prove nothing beside loops that pay nothing, but give policy iteration a start."""
        if self.task.policy is None and self._usual < 0:
            sweeper = yield from self._lay_out(lost)
            sweeper.tiles.u[sweeper.slots(np.flatnonzero(free))] = 0.0
            yield from sweeper.settle(-1e-13 * self._usual, _GUESS * sweeper.count)

    def _eliminate(self, model: Model | None = None, fates: Fates | None = None) -> Work[Answer]:
        hint = self.sweeper.read().policy if self.sweeper and self.task.policy is None else None
        model = model or (yield from build_model(self.task))
        fates = fates or all_finite(model)
        finite = yield from solve_equations(model, fates, self._horizon, hint)
        return (yield from _answer_of(model, fates, finite))


def _answer_of(model: Model, fates: Fates, finite: Finite) -> Work[Answer]:
    n, mdp, task = model.cells, model.mdp, model.task
    limit = fates.limit[: n + 2]
    u = finite.u[: n + 2]
    np.copyto(u, limit, where=limit != 0)
    arrows = (finite.arrows[:n] if task.policy is None else task.policy) * (mdp.kind < TERMINAL)
    tables = Tables(np.empty(n), np.empty((n, 4)), arrows, first_actions(arrows))
    for part in parts(n):
        cells = np.arange(part.start, part.stop)
        tables.utilities[part], tables.q[part] = utilities_of(mdp, u, cells), q_of(mdp, u, cells)
        yield "filling in the tables"
    answer = _with_limits(model, fates, tables, finite.error)
    imprecise = np.isnan(u[:n]) & (limit[:n] == 0)
    if imprecise.any():
        answer.troubles["imprecise"] = int(imprecise.argmax())
    return answer


def _with_limits(model: Model, fates: Fates, tables: Tables, error: float) -> Answer:
    """Add the moves of the cells that are not finite, what their gambles are worth, and why."""
    n, mdp = model.cells, model.mdp
    struck = fates.limit[:n] != 0
    if model.task.policy is None:
        np.copyto(tables.arrows, 1 << fates.choice[:n], where=struck)
        np.copyto(tables.policy, fates.choice[:n], where=struck)
    if fates.gain is not None:
        gambles = np.flatnonzero(np.isnan(tables.q).any(axis=1) & (mdp.kind < TERMINAL))
        gain = q_of(mdp._replace(pays=np.zeros_like(mdp.pays)), fates.gain[: n + 2], gambles)
        sure = np.abs(gain) > 1e-6 * np.abs(fates.gain).max()
        q = tables.q[gambles]
        tables.q[gambles] = np.where(np.isnan(q) & sure, np.copysign(np.inf, gain), q)
    return Answer(tables, error, _troubles(model, fates))


def _troubles(model: Model, fates: Fates) -> dict[Trouble, int]:
    n, limit = model.cells, fates.limit
    troubles: dict[Trouble, int] = {}
    for trouble, struck in (
        ("cancels", np.isnan(limit)),
        ("gains", limit > 0),
        ("loses", limit < 0),
    ):
        if struck[:n].any():
            roots = struck[:n] & fates.roots[:n]
            troubles[trouble] = int((roots if roots.any() else struck[:n]).argmax())  # type: ignore[index]
    return troubles
