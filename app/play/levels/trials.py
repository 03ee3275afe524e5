"""What the robot does with an attempt. All of it is exact, or comes from fixed seeds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import fmean
from typing import TypeAlias

import numpy as np

from gridlab.app.play.levels.level import Attempt, Level, Robot
from gridlab.core.analysis.occupancy import flows
from gridlab.core.analysis.quality import action_cost
from gridlab.core.analysis.score import scorer_for
from gridlab.core.analysis.sequence import follow_actions
from gridlab.core.api import evaluate, finish, practise, solve
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.mdp.policy import Policy, all_arrows, arrow_type, checked_policy
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.mdp.snapshot import Snapshot
from gridlab.core.mdp.tables import CHOOSES, ENDED, roles
from gridlab.core.registry import LEARNERS, PLANNERS
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.work import complete
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

Check: TypeAlias = Callable[..., None]
"""Called now and then. It may raise, to cancel."""
Measures: TypeAlias = Mapping[str, Callable[[tuple[XY, ...]], float]]
"""Each takes a star's cells, and works its figure out only when asked."""

DRIVE_SEED = 3
"""Any would be fair. With this one, the built-in drives meet some slips and a ghost in the way."""
PICTURES = 40
"""How many moments of a learner's first run are kept, to be shown one after another."""
HORIZON = 1e12
"""Steps are counted about this far, so that the counts are finite for a robot that never ends."""
ENDLESS = 1e7
"""A count above this comes from such a robot."""


@dataclass(frozen=True, eq=False)
class Trial:
    measures: Measures
    over: bool = True
    """False in the middle of a drive, which earns nothing yet."""
    policy: Policy | None = None
    """What the robot follows; of a learner, after its first run."""
    snapshots: tuple[Snapshot, ...] = ()
    """What the robot's method believed, in order."""
    start: XY | None = None
    moves: tuple[Move, ...] = ()
    """Of a drive, from its `start`."""
    worst: Move | None = None
    """The one that gave most away."""
    chances: Floats | None = None
    """Where a plan may have left the robot."""
    answer: Result | None = None
    """What the board may show once the level is mastered."""


def run_trial(level: Level, attempt: Attempt, world: World, check: Check) -> Trial:
    robot, actions = level.robot_of(attempt), attempt.actions[: level.moves]
    if level.steers == "plan":
        return _plan(world, actions)
    if level.steers == "drive":
        return _drive(_solved(level), actions, level.moves)
    best = finish(PLANNERS["auto"].start(world), check)
    if level.steers == "paint":
        painted = world.layout.spread(painted_arrows(world, attempt), world.mdp.n_states, "")
        policy = Policy(np.where(painted, painted, all_arrows(world.mdp)))
        return Trial(_policy_measures(best, policy), policy=policy, answer=best)
    if level.learns:
        return _learn(best, robot, check)
    exact = robot.method == "auto"
    result = best if exact else finish(PLANNERS[robot.method].start(world, robot.settings), check)
    policy, snapshot_changed = _with_ties(result), () if exact else (result.snapshot(),)
    return Trial(
        _policy_measures(best, policy), policy=policy, snapshots=snapshot_changed, answer=result
    )


def painted_arrows(world: World, attempt: Attempt) -> Ints:
    arrows = np.zeros(world.shape, arrow_type(len(world.actions)))
    for at, bits in attempt.arrows.items():
        arrows.flat[world.index(at)] = bits
    return arrows


@lru_cache(maxsize=1)
def _solved(level: Level) -> Solution:
    """A drive is scored again at every key."""
    return solve(level.world)


def _with_ties(result: Result) -> Policy:
    """Tied actions are taken evenly, or a star could hang on which of them comes first."""
    return Policy(result.by_state.arrows, result.by_state.chances)


