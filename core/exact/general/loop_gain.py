"""Settles by sweeps whether a large loop with rewards of both signs gains or loses.

Take any numbers u. A policy's long-run reward is also the long-run mean of its r + u(s′) − u(s).
So a loop gains if some move makes that positive in every state, and loses if no move ever does.
Sweeps that rise from 0 with a small tax on every step find u of the first kind, as soon as every
state has left 0. If instead they come to rest, they do so with a small bonus too: the second kind.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from gridlab.core.exact.general.components import Loops
from gridlab.core.exact.general.graph import SLICE, Graph, Numbers, span
from gridlab.core.exact.general.moves import MdpGraph
from gridlab.core.exact.sweeps.base import SIZE, Sweeps
from gridlab.core.exact.sweeps.converge import patience
from gridlab.core.exact.sweeps.rules import LOST, SweepRules
from gridlab.core.mdp.backup import action_value, update_chance_nodes
from gridlab.core.mdp.tables import Mdp
from gridlab.core.support.arrays import Floats, Mask, parts
from gridlab.core.support.kernels import kernel
from gridlab.core.support.work import Work

SweepsMaker: TypeAlias = Callable[[SweepRules], Sweeps]

_FEW = 2000
"""So many nodes are left to elimination, which is quick for them."""
_MARGIN = 1e-6
"""The tax or bonus, as a share of the largest reward. A smaller gain is left to elimination."""


def judge_by_sweeps(
    model: MdpGraph, make_sweeps: SweepsMaker, loops: Loops, mixed: Mask, choice: Numbers
) -> Work[tuple[Mask, Mask]]:
    """Which of the `mixed` nodes are proved to gain, by following `choice`, and which to lose."""
    gains, loses = np.zeros((2, len(mixed)), bool)
    if np.count_nonzero(mixed) <= _FEW:
        return gains, loses
    sweeps = make_sweeps(SweepRules(1.0, 0.0, floor=0.0))
    yield from sweeps.lay_out()
    sweeps.fix(~mixed, LOST)
    size, is_state = float(sweeps.most[SIZE]), np.arange(len(mixed)) < model.mdp.n_states
    # A ceiling, raised as needed, lets the news spread before the best loop has risen for ever.
    bonus, ceiling, stage = -_MARGIN * size, 8 * size, 30.0 * sweeps.count
    while sweeps.spent < patience(sweeps) * sweeps.count:
        sweeps.rules = sweeps.rules._replace(bonus=bonus, ceiling=ceiling)
        sweeps.wake_all()
        settled = yield from sweeps.settle(abs(bonus) / 8, sweeps.spent + stage)
        u, open_, stage = sweeps.by_node().copy(), mixed & ~gains, 1.5 * stage
        update_chance_nodes(model.mdp, u)
        tested = open_ if bonus > 0 else open_ & ~loops.having((u == 0) & is_state)
        failed, best = np.zeros_like(mixed), np.zeros_like(choice)
        for part in parts(model.mdp.n_states, SLICE // 16):
            _test(*model, loops.moves, u, bonus, tested, failed, best, part.start, part.stop)
            yield "weighing gains against losses"
        proven = tested & ~loops.having(failed)
        if bonus > 0:
            loses = proven
        else:
            gains |= proven
            np.copyto(choice, best, where=proven)
        open_ &= ~proven
        if np.count_nonzero(open_) <= _FEW or (settled and bonus > 0):
            break
        if proven.any():
            sweeps.fix(proven, LOST)
        if np.count_nonzero(loops.having(open_ & (u == ceiling))) > _FEW:
            ceiling *= 4
        elif settled:
            bonus = -bonus
    return gains, loses


@kernel
def _test(
    mdp: Mdp,
    graph: Graph,
    moves: Mask,
    u: Floats,
    bonus: float,
    tested: Mask,
    failed: Mask,
    best: Numbers,
    begin: int,
    end: int,
) -> None:
    """Under a tax, the best of `moves` must clearly gain; with a bonus, it must clearly lose."""
    for s in range(begin, end):
        if tested[s]:
            highest = -np.inf
            for a, move in enumerate(span(graph.first_move, s)):
                q = action_value(mdp, u, s, a)
                if moves[move] and q > highest:
                    highest, best[s] = q, a
            failed[s] = not -np.sign(bonus) * (highest - u[s]) > abs(bonus) / 4 + 1e-14 * u[s]
