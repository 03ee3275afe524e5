"""How a policy's episodes end, and after how long."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.elimination import visits
from gridlab.core.exact.graph import can_reach
from gridlab.core.exact.model import build_model
from gridlab.core.exact.work import OnSlice, Task, Work, complete
from gridlab.core.support.arrays import Bytes
from gridlab.core.world.cell import TERMINAL, XY
from gridlab.core.world.world import World


class Endings(NamedTuple):
    chances: dict[XY, float]
    never: float
    steps: float


def find_endings(world: World, arrows: Bytes, on_slice: OnSlice | None = None) -> Endings:
    return complete(_count(world, arrows), on_slice)


def _count(world: World, arrows: Bytes) -> Work[Endings]:
    """Count the expected visits to each cell, which for a terminal is the chance of ending there.

    A state with no way to a terminal counts as an ending too: that of never ending.
    """
    kinds, n = world.kinds.ravel(), world.tiles.size
    if not len(world.starts):
        return Endings({}, np.nan, np.nan)
    model = yield from build_model(Task(world, arrows.ravel()))
    hopeful = yield from can_reach(model.graph, model.moves, model.end)
    rows = model.options(model.moves * hopeful[:, None]).joined(model.stops(~hopeful, 0.0))
    start = np.zeros(len(hopeful))
    start[world.starts] = 1 / len(world.starts)
    counts = yield from visits(rows.owner, rows.lands, rows.chances, start, model.places)

    terminals = np.flatnonzero((kinds == TERMINAL) & (counts[:n] != 0))
    terminals = terminals[np.argsort(-counts[terminals], kind="stable")]
    chances, never = counts[terminals], float(counts[~hopeful].sum())
    total = chances.sum() + never
    if not abs(total - 1) < 1e-6:
        # Episodes last so long, beyond 1e280 steps, that the counts are lost to floating point.
        return Endings({}, np.nan, np.nan)
    exits = world.reward_timing == "state"
    steps = np.inf if never else float(counts[:n][kinds < TERMINAL].sum()) + exits
    cells = map(world.xy, terminals.tolist())
    return Endings(dict(zip(cells, (chances / total).tolist(), strict=True)), never / total, steps)