def _policy_measures(best: Solution, policy: Policy) -> Measures:
    world, mdp = best.world, best.world.mdp
    earned = cache(lambda: evaluate(world, policy).start_utility)
    flow = cache(lambda: complete(flows(mdp, checked_policy(world, policy), 1 - 1 / HORIZON)))

    def within(nodes: Ints, cells: tuple[XY, ...]) -> Mask:
        return np.isin(world.layout.places(nodes), [world.index(at) for at in cells])

    def count(counted: Mask) -> float:
        total = float(flow().times[counted].sum())
        return total if total < ENDLESS else np.inf

    def ends(cells: tuple[XY, ...]) -> float:
        node, successor = flow().node, flow().successor
        # An exit ends an episode from its terminal, and any other step where it arrives.
        last = np.where(successor == mdp.n_states, node, successor)
        return count((roles(mdp, successor) == ENDED) & (within(last, cells) | (not cells)))

    return {
        "return": lambda _: earned(),
        "regret": lambda _: best.start_utility - earned() if earned() < best.start_utility else 0,
        "steps": lambda _: count(roles(mdp, flow().node) == CHOOSES),
        "visits": lambda cells: count(within(flow().node, cells) & (flow().node < mdp.n_states)),
        "ends": ends,
    }


def _plan(world: World, actions: tuple[int, ...]) -> Trial:
    spread = follow_actions(world, actions)[-1]
    measures: Measures = {
        "return": lambda _: spread.mean_return,
        "ends": lambda cells: sum(map(spread.chance, cells)) if cells else spread.ended,
    }
    return Trial(measures, chances=spread.grid)


def _drive(best: Solution, actions: tuple[int, ...], most: int) -> Trial:
    """The drive so far, from its beginning, so that the same keys always meet the same slips."""
    world = best.world
    run = follow(world, "random", DRIVE_SEED)
    start = run.position
    moves: list[Move] = []
    for action in actions:
        if not run.episodes:
            moves.append(run.step(action))
        if not run.episodes and world[moves[-1].arrived].terminal:
            moves.append(run.step())  # an exit leaves no choice, so it needs no key
    weights = world.discount ** np.arange(len(moves))
    costs = [action_cost(best, (*move.origin, *move.before), move.action) for move in moves]
    end = moves[-1].arrived if moves and moves[-1].ended else None
    over = bool(run.episodes) or len(actions) >= most
    measures: Measures = {
        "return": lambda _: float(weights @ [move.reward for move in moves]),
        "regret": lambda _: np.inf if over and not end else float(weights @ costs),
        "steps": lambda _: sum(move.action is not None for move in moves),
        "visits": lambda cells: sum(move.origin in cells for move in moves),
        "ends": lambda cells: end in cells if cells else end is not None,
    }
    worst = moves[int(np.argmax(costs))] if any(costs) else None
    return Trial(measures, over, start=start, moves=tuple(moves), worst=worst, answer=best)


def _learn(best: Solution, robot: Robot, check: Check) -> Trial:
    world, method = best.world, LEARNERS[robot.method]
    results: list[Learned] = []
    snapshots: list[Snapshot] = []
    for seed in range(robot.seeds):
        run = method.start(world, {**robot.settings, "seed": seed})
        pauses = 1 if seed else PICTURES
        for pause in range(1, pauses + 1):
            practise(run, steps=robot.steps * pause // pauses - run.steps, on_slice=check)
            if not seed:
                snapshots.append(run.snapshot())
        results.append(run.result())
    policy = _with_ties(results[0])
    truth = evaluate(world, policy) if method.kind == "passive" else best
    scorer = cache(lambda: complete(scorer_for(world, best)))

    def measures_of(result: Learned) -> Measures:
        returns, values = result.undiscounted_returns, result.by_state
        errors = (values.utilities - truth.by_state.utilities)[values.policy >= 0]
        return {
            **_policy_measures(best, _with_ties(result)),
            "learned": lambda _: complete(scorer().score(_with_ties(result))),
            "earned": lambda _: float(returns.mean()) if returns.size else -np.inf,
            "error": lambda _: float(np.sqrt(np.mean(errors**2))),
        }

    runs = list(map(measures_of, results))

    def mean(name: str) -> Callable[[tuple[XY, ...]], float]:
        return lambda cells: fmean(measures[name](cells) for measures in runs)

    means = {name: mean(name) for name in runs[0]}
    return Trial(means, policy=policy, snapshots=tuple(snapshots), answer=results[0])
