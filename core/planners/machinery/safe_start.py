"""Where a textbook planner begins again when it has gone wrong at discount 1.

Bellman's equation can have many solutions there. Improving on a policy leads to the right one if
that policy is *safe*: it stays in any loop that pays nothing, takes no needless risk of losing for
ever, and otherwise heads for an ending. Finding one takes searches of the map, and no utilities.
"""

import numpy as np

from gridlab.core.exact.gains import find_fates
from gridlab.core.exact.graph import can_reach
from gridlab.core.exact.model import any_move, build_model
from gridlab.core.exact.work import Task, Work
from gridlab.core.support.arrays import Mask
from gridlab.core.world.legacy_mdp import Mdp
from gridlab.core.world.legacy_policy import Policy, as_arrows
from gridlab.core.world.world import World

STAND_IN = 1e300
"""Replaces an infinite utility, so that an outcome of probability 0 adds 0 and not nan."""
UNBOUNDED = 1e200
"""Values beyond this come from a stand-in."""


def safe_policy(world: World) -> Work[Policy]:
    anything = as_arrows(world, "random").ravel()
    model = yield from build_model(Task(world, None))
    fates = yield from find_fates(model)
    ending = model.end | fates.free.inside if fates.free else model.end
    yield from can_reach(model.graph, fates.moves, ending, fates.choice)
    if fates.free:
        any_move(fates.free.moves, fates.choice)
    arrows = (1 << fates.choice[: model.cells]).astype(np.uint8) & anything
    return Policy(arrows.reshape(world.shape))


def shut_off(mdp: Mdp, cells: Mask) -> None:
    """Turn `cells`, whose utilities are unbounded, into pits that no finite cell would risk."""
    mdp.lands[cells], mdp.pays[cells], mdp.noise[cells] = len(cells) + 1, -STAND_IN, 0.0
