"""Solves a task by sweeps, and proves how close the result is, or gives up.

At discount 1 every cell begins on a *floor*, far below any likely utility. Cells that news of a
terminal never reaches stay there and, if no move joins them to the rest, are worth −∞.
"""

import math

import numpy as np

from gridlab.core.exact.survey import FALL, GAVE_UP, LEAST, RISE, TORN
from gridlab.core.exact.sweeper import EVERY_TILE, Sweeper
from gridlab.core.exact.tiles import BEST, GIVEN, STEP, Rules
from gridlab.core.exact.work import Answer, Task, Trouble, Work
from gridlab.core.support.arrays import Floats
from gridlab.core.world.cell import CLIFF, TERMINAL
from gridlab.core.world.legacy_mdp import Terrain, slip_shares

_SMALL = 1024
"""Up to this many cells, sweeps go on until only rounding is left."""
_REMINDERS = 5
"""How often lagging tiles are woken before anything dearer is tried."""


def usual_reward(terrain: Terrain) -> float:
    """The median reward of a sample of the cells where the robot acts, allowing for bumps."""
    tiles = terrain.tiles.ravel()[:: terrain.tiles.size // 128 | 1]
    kinds = terrain.kind[tiles]
    rewards = np.sort(terrain.reward[tiles[kinds < TERMINAL]])
    if not len(rewards):
        return 0.0
    # Outside a maze, the robot finds open ground where it never bumps.
    bumps = terrain.noise.max() * (np.count_nonzero(kinds > CLIFF) > 0.4 * len(kinds))
    return float(rewards[len(rewards) // 2] + min(terrain.bump_reward, 0.0) * bumps)


def sweeper_for(task: Task, terrain: Terrain, usual: float) -> Sweeper:
    """Cells begin with what it is worth to stay for ever among usual ones."""
    world, choice = task.world, BEST if task.policy is None else GIVEN
    if world.discount < 1:
        rules = Rules(world.discount, slip_shares(world), choice, usual / (1 - world.discount))
    else:
        worst = float(np.abs(terrain.reward).max()) + abs(world.bump_reward)
        depth = 16 * world.tiles.size * abs(usual) + 1024 * worst + 1e-100
        floor = -(2.0 ** math.ceil(math.log2(depth)))
        rules = Rules(1.0, slip_shares(world), choice, floor, abs(usual), floor)
    return Sweeper(world, terrain, task.arrows, rules)


def patience(task: Task) -> float:
    """How many sweeps of the world are worth trying before elimination takes over."""
    cells = task.world.tiles.size
    if task.policy is None:
        return 4000 + 30 * math.sqrt(cells) + 1e7 / max(cells, 128)
    # One elimination will do, so sweeps get long only where the discount ensures their end.
    return (2000 if task.world.discount < 0.993 else 400 + math.sqrt(cells) / 2) + 1e6 / max(
        cells, 128
    )


def converge(sweeper: Sweeper, tolerance: float, sweeps: float) -> Work[Answer | None]:
    """The answer, if it can be proved within so many `sweeps` of the world."""
    world, horizon = sweeper.world, sweeper.horizon()
    scale = float(sweeper.tiles.facts[1:].max())
    needed = horizon.residual_for(tolerance) or tolerance / 120 / (world.width + world.height)
    threshold = min(needed, 1e-14 * scale if world.tiles.size <= _SMALL else 1e-6 * scale)
    sweeper.tie, sweeper.on_floor = min(needed / 4, 1e3 * threshold), 0.0
    last, stage, retries = sweeper.spent + sweeps * sweeper.count, 300.0 * sweeper.count + 2000, 2
    may_gain = not horizon.leak and sweeper.tiles.facts[STEP].max() > 0
    stage, reminders = stage / (10 if may_gain else 1), _REMINDERS
    while sweeper.spent < last:
        settled = yield from sweeper.settle(threshold, min(sweeper.spent + stage, last))
        stage *= 1.5
        findings = yield from sweeper.survey()
        worst = findings.max(axis=1).tolist()
        if worst[TORN] > 0 or (worst[GAVE_UP] > 0 and _starts_torn(sweeper)):
            if settled:
                return None
        else:
            lag = sweeper.falls.lag()
            fall = max(worst[FALL], 0.0) + sweeper.tie + lag
            residual = max(worst[RISE] + lag, fall)
            error = horizon.relative_error(-worst[LEAST], residual)
            falls_short = settled and error > tolerance
            if falls_short and reminders and _remind(sweeper, findings, threshold):
                reminders -= 1
                continue
            if falls_short and horizon.leak < 1e-4:
                error = min(error, (yield from _bracket(sweeper, residual, fall)))
            if error <= tolerance / (1 + tolerance):
                return _answer(sweeper, error * (1 + error), findings)
            if settled and (not retries or error == math.inf):
                return None
            if settled:
                threshold, retries = threshold * min(0.25, tolerance / error / 4), retries - 1
                sweeper.tie, reminders = min(sweeper.tie, threshold), _REMINDERS
                _remind(sweeper, findings, threshold)
        if may_gain and sweeper.tiles.u.max() > horizon.prize + 30 * scale:
            return None
    return None


def _remind(sweeper: Sweeper, findings: Floats, threshold: float) -> bool:
    """Wake any tiles that are behind. Changes too small to be news can add up along an edge."""
    behind = np.flatnonzero(np.maximum(findings[RISE], findings[FALL]) > threshold)
    sweeper.wake(behind)
    return len(behind) > 0


def _starts_torn(sweeper: Sweeper) -> bool:
    """Whether a fall can lead both to a cell on the floor and to one off it."""
    on_floor = sweeper.falls.at_starts() == sweeper.rules.floor
    return bool(on_floor.any() and not on_floor.all())


def _bracket(sweeper: Sweeper, residual: float, fall: float) -> Work[float]:
    """A bound on the error where nothing is known of how long episodes last.

    Pay a bonus for every step, and settle again. If no backup without the bonus can then reach the
    new utilities, every loop loses and no policy earns as much. What they rose by also bounds the
    number of steps, and so how far the greedy policy can fall short of the old ones.
    """
    rules, u, bonus = sweeper.rules, sweeper.tiles.u, 3 * residual + 1e-100
    before, sweeper.rules = u.copy(), rules._replace(bonus=bonus)
    try:
        sweeper.wake(EVERY_TILE)
        limit = 2 * sweeper.spent + 100 * sweeper.count + 1000
        for _ in range(_REMINDERS):
            settled = yield from sweeper.settle(bonus / 6, limit)
            findings = yield from sweeper.survey()
            if not settled or not _remind(sweeper, findings, bonus / 3):
                break
        margin = bonus - findings[RISE].max() - sweeper.falls.lag()
        if not settled or margin < 1.5 * fall or findings[TORN].max() > 0:
            return math.inf
        gap = np.abs(u - before) / np.maximum(1.0, np.abs(before))
        return float(gap.max()) * max(1.0, fall / (margin - fall))
    finally:
        u[:], sweeper.rules, sweeper.queue.stale[:] = before, rules, True


def _answer(sweeper: Sweeper, error: float, findings: Floats) -> Answer:
    sweeper.on_floor = -math.inf
    troubles: dict[Trouble, int] = {} if sweeper.trap is None else {"loses": sweeper.trap}
    if findings[GAVE_UP].max() > 0:
        cells = sweeper.cells_of(int(findings[GAVE_UP].argmax()))
        u = sweeper.tiles.u[sweeper.slots(cells)]
        troubles["loses"] = int(cells[np.argmax(u == sweeper.rules.floor)])
    return Answer(sweeper, error, troubles)
