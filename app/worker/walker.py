"""Moves a robot at any speed, records its episodes, and keeps what the board can show of it."""

import time
from collections.abc import Callable

from gridlab.app.worker.clock import EACH_MOVE_SHOWN, Clock
from gridlab.app.worker.messages import RobotPath
from gridlab.core.api import Pace
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.series import RunHistory
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

CLIP_MOVES, CLIP_SECONDS = 10, 0.07
"""At high speed the board plays clips of consecutive moves, and skips what lies between."""
SAMPLE_SPACING = 0.04
"""At full speed, samples are this share of the episodes since the last change apart."""
CLIPPED_SIDE = 48
"""In a larger world a clip would be too small to see, so the robot leaps instead."""


class Walker:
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

    def path(self, playing: bool) -> RobotPath:
        if self._behind and not (playing and self._clipping):
            move, self._behind = self.run.last_move, False
            self._path = self._path_of((move,) if move else ())
            self._clip.clear()
        return self._path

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
            self._pace.slice(advance) if steps >= self._pace.budget else advance(int(steps))
            if self._record():
                sample()
        return self.run.episodes < last_episode

    def skip(self, steps: int) -> None:
        """Take up to `steps`, in one slice, unseen and unrecorded."""
        self._pace.slice(self.run.advance) if steps >= self._pace.budget else self.run.advance(
            steps
        )
        self.run.take_episodes()
        self._recorded, self._behind = self.run.episodes, True

    def change_world(self, world: World, policy: PolicyLike | None = None) -> None:
        differs = not world.same_problem(self.run.world)
        self.run.change_world(world, policy)
        if differs:
            self._record()
            self.history.change_world(world)
            self._changed_at = self.run.episodes
            self._path, self._behind, self._screen_free_at = (
                self._path_of(()),
                False,
                0.0,
            )
            self._clip.clear()

    def _path_of(self, moves: tuple[Move, ...], seconds: float = 0.0) -> RobotPath:
        # After its last move the robot is seen where it ended, not where the next episode begins.
        situation = (
            moves[-1].situations[1]
            if moves
            else self.run.current_state // self.run.world.tiles.size
        )
        return RobotPath(self.run.position, moves, seconds, situation)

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


def move_seconds(rate: float) -> float:
    """A move's animation leaves a short rest before the next."""
    return min(0.9 / rate, 0.7)
