"""One experience that the user supplies."""

from dataclasses import dataclass

from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer, checked_number
from gridlab.core.world.cell import MAX_REWARD, XY, show_cell
from gridlab.core.world.world import World


@dataclass(frozen=True)
class Row:
    s: XY
    a: int | None
    """None for the exit from a terminal, and in a list of cells, which names no actions."""
    r: float | None
    """None in a list of cells that gives no rewards: the step pays what the world would."""
    s_next: XY | None
    """None if the step ends the episode without leading to a cell, as an exit does."""
    a_next: int | None = None
    """The action that follows, which SARSA needs."""
    cut: bool = False
    """Whether the episode stops here although it has not ended."""

    def numbered(self, world: World) -> GivenStep:
        self.check(world)
        s_next = self.s_next and world.index(self.s_next)
        return GivenStep(world.index(self.s), self.a, self.r, s_next, self.a_next, self.cut)

    def ends(self, world: World) -> bool:
        entered = self.s_next and world.reward_timing == "entry" and world[self.s_next].terminal
        return self.s_next is None or bool(entered)

    def check(self, world: World) -> None:
        """Any move and any reward will do, so long as `world` has estimates for its cells."""
        for at in filter(None, (self.s, self.s_next)):
            check_standing(world, at)
        if self.r is not None:
            checked_number("A reward", self.r, -3 * MAX_REWARD, 3 * MAX_REWARD)
        for action in {self.a, self.a_next} - {None}:
            checked_integer("An action", action, 0, 3)
        here = show_cell(self.s)
        if not world[self.s].terminal:
            if self.a is None and self.s_next is None:
                raise GridlabError(f"{here} has no exit. Make it a terminal, or name a move.")
        elif world.reward_timing == "entry":
            raise GridlabError(
                f"No step leaves the terminal {here}, because here an episode ends on entering "
                'one. For exits, set the world\'s reward timing to "state".'
            )
        elif self.s_next is not None:
            raise GridlabError(
                f"{here} is a terminal, so its only step is the exit. "
                f"Write it like: {here}, exit, 1, end"
            )


def check_standing(world: World, at: XY) -> None:
    if world[at].wall or world[at].cliff:
        raise GridlabError(
            f"{show_cell(at)} is a {'wall' if world[at].wall else 'cliff'}, where no robot stands. "
            "Name the cell where it came to rest, as (x,y) from (1,1) at the bottom left."
        )
