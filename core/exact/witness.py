"""Settles by sweeps whether a large loop with rewards of both signs gains or loses.

Take any numbers u. A policy's long-run reward is also the long-run mean of its r + u(s′) − u(s).
So a loop gains if some move makes that positive in every state, and loses if no move ever does.
Sweeps that rise from 0 with a small tax on every step find u of the first kind, as soon as every
state has left 0. If instead they come to rest, they do so with a small bonus too: the second kind.
"""

import numpy as np

from gridlab.core.exact.converge import patience
from gridlab.core.exact.graph import Loops
from gridlab.core.exact.model import Model
from gridlab.core.exact.sweeper import EVERY_TILE, Sweeper
from gridlab.core.exact.tiles import BEST_ALLOWED, GIVEN, SIZE, Rules
from gridlab.core.exact.work import Work
from gridlab.core.support.arrays import Bytes, Floats, Mask, parts
from gridlab.core.world.legacy_backup import q_of, state_values
from gridlab.core.world.legacy_mdp import terrain_of

FEW = 2000
"""So many states are left to elimination."""
_MARGIN = 1e-6


def judge_by_sweeps(
    model: Model, loops: Loops, mixed: Mask, choice: Bytes
) -> Work[tuple[Mask, Mask]]:
    """Which of the `mixed` states are proved to gain, by following `choice`, and which to lose."""
    task, n = model.task, model.cells
    gains, loses = np.zeros_like(mixed), np.zeros_like(mixed)
    if np.count_nonzero(mixed) <= FEW:
        return gains, loses
    allowed = (loops.moves[:n] != 0) & mixed[:n, None]
    arrows = np.packbits(allowed, axis=1, bitorder="little")[:, 0]
    kind, arrows = (BEST_ALLOWED, arrows) if task.policy is None else (GIVEN, task.policy * arrows)
    sweeper = Sweeper(
        task.world, terrain_of(task.world), arrows, Rules(1.0, model.mdp.slip, kind, 0.0, floor=0.0)
    )
    yield from sweeper.lay_out()
    size, slots = (
        float(sweeper.tiles.facts[SIZE].max()),
        sweeper.slots(np.arange(n, dtype=np.int32)),
    )
    # A ceiling, raised as needed, lets the news spread before the best loop has risen for ever.
    bonus, ceiling, sweeps = -_MARGIN * size, 8 * size, 30.0
    while sweeper.spent < patience(task) * sweeper.count:
        sweeper.rules = sweeper.rules._replace(bonus=bonus, ceiling=ceiling)
        sweeper.wake(EVERY_TILE)
        limit, sweeps = sweeper.spent + sweeps * sweeper.count, 1.5 * sweeps
        settled = yield from sweeper.settle(abs(bonus) / 8, limit, leaps=False)
        u, open_ = state_values(model.mdp, sweeper.tiles.u[slots]), mixed & ~gains
        unreached = _padded(u[:n] == 0, len(mixed))
        tested = open_ if bonus > 0 else open_ & ~loops.having(unreached)
        failed, best = np.zeros_like(mixed), np.zeros_like(choice)
        for part in parts(n):
            cells = np.flatnonzero(tested[part]) + part.start
            advantage = _per_move(q_of(model.mdp, u, cells) - u[cells, None], arrows[cells], kind)
            rounding, best[cells] = abs(bonus) / 4 + 1e-14 * u[cells], advantage.argmax(axis=1)
            failed[cells] = ~(-np.sign(bonus) * advantage.max(axis=1) > rounding)
            yield "weighing gains against losses"
        proven = tested & ~loops.having(failed)
        if bonus > 0:
            loses = proven
        else:
            gains |= proven
            np.copyto(choice[:n], best[:n], where=proven[:n])
        open_ &= ~proven
        if np.count_nonzero(open_) <= FEW or (settled and bonus > 0):
            break
        if np.count_nonzero(loops.having(open_ & _padded(u[:n] == ceiling, len(open_)))) > FEW:
            ceiling *= 4
        elif settled:
            bonus = -bonus
    return gains, loses


def _padded(cells: Mask, states: int) -> Mask:
    return np.pad(cells, (0, states - len(cells)))


def _per_move(advantage: Floats, arrows: Bytes, kind: int) -> Floats:
    """By action to by move: −∞ for the actions ruled out, or the mean over a policy's own."""
    taken = np.unpackbits(arrows[:, None], axis=1, count=4, bitorder="little").view(bool)
    if kind == GIVEN:
        return np.asarray(advantage.mean(axis=1, where=taken, keepdims=True))
    return np.where(taken, advantage, -np.inf)
