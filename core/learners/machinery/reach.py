"""Whether episodes can end at all. This is for the user's benefit: no learner is told."""

import numpy as np

from gridlab.core.learners.machinery.loop import Course
from gridlab.core.support.arrays import Ints, Mask
from gridlab.core.support.kernels import kernel
from gridlab.core.world.cell import TERMINAL
from gridlab.core.world.legacy_mdp import DIRECTIONS, Mdp, chance, n_states, restart_state


def can_end(course: Course) -> bool:
    """Whether some actions, with some luck, lead from where episodes begin to a terminal."""
    found = np.zeros(n_states(course.mdp), bool)
    found[course.begins] = True
    queue = np.empty(len(found), np.int32)
    queue[: len(course.begins)] = course.begins
    return _search(course.mdp, found, queue, len(course.begins))


@kernel
def _search(mdp: Mdp, found: Mask, queue: Ints, size: int) -> bool:
    # A fall needs no following up: the world's starts are among the cells where episodes begin.
    found[restart_state(mdp)] = True
    while size:
        size -= 1
        s = queue[size]
        if mdp.kind[s] == TERMINAL:
            return True
        for direction in range(DIRECTIONS):
            possible = 0.0
            for a in range(4):
                possible += chance(mdp, s, a, direction)
            s_next = mdp.lands[s, direction]
            if possible > 0 and not found[s_next]:
                found[s_next], queue[size] = True, s_next
                size += 1
    return False
