"""What New begins with."""

from gridlab.core.support.numbers import round_step
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import World


def new_world(width: int, height: int) -> World:
    """Open floor with a start and a goal in opposite corners, and rules that suit its size."""
    # Walls will lengthen the way. The goal must still matter from afar, and repay the walk.
    horizon = round_step(2 * (width + height))
    living_reward = max(World.living_reward, -0.5 / horizon)
    world = World.blank(
        width, height, discount=round(1 - 1 / horizon, 9), living_reward=living_reward
    )
    return world.paint((width, height), Cell(terminal=True, reward=1)).paint(
        (1, 1), Cell(start=True)
    )
