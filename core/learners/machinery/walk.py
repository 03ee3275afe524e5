"""The robot's way through its episodes, as seen from outside the kernel."""

from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.checkpoints import NO_ALBUM
from gridlab.core.learners.machinery.experience import EXIT, UNDECIDED
from gridlab.core.learners.machinery.loop import WALK, Course
from gridlab.core.learners.machinery.row import Row
from gridlab.core.mdp.problem import GIVEN, Step
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.rng import Rng
from gridlab.core.support.settings import Settings
from gridlab.core.world.cell import TERMINAL
from gridlab.core.world.legacy_mdp import DIRECTIONS, Mdp, build_mdp
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

LOG_CAPACITY = 1 << 17


class Episodes(NamedTuple):
    """One entry for each episode that ended or was cut short."""

    returns: Floats
    undiscounted: Floats
    lengths: Ints


def check_playable(world: World) -> None:
    if not world.starts.size:
        raise GridlabError(
            "The robot has nowhere to begin: every cell is a wall, cliff or terminal. "
            "Add a floor or start cell."
        )


def playable_mdp(world: World) -> Mdp:
    check_playable(world)
    return build_mdp(world)


class Walk:
    """Owns the `Course` that the episode loop runs on, and the episodes that it has finished."""

    def __init__(self, world: World, settings: Settings, rng: Rng) -> None:
        self.world = world
        self.steps = 0
        self.episodes = 0
        self._rng = rng
        self._logged: list[Floats] = []
        mdp = playable_mdp(world)
        # Written at every step, so padded: it must share no cache line with another thread's run.
        walk = np.zeros(3, WALK)[1:2]
        self.course = Course(mdp, mdp.starts, 0, walk, np.empty((3, LOG_CAPACITY)), NO_ALBUM)
        self.now = self.course.walk[0]
        self.apply(settings)
        self._begin()

    def apply(self, settings: Settings) -> None:
        anywhere = settings["starts"] == "anywhere"
        begins = np.flatnonzero(self.world.kinds < TERMINAL) if anywhere else self.world.starts
        self.course = self.course._replace(
            begins=begins.astype(np.int32), max_steps=settings["max_steps"] or self.world.step_limit
        )

    def count(self, steps: int, episodes: int) -> None:
        """Take note of what a call of the loop did."""
        self.steps += steps
        self.episodes += episodes
        if episodes:
            self._logged.append(self.course.log[:, :episodes].copy())

    def finished(self, forget: bool) -> Episodes:
        returns, undiscounted, lengths = np.concatenate([np.empty((3, 0)), *self._logged], axis=1)
        if forget:
            self._logged.clear()
        return Episodes(returns, undiscounted, lengths.astype(np.int64))

    def steer(self, action: int) -> None:
        """Make `action` the next one, unless the robot can only exit."""
        now = self.now
        if self.course.mdp.kind[now["s"]] != TERMINAL:
            # Overruling an action that the learner has counted on breaks its chain of credit.
            now["first"] |= now["a"] not in (UNDECIDED, action)
            now["a"] = action

    def dictate(self, row: Row, action: int) -> None:
        """Make `row` the next step."""
        world, now = self.world, self.now
        s = world.index(row.s)
        s_next = world.tiles.size + 1 if row.s_next is None else world.index(row.s_next)
        if s != now["s"] or not now["given"]:
            self._break_off()
        now["s"], now["a"], now["s_next"] = s, action, s_next
        now["r"] = self._usual_reward(s, action, s_next) if row.r is None else row.r
        now["ended"], now["last"] = row.ends(world), row.ends(world) or row.cut
        now["a_next"] = UNDECIDED if row.a_next is None else row.a_next
        if row.s_next and world[row.s_next].terminal:
            now["a_next"] = EXIT

    def _usual_reward(self, s: int, a: int, s_next: int) -> float:
        """What the world pays for getting from `s` to `s_next`, or would if that could be done."""
        mdp, world = self.course.mdp, self.world
        by_falling = [world.tiles.size] if s_next in mdp.starts else []
        for lands in (s_next, *by_falling):
            for direction in (a, *range(DIRECTIONS)):
                if mdp.lands[s, direction] == lands:
                    return float(mdp.pays[s, direction])
        own = world[world.xy(s if mdp.has_exit else s_next)].reward
        return world.living_reward if own is None else own

    def move_to(self, world: World, settings: Settings, states: Ints) -> None:
        """Carry on in a changed world, in a new episode if the robot's cell has changed role."""
        self.course = self.course._replace(mdp=playable_mdp(world), album=NO_ALBUM)
        self.world = world
        self.apply(settings)
        self.now["s"], self.now["first"] = states[self.now["s"]], True
        if self.now["s"] < 0:
            self._break_off()
            self._begin()

    def latest_move(self) -> Move:
        now, world = self.now, self.world
        s, a, s_next = int(now["from_s"]), int(now["by_a"]), int(now["s_next"])
        reward, ended = float(now["r"]), bool(now["ended"])
        label = GIVEN if now["given"] else int(now["direction"])
        return world.layout.move(Step(s, a, label, reward, s_next, ended))

    def _break_off(self) -> None:
        """Cut the episode short, if it has begun."""
        now = self.now
        if now["length"]:
            self.course.log[:, 0] = now["discounted"], now["undiscounted"], now["length"]
            self.count(0, 1)
        self._reset()

    def _begin(self) -> None:
        self._reset()
        self.now["s"] = self.course.begins[int(self._rng[0]) % len(self.course.begins)]

    def _reset(self) -> None:
        now = self.now
        now["a"], now["first"], now["weight"] = UNDECIDED, True, 1
        now["length"] = now["discounted"] = now["undiscounted"] = 0
