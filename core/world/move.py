"""One step of the robot, told in the terms that people see."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gridlab.core.world.cell import DIRECTION_NAMES, DOWN, DX, DY, LEFT, RIGHT, STAY, UP, XY
from gridlab.core.world.situations import Situation

_NOTHING_TAKEN = Situation()


@dataclass(frozen=True)
class Move:
    origin: XY
    action: int | None
    """Its number among the world's; None for the exit from a terminal."""
    direction: int
    """Which way the robot really went."""
    bumped: bool
    stepped: XY
    """Where it was after its own move, before the wind or a portal carried it."""
    rested: XY
    """Where it came to rest: the cliff, on a fall."""
    arrived: XY
    """Where its next step begins: a start, after a fall."""
    reward: float
    ended: bool
    teleported: bool = False
    fell: bool = False
    directions: tuple[int, ...] = (UP, RIGHT, DOWN, LEFT)
    """Those of the world's actions."""
    situations: tuple[int, int] = (0, 0)
    """The numbers of `before` and `after`."""
    before: Situation = _NOTHING_TAKEN
    after: Situation = _NOTHING_TAKEN

    def by(
        self,
        action: int,
        direction: int,
        bumped: bool = False,
        stepped: XY | None = None,
        rested: XY | None = None,
        teleported: bool = False,
        fell: bool = False,
    ) -> Move:
        """The same step, with the way that it took."""
        return replace(
            self,
            action=int(action),
            direction=direction,
            bumped=bool(bumped),
            stepped=stepped or self.origin,
            rested=rested or self.origin,
            teleported=bool(teleported),
            fell=bool(fell),
        )

    @property
    def meant(self) -> int | None:
        """The direction of its action."""
        return None if self.action is None else self.directions[self.action]

    @property
    def slipped(self) -> bool:
        return self.meant not in (None, self.direction)

    @property
    def met(self) -> bool:
        """Whether it ended by meeting a ghost."""
        return self.arrived in self.after.ghosts

    @property
    def mishap(self) -> str:
        """What went otherwise than meant, or nothing."""
        if self.meant is None or not self.slipped:
            return ""
        went = DIRECTION_NAMES[self.direction]
        went = "stayed put" if self.direction == STAY else f"slipped {went}"
        return f"meant {DIRECTION_NAMES[self.meant]}, {went}"


def direction_between(origin: XY, to: XY) -> int | None:
    """The direction from one cell to the next, STAY, or None if they are further apart."""
    offsets = list(zip(DX, DY, strict=True))
    offset = (to[0] - origin[0], to[1] - origin[1])
    return offsets.index(offset) if offset in offsets else None
