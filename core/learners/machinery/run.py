"""A learner at work: what the window, the command line and Python drive."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gridlab.core.learners.machinery.checkpoints import Album, blank_album
from gridlab.core.learners.machinery.experience import EXIT, Change
from gridlab.core.learners.machinery.options import FIXED_AT_START, knobs_of
from gridlab.core.learners.machinery.reach import can_end
from gridlab.core.learners.machinery.row import Row
from gridlab.core.learners.machinery.state_remapping import Relocation
from gridlab.core.learners.machinery.tables import Knobs, Learner, initial_estimates
from gridlab.core.learners.machinery.update import Update, show_experience
from gridlab.core.learners.machinery.walk import LOG_CAPACITY, Episodes, Walk
from gridlab.core.mdp.results import Learned
from gridlab.core.mdp.run import Run
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer
from gridlab.core.support.rng import new_rng
from gridlab.core.support.settings import Settings
from gridlab.core.world.cell import CLIFF, TERMINAL, XY, show_cell
from gridlab.core.world.legacy_mdp import Mdp
from gridlab.core.world.legacy_policy import Policy, PolicyLike
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

if TYPE_CHECKING:
    from gridlab.core.learners.machinery.model import Transition

_MOST_STEPS_A_CALL = 1 << 20
_FREE_WANDERING = (
    "At discount 1 with no living reward, wandering looks as good as arriving, so the learned "
    "arrows may go round in circles. A discount of 0.99 tells them apart."
)


class LearnerRun(Run):
    """Shows a table of Q. A method's subclass names its kernel and its memory."""

    loop: ClassVar[Any]
    """The method's kernel: `episode_loop` with its choice and its update rule."""
    tables_are_current: ClassVar[bool] = True
    """False if the estimates are worked out only when they are asked for."""

    def __init__(self, world: World, method: str, settings: Settings) -> None:
        super().__init__(world, method, settings)
        rng = new_rng(settings["seed"])
        self._walk = Walk(world, settings, rng)
        self._change: Change | None = None
        self._can_end: bool | None = None
        self._given_steps = 0
        self.learner = self._new_learner(rng)
        self._wound_back = np.zeros(len(self.learner.u), np.int64)
        self.memory: Any = self._new_memory()

    # What a method may add to the tables that all share.

    def _knobs(self) -> Knobs:
        return knobs_of(self.settings, self.world.discount)

    def _new_memory(self) -> object:
        return ()

    def _carry_memory(self, relocation: Relocation) -> None:
        """Bring the memory into a changed world."""
        self.memory = self._new_memory()

    def _make_room(self, steps: int) -> None:
        """Kernels cannot allocate, so a memory that grows must be ready for this many steps."""

    @abstractmethod
    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]: ...

    # Running.

    def advance(self, budget: int, episodes: int | None = None) -> None:
        """Take up to `budget` steps, stopping early once `episodes` more episodes have finished."""
        last_step = self.steps + budget
        last_episode = self.episodes + (budget if episodes is None else episodes)
        while self.steps < last_step and self.episodes < last_episode:
            self._call(last_step - self.steps, last_episode - self.episodes)

    def step(self, action: int | None = None) -> Move:
        """One step, with `action` in place of the learner's own choice if it is given."""
        if action is not None:
            self._walk.steer(checked_integer("action", action, 0, 3))
        self._call(1, 1)
        return self._walk.latest_move()

    def feed(self, row: Row) -> Move:
        """Learn from one given experience, whether or not the world could have produced it."""
        self.feed_all([row])
        return self._walk.latest_move()

    def feed_all(self, rows: Iterable[Row]) -> None:
        for row in rows:
            row.check(self.world)
            if self.world[row.s].terminal:
                action = EXIT
            else:
                action = self._unnamed_action(row) if row.a is None else row.a
            self._walk.dictate(row, action)
            self._call(1, 1, given=True)
            self._given_steps += 1

    def _unnamed_action(self, row: Row) -> int:
        raise GridlabError(
            f"{self.method} learns about actions, and a list of cells names none. Give rows of "
            f"s, a, r, s′ such as: {show_cell(row.s)}, up, -0.04, (1,2). Or use a passive learner."
        )

    def _call(self, steps: int, episodes: int, given: bool = False) -> None:
        limits = min(steps, _MOST_STEPS_A_CALL), min(episodes, LOG_CAPACITY), self.episodes
        self._make_room(limits[0])
        self._walk.now["given"] = given
        steps, episodes, change = self.loop(self._walk.course, self.learner, self.memory, limits)
        self._walk.count(steps, episodes)
        self._change = change = Change(*change)
        if not math.isfinite(change.after):
            raise GridlabError(
                "The estimates have grown without bound: accumulating traces overshoot when α is "
                "large. Lower α or λ, let α decay, or use replacing traces."
            )

    # Changes in mid-run.

    def retune(self, settings: Settings) -> bool:
        """Carry on under a checked value for every setting, unless that needs a fresh start."""
        for name in self.settings.keys() & FIXED_AT_START:
            old, new = self.settings[name], settings[name]
            if old is not new and not np.array_equal(old, new):
                return False
        self.settings = settings
        self.learner = self.learner._replace(knobs=self._knobs())
        self._walk.apply(settings)
        self._can_end = None
        return True

    def change_world(self, world: World, policy: PolicyLike | None = None) -> None:
        """Carry on in `world` with what has been learned, cell by cell (x, y).

        A robot that follows a policy takes up `policy`, if one is given.
        """
        if world.same_problem(self.world):
            self.world = self._walk.world = world
            return
        old, seen = self.learner, self._wound_back + _total(self.learner.tries)
        relocation = Relocation(self.world, world, seen)
        self._walk.move_to(world, self.settings, relocation.states)
        self.world, self._change, self._can_end = world, None, None
        self.learner = new = self._new_learner(old.rng)
        relocation.carry(old.q, new.q)
        relocation.carry(old.u, new.u)
        relocation.carry_counts(old.tries, new.tries)
        self._wound_back = np.zeros(len(new.u), np.int64)
        relocation.carry(seen, self._wound_back)
        self._wound_back -= _total(new.tries)
        self._carry_memory(relocation)

    def _new_learner(self, rng: Any) -> Learner:
        q, u = initial_estimates(self.world, self.settings.get("initial", 0.0))
        return Learner(q, u, np.zeros(q.shape, np.int64), np.zeros(0, np.uint8), self._knobs(), rng)

    # What there is to see.

    @property
    def mdp(self) -> Mdp:
        """The world's tables, which the update rules never see."""
        return self._walk.course.mdp

    @property
    def steps(self) -> int:
        return self._walk.steps

    @property
    def episodes(self) -> int:
        """How many have ended or been cut short."""
        return self._walk.episodes

    @property
    def moment(self) -> float:
        """Its place on an axis of episodes: halfway to the next while one is under way."""
        return self.episodes + 0.5 * bool(self._walk.now["length"])

    @property
    def position(self) -> XY:
        """Where the next step begins."""
        return self.world.xy(self._walk.now["s"])

    @property
    def last_move(self) -> Move | None:
        return None if self._change is None else self._walk.latest_move()

    @property
    def last_update(self) -> Update | None:
        if self._change is None:
            return None
        move = self._walk.latest_move()
        return Update(show_experience(move), self._arithmetic(move, self._change), self._change)

    @property
    def notice(self) -> str:
        """What the user should know about the run, or nothing."""
        world = self.world
        if self._walk.now["given"]:
            return ""
        if self._can_end is None:
            self._can_end = can_end(self._walk.course)
        if not self._can_end:
            return (
                "No terminal can be reached, so every episode stops at the step limit of "
                f"{self._walk.course.max_steps:,}."
            )
        if world.discount == 1 and world.living_reward > 0 and not self.followed:
            return "At discount 1, staying alive can gain for ever, and the estimates keep growing."
        if world.discount == 1 == self.learner.knobs.idle_gamma and not world.living_reward:
            return "" if self.followed else _FREE_WANDERING
        return ""

    @property
    def followed(self) -> Policy | None:
        """The fixed policy that the robot follows, if it has one."""
        return None

    def transitions(self, at: XY | None = None) -> tuple[Transition, ...] | None:
        """The estimated model, from one cell or from all, if the method keeps one."""
        return None

    def open_album(self, episodes: Ints) -> Album:
        """Pages that are filled in as these episodes finish. For `tables_are_current` alone."""
        album = blank_album(episodes, self.world.tiles.size)
        self._walk.course = self._walk.course._replace(album=album)
        return album

    def take_episodes(self) -> Episodes:
        """The episodes finished since the last call, which the run then forgets."""
        return self._walk.finished(forget=True)

    def utilities_at(self, cells: Ints) -> Floats:
        return np.where(self._kinds(cells) < CLIFF, self._utilities(cells), np.nan)

    def _utilities(self, cells: Ints) -> Floats:
        return _highest(self._action_values(cells))

    def _action_values(self, cells: Ints) -> Floats:
        return self.learner.q.take(cells, axis=0)

    def q_at(self, cells: Ints) -> Floats | None:
        q = self._action_values(cells)
        q[self._kinds(cells) >= TERMINAL] = np.nan
        return q

    def arrows_at(self, cells: Ints) -> Bytes:
        q = self._action_values(cells)
        best = np.where(self._kinds(cells) < TERMINAL, _highest(q), np.nan)
        return np.asarray(sum((q[..., a] == best) * np.uint8(1 << a) for a in range(4)))

    def visits_at(self, cells: Ints) -> Ints:
        seen: Ints = self._wound_back.take(cells) + _total(self.learner.tries.take(cells, axis=0))
        return seen

    def _kinds(self, cells: Ints) -> Bytes:
        return self.world.kinds.take(cells)

    def result(self) -> Learned:
        episodes = self._walk.finished(forget=False)
        return Learned(
            world=self.world,
            method=self.method,
            settings=self.settings,
            by_state=self.state_values(),
            mixed=self.followed is not None,
            returns=episodes.returns,
            undiscounted_returns=episodes.undiscounted,
            lengths=episodes.lengths,
            steps=self.steps,
            given_steps=self._given_steps,
            notice=self.notice,
        )


def _highest(q: Floats) -> Floats:
    """Several times faster than `q.max(axis=-1)`, which is slow on so short an axis."""
    best: Floats = np.maximum(np.maximum(q[..., 0], q[..., 1]), np.maximum(q[..., 2], q[..., 3]))
    return best


def _total(tries: Ints) -> Ints:
    total: Ints = np.einsum("...a->...", tries)
    return total
