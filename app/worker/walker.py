"""Robots on the move: at any speed, at the end of a story, or with a person at the wheel."""

import secrets
import time
from collections.abc import Callable
from dataclasses import replace

from gridlab.app.worker.clock import EACH_MOVE_SHOWN, Clock
from gridlab.app.worker.driving_score import DrivingScore
from gridlab.app.worker.messages import RobotPath, RunFrame
from gridlab.core.api import Pace
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.results import Solution
from gridlab.core.series import RunHistory
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

CLIP_MOVES, CLIP_SECONDS = 10, 0.07
"""At high speed the board plays clips of consecutive moves, and skips what lies between."""
SAMPLE_SPACING = 0.04
"""At full speed, samples are this share of the episodes since the last change apart."""
CLIPPED_SIDE = 48
"""In a larger world a clip would be too small to see, so the robot leaps instead."""
CLOSING_SECONDS, SLOWEST_MOVE, LAST_LOOK = 7.0, 0.3, 0.8
"""The longest that a closing walk may take, that one move may take, and the rest at its end."""
MOST_MOVES, TRIES = 600, 5
"""The episode with the middle return is shown, so that it is neither lucky nor unlucky."""
DRIVEN_SECONDS = 0.25


class Walker:
    """Moves a robot, records its episodes, and keeps what the board can show of it."""

    def __init__(self, run: LearnerRun, history: RunHistory | None = None) -> None:
        self.run = run
        self.history = history or RunHistory(run.world)
        self._pace = Pace()
        self._recorded, self._changed_at = run.episodes, 0
        self._clip: list[Move] = []
        self._screen_free_at = 0.0
        self._clipping = self._behind = False
        """Whether the run has moved on from the end of the path."""
        self._path = self._path_of(())

    def fill(self, frame: RunFrame) -> RunFrame:
        run = self.run
        if self._behind and not (frame.playing and self._clipping):
            move, self._behind = run.last_move, False
            self._path = self._path_of((move,) if move else ())
            self._clip.clear()
        progress = replace(frame.progress, episodes=run.episodes, steps=run.steps, cuts=run.cuts)
        return replace(frame, robot=self._path, progress=progress, notice=run.notice)

    def show(self, moves: tuple[Move, ...], seconds: float) -> bool:
        """Take note of single steps that the run has just taken. True if an episode is over."""
        self._path, self._behind = self._path_of(moves, seconds), False
        self._clip.clear()
        return self._record()

    def walk(self, steps: float, clock: Clock, sample: Callable[[], None] = lambda: None) -> bool:
        """Take up to `steps`, in one slice. False once the episodes asked for are over.

        `sample` is called after the slice, and within it while the run is young.
        """
        rate, one_episode = clock.rate, clock.one_episode
        last_episode = clock.last_episode(self.run.episodes)
        self._clipping = not one_episode and max(self.run.world.shape) <= CLIPPED_SIDE

        def advance(budget: int) -> None:
            run = self.run
            last_step, due = run.steps + budget, self._next_sample()
            while run.steps < last_step and run.episodes < last_episode:
                if self._clipping and time.perf_counter() >= self._screen_free_at:
                    self._add_to_clip(run.step())
                else:
                    run.advance(last_step - run.steps, int(min(due, last_episode)) - run.episodes)
                if run.episodes >= due:
                    sample()
                    due = self._next_sample()

        if rate <= EACH_MOVE_SHOWN:
            if self.show((self.run.step(),), move_seconds(rate)):
                sample()
        else:
            self._behind = True
            one_slice(self._pace, advance, steps)
            if self._record():
                sample()
        return self.run.episodes < last_episode

    def skip(self, steps: int) -> None:
        """Take up to `steps`, in one slice, unseen and unrecorded."""
        one_slice(self._pace, self.run.advance, steps)
        self.run.take_episodes()
        self._recorded, self._behind = self.run.episodes, True

    def change_world(self, world: World, policy: PolicyLike | None = None) -> None:
        differs = not world.same_problem(self.run.world)
        self.run.change_world(world, policy)
        if differs:
            self._record()
            self.history.change_world(world)
            self._changed_at = self.run.episodes
            self._path, self._behind, self._screen_free_at = self._path_of(()), False, 0.0
            self._clip.clear()

    def _path_of(self, moves: tuple[Move, ...], seconds: float = 0.0) -> RobotPath:
        # After its last move the robot is seen where it ended, not where the next episode begins.
        run = self.run
        situation = moves[-1].situations[1] if moves else run.current_state // run.world.tiles.size
        return RobotPath(run.position, moves, seconds, situation)

    def _next_sample(self) -> int:
        episodes = self.run.episodes
        return episodes + 1 + int(SAMPLE_SPACING * (episodes - self._changed_at))

    def _add_to_clip(self, move: Move) -> None:
        self._clip.append(move)
        if len(self._clip) == CLIP_MOVES:
            self._path = self._path_of(tuple(self._clip), CLIP_SECONDS)
            self._screen_free_at = time.perf_counter() + CLIP_MOVES * CLIP_SECONDS
            self._clip.clear()

    def _record(self) -> bool:
        before, self._recorded = self._recorded, self.run.episodes
        if self._recorded > before:
            self.history.add_episodes(self.run.take_episodes())
        return self._recorded > before


