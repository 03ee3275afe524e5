"""Everything that the board shows, apart from robots."""

from dataclasses import dataclass

from gridlab.core.analysis.occupancy import Route
from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.snapshot import Snapshot
from gridlab.core.support.arrays import Floats
from gridlab.core.world.cell import XY
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

_BY_VALUE = ("overlay", "picks", "selected", "flagged", "situation", "marked", "span", "revealed")


@dataclass(frozen=True, eq=False)
class Scene:
    world: World
    snapshot: Snapshot | None = None
    """Drawn faded unless its world is this very `world` object."""
    exact: Result | None = None
    """Ignored unless its world is this very `world` object."""
    overlay: str = "utilities"
    """`world`, `utilities`, `q`, `visits` or `error`."""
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
    route: Route | None = None
    situation: Situation | None = None
    """What has been taken, and where the ghosts are, if not as a move or the snapshot has it."""
    show_states: bool = False
    """Whether to say how many states there are even if they are just the cells."""
    marked: tuple[XY, ...] = ()
    """Outlined with dashes."""
    span: tuple[float, float] | None = None
    """The lowest and highest values of the colour scale, if not those that are present."""
    show_colours: bool = True
    show_numbers: bool = True
    show_arrows: bool = True
    revealed: frozenset[XY] | None = None
    """If given, only these cells show their values and arrows, and there is no route."""

    @property
    def scenic(self) -> bool:
        """Whether the world is drawn as a landscape, in place of a chart of values."""
        return self.overlay == "world" and self.chances is None

    @property
    def valued_situation(self) -> Situation:
        """The one to which the snapshot's values belong."""
        if self.snapshot is None:
            return self.world.layout.situation(0)
        situation: Situation = self.snapshot.world.layout.situation(self.snapshot.view.situation)
        return situation

    def same_as(self, other: "Scene") -> bool:
        """Quick, as worlds and arrays count as the same only if they are the same objects."""
        return all(
            mine is theirs or (name in _BY_VALUE and mine == theirs)
            for (name, mine), theirs in zip(vars(self).items(), vars(other).values(), strict=True)
        )
