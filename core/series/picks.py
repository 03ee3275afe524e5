"""The cells whose utilities are plotted until the user picks others."""

from collections.abc import Sequence

import numpy as np

from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import CLIFF, DX, DY, TERMINAL, XY, show_cell
from gridlab.core.world.world import World


def checked_picks(world: World, picks: Sequence[XY]) -> tuple[XY, ...]:
    for at in picks:
        if world[at].kind >= CLIFF:
            raise GridlabError(f"{show_cell(at)} is a wall or a cliff, and has no utility.")
    return tuple(dict.fromkeys(picks))


def telling_cells(world: World) -> tuple[XY, ...]:
    """A start, and a neighbour of each of the first two terminals."""
    cells = [world.xy(s) for s in world.starts[:1]]
    for s in np.flatnonzero(world.kinds == TERMINAL)[:2]:
        x, y = world.xy(s)
        around = [(x + DX[a], y + DY[a]) for a in (3, 2, 1, 0)]
        cells += [at for at in around if world.contains(at) and world[at].kind < TERMINAL][:1]
    return tuple(dict.fromkeys(cells))
