"""One step of the robot, told in the terms that people see."""

from dataclasses import dataclass

from gridlab.core.world.cell import ACTIONS, DX, DY, STAY, XY
from gridlab.core.world.legacy_mdp import terrain_of, travel
from gridlab.core.world.world import World


@dataclass(frozen=True)
class Move:
    origin: XY
    action: int | None
    """What the robot meant; None for the exit from a terminal."""
    direction: int
    """Which way it really went: an action, or STAY."""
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

    @property
    def slipped(self) -> bool:
        return self.action is not None and self.direction != self.action

    @property
    def mishap(self) -> str:
        """What went otherwise than meant, or nothing."""
        if self.action is None or not self.slipped:
            return ""
        went = "stayed put" if self.direction == STAY else f"slipped {ACTIONS[self.direction]}"
        return f"meant {ACTIONS[self.action]}, {went}"


def describe_move(
    world: World, s: int, a: int, direction: int, reward: float, s_next: int, ended: bool
) -> Move:
    """Turn what `sample_step` returned into a `Move`."""
    origin = world.xy(s)
    if world[origin].terminal:
        return Move(origin, None, STAY, False, origin, origin, origin, reward, ended)
    bumped, rest = travel(terrain_of(world), s, direction)
    teleported = world[origin].portal is not None
    stayed = bumped or teleported
    stepped = origin if stayed else (origin[0] + DX[direction], origin[1] + DY[direction])
    rested, arrived = world.xy(rest), world.xy(s_next)
    fell = world[rested].cliff
    return Move(
        origin, a, direction, bumped, stepped, rested, arrived, reward, ended, teleported, fell
    )


def describe_given(world: World, s: int, a: int, reward: float, s_next: int, ended: bool) -> Move:
    """The `Move` for a step that the user supplied. One that skips cells shows as a jump."""
    origin = world.xy(s)
    if s_next >= world.tiles.size:
        action, direction = (None, STAY) if world[origin].terminal else (a, a)
        return Move(origin, action, direction, False, origin, origin, origin, reward, ended)
    to = world.xy(s_next)
    went = direction_between(origin, to)
    if went is None:
        return Move(origin, a, a, False, origin, to, to, reward, ended, teleported=True)
    return Move(origin, a, a if went == STAY else went, went == STAY, to, to, to, reward, ended)


def direction_between(origin: XY, to: XY) -> int | None:
    """The action that points from one cell to the next, STAY, or None if they are further apart."""
    offsets = list(zip(DX, DY, strict=True))
    offset = (to[0] - origin[0], to[1] - origin[1])
    return offsets.index(offset) if offset in offsets else None