def one_slice(pace: Pace, advance: Callable[[int], object], steps: float) -> None:
    """Of up to `steps`. A short one says nothing of the pace, and leaves it as it is."""
    pace.slice(advance) if steps >= pace.budget else advance(int(steps))


def move_seconds(rate: float) -> float:
    """A move's animation leaves a short rest before the next."""
    return min(0.9 / rate, 0.7)


class ClosingWalk:
    """The episode that ends a story: the robot shows what it has learned, and does not explore."""

    def __init__(self, learner: LearnerRun) -> None:
        robot = follow(learner.world, learner.policy())
        episodes = [episode_of(robot, MOST_MOVES)]
        # A robot that is still on its way would not begin the next episode at the start.
        while len(episodes) < TRIES and episodes[-1][-1].ended:
            episodes.append(episode_of(robot, MOST_MOVES))
        episodes.sort(key=lambda moves: sum(move.reward for move in moves))
        moves = episodes[len(episodes) // 2]
        seconds = min(CLOSING_SECONDS / len(moves), SLOWEST_MOVE)
        self.path = RobotPath(moves[-1].arrived, moves, seconds, moves[-1].situations[1])
        self.under_way = True
        self.rate = 1 / seconds
        self._ends_at = time.perf_counter() + seconds * len(moves) + LAST_LOOK

    def goes_on(self) -> bool:
        self.under_way = time.perf_counter() < self._ends_at
        return self.under_way


def episode_of(robot: LearnerRun, most_moves: int) -> tuple[Move, ...]:
    moves: list[Move] = []
    episodes = robot.episodes
    while robot.episodes == episodes and len(moves) < most_moves:
        moves.append(robot.step())
    return tuple(moves)


class Driver:
    def __init__(self, world: World, learner: Walker | None) -> None:
        """`learner` is the robot of a learner that is to learn from the driving."""
        self.learner = learner
        self.walker = learner or Walker(follow(world, "random", secrets.randbits(63)))
        self._score = DrivingScore()

    def change_world(self, world: World) -> None:
        if world is not self.walker.run.world:
            self.walker.change_world(world)
        self._score = DrivingScore()

    def drive(self, action: int, best: Solution) -> None:
        run = self.walker.run
        moves: list[Move] = []
        # A terminal leaves no choice, so its exit needs no key.
        while not moves or run.world[run.position].terminal:
            episodes = run.episodes
            moves.append(run.step(action))
            self._score = self._score.after(moves[-1], best, run.episodes > episodes)
        self.walker.show(tuple(moves), DRIVEN_SECONDS)

    def fill(self, frame: RunFrame) -> RunFrame:
        update = frame.update if self.learner else None
        return replace(
            self.walker.fill(frame), update=update, notice=frame.notice, score=self._score
        )
