"""The route on an exported board."""

from gridlab.core.analysis.occupancy import Route, route
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.support.work import complete
from gridlab.core.world.world import World

_MOST_STATES = 300_000
"""Beyond this, finding the route could take longer than all the rest of a picture."""


def route_of(world: World, policy: PolicyLike) -> Route | None:
    return complete(route(world, policy)) if world.mdp.n_states <= _MOST_STATES else None
