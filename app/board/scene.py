"""Everything that the board shows, apart from robots."""

from dataclasses import dataclass

from gridlab.core.mdp.results import Result
from gridlab.core.mdp.snapshot import Snapshot
from gridlab.core.support.arrays import Floats
from gridlab.core.world.cell import XY
from gridlab.core.world.legacy_policy import Policy
from gridlab.core.world.world import World


@dataclass(frozen=True, eq=False)
class Scene:
    world: World
    snapshot: Snapshot | None = None
    """Drawn faded unless its world is this very `world` object."""
    exact: Result | None = None
    """Ignored unless its world is this very `world` object."""
    overlay: str = "utilities"
    """`utilities`, `q`, `visits` or `error`."""
    picks: tuple[XY, ...] = ()
    """Ringed in the colours of their curves."""
    selected: XY | None = None
    mark_mistakes: bool = False
    """Whether to mark arrows that `exact` does not have."""
    chances: Floats | None = None
    """(height, width): where the robot may be, shown in place of the overlay."""
    painted: Policy | None = None
    """The user's arrows, shown in place of the snapshot's."""
    flagged: XY | None = None
    """A cell that a message names."""

    def same_as(self, other: "Scene") -> bool:
        """Quick, as worlds and arrays count as the same only if they are the same objects."""
        return all(
            mine is theirs or (isinstance(mine, str | tuple) and mine == theirs)
            for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )
