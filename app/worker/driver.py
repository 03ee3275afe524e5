"""A person at the wheel."""

import secrets
from dataclasses import replace

from gridlab.app.worker.driving_score import DrivingScore
from gridlab.app.worker.messages import RunFrame
from gridlab.app.worker.walker import Walker
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.mdp.results import Solution
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

MOVE_SECONDS = 0.25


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
        self.walker.show(tuple(moves), MOVE_SECONDS)

    def fill(self, frame: RunFrame) -> RunFrame:
        run = self.walker.run
        progress = replace(frame.progress, episodes=run.episodes, steps=run.steps, cuts=run.cuts)
        update = frame.update if self.learner else None
        return replace(
            frame,
            update=update,
            robot=self.walker.path(False),
            progress=progress,
            score=self._score,
        )
