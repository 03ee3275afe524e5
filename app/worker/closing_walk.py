"""The episode that ends a story: the robot shows what it has learned, and does not explore."""

import time

from gridlab.app.worker.messages import RobotPath
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.world.move import Move

SECONDS, SLOWEST_MOVE, LAST_LOOK = 7.0, 0.3, 0.8
"""The longest that the walk may take, that one move may take, and the rest at its end."""
MOST_MOVES = 600
TRIES = 5
"""The episode with the middle return is shown, so that it is neither lucky nor unlucky."""


class ClosingWalk:
    def __init__(self, learner: LearnerRun) -> None:
        robot = follow(learner.world, learner.policy())
        episodes = [_episode(robot)]
        # A robot that is still on its way would not begin the next episode at the start.
        while len(episodes) < TRIES and episodes[-1][-1].ended:
            episodes.append(_episode(robot))
        episodes.sort(key=lambda moves: sum(move.reward for move in moves))
        moves = episodes[len(episodes) // 2]
        seconds = min(SECONDS / len(moves), SLOWEST_MOVE)
        self.path = RobotPath(moves[-1].arrived, moves, seconds, moves[-1].situations[1])
        self.under_way = True
        self.rate = 1 / seconds
        self._ends_at = time.perf_counter() + seconds * len(moves) + LAST_LOOK

    def goes_on(self) -> bool:
        self.under_way = time.perf_counter() < self._ends_at
        return self.under_way


def _episode(robot: LearnerRun) -> tuple[Move, ...]:
    moves: list[Move] = []
    episodes = robot.episodes
    while robot.episodes == episodes and len(moves) < MOST_MOVES:
        moves.append(robot.step())
    return tuple(moves)
