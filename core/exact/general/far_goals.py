"""Gives arrows to states so far from any goal that their utilities cannot show the way.

There, γⁿ is lost in rounding, and every utility is that of earning the same reward r for ever:
r / (1 − γ). A *level* move earns that r and leads nowhere worse, so all level moves tie. The true
best policy heads along them for where utilities rise, and a search finds that way.
"""

import numpy as np

from gridlab.core.exact.general.graph import SLICE, Numbers
from gridlab.core.exact.general.moves import map_moves, row_rewards
from gridlab.core.exact.rounding import TIE
from gridlab.core.exact.sweeps.rules import SLACK, SweepRules, resolution
from gridlab.core.mdp.tables import CHOOSES, Mdp, action_count, outcomes, row_of, successor
from gridlab.core.support.arrays import Floats, Mask, parts
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.support.work import Work


def head_for_far_goals(
    mdp: Mdp, u: Floats, rules: SweepRules, threshold: float, tolerance: float
) -> Work[Numbers | None]:
    """An action for each node that needs one, and -1 for the rest; None if none does.

    `u` is as from sweeps with these `rules`, which took no notice of changes below `threshold`.
    """
    level, rising = np.zeros((2, len(u)), bool)
    rewards, count = row_rewards(mdp)[0], 0
    moves = np.empty(
        (np.diff(mdp.first_row) @ np.bincount(mdp.pattern, minlength=len(mdp.role))), bool
    )
    for part in parts(len(u), SLICE // 8):
        marks = level, rising, moves, count, part.start, part.stop
        count = _find_level(mdp, rewards, u, rules, threshold, tolerance, *marks)
        yield "finding the way to far goals"
    if not rising.any():
        return None
    graph, choice = (yield from map_moves(mdp, level)), np.full(len(u), -1, np.int32)
    rising[: mdp.n_states] &= ~level[: mdp.n_states]
    yield from graph.head_for(rising, moves[:count], choice)
    return choice


@kernel
def _find_level(
    mdp: Mdp,
    rewards: Floats,
    u: Floats,
    rules: SweepRules,
    threshold: float,
    tolerance: float,
    level: Mask,
    rising: Mask,
    moves: Mask,
    count: int,
    begin: int,
    end: int,
) -> int:
    """Mark the nodes with level moves, list their `moves`, and mark where those can rise to."""
    leak = 1.0 - mdp.gamma
    for s in range(begin, end):
        # Going on along level moves must earn the utility, to within the tolerance.
        slack = SLACK * resolution(rules, threshold, u[s], TIE)
        slack = min(slack, tolerance * leak * max(1.0, abs(u[s])))
        actions, chooses = action_count(mdp, s), mdp.role[mdp.pattern[s]] == CHOOSES
        for a in range(actions):
            is_level = s > mdp.n_states
            reward = rewards[row_of(mdp, s, a)]
            if chooses and abs(reward - leak * u[s]) <= slack:
                is_level = _stays_level(mdp, u, s, a, (reward - slack) / leak)
                for k in outcomes(mdp, row_of(mdp, s, a)):
                    to = unsigned(successor(mdp, s, k))
                    rising[to] |= is_level & (leak * u[to] > reward + slack)
            moves[count + a] = is_level
            level[s] |= is_level
        count += actions * level[s]
    return count


@helper
def _stays_level(mdp: Mdp, u: Floats, s: int, a: int, least: float) -> bool:
    stays = True
    for k in outcomes(mdp, row_of(mdp, s, a)):
        stays &= u[unsigned(successor(mdp, s, k))] >= least
    return stays
