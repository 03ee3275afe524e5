"""A learner at work: what the window, the command line and Python drive."""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from gridlab.core.learners.machinery import arrays
from gridlab.core.learners.machinery.episodes.given_step import GivenStep, usual_reward
from gridlab.core.learners.machinery.episodes.loop import episode_loop
from gridlab.core.learners.machinery.episodes.rollout import LOG_CAPACITY, Rollout, playable_mdp
from gridlab.core.learners.machinery.episodes.step_limit import MOST_STEPS, step_limit
from gridlab.core.learners.machinery.experience import EXIT, Terms
from gridlab.core.learners.machinery.exploration.choice import FollowedPolicy, followed_policy
from gridlab.core.learners.machinery.exploration.tours import new_tours
from gridlab.core.learners.machinery.learner import (
    AUTOMATIC,
    DECAYS,
    Exploration,
    Hyperparameters,
    Learner,
)
from gridlab.core.learners.machinery.options import FIXED_AT_START
from gridlab.core.learners.machinery.readings import Readings, total_tries
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.mdp.initial import initial_utilities
from gridlab.core.mdp.policy import Policy, PolicyLike
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import CHOOSES, EXITS, action_counts
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.kernels import Kernel
from gridlab.core.support.rng import new_rng
from gridlab.core.support.settings import Settings

_UNROLLED_ACTIONS = (4, 8)
"""Each number of actions that is unrolled is compiled anew, so only the usual ones are."""
_INTERPRETED_STEPS = 5000
"""Of Q-learning's, in a call that runs as Python. After each, the compiled code may be ready."""


class LearnerRun(Readings):
    """A method's subclass names its update rule, makes its memory, and tells its arithmetic.

    The *memory* is a named tuple of arrays, settings and further such tuples. Its first field holds
    the estimates: a vector, or a table with a column for each action.
    """

    choose: Any
    update: Any
    """The helpers by which it picks an action, and learns from a step: see `episode_loop`."""
    alpha_halved: ClassVar[float] = 60.0
    """Russell and Norvig's schedule."""
    can_copy: ClassVar[bool] = True
    growing: ClassVar[tuple[str, ...]] = ()
    """The fields of the memory that `_make_room` lengthens."""
    unsaved: ClassVar[tuple[str, ...]] = ("action_counts", "scratch", "policy.row", "policy.bounds")
    """The arrays that come from the problem and the settings, or hold nothing between steps."""
    steps_a_call: ClassVar[int] = 1 << 20
    longest_episode: ClassVar[int] = MOST_STEPS
    divergence: ClassVar[str] = (
        "accumulating traces overshoot when α is large. Lower α or λ, let α decay, or use "
        "replacing traces"
    )
    """Why the estimates may grow without bound, and the remedy."""

    def __init__(self, world: Problem, method: str, settings: Settings) -> None:
        super().__init__(world, method, settings)
        self.rollout = Rollout()
        initial = settings.get("initial")
        self._initial = 0.0 if initial is None else initial
        self._enter()
        self._start_afresh(new_rng(settings["seed"]))
        self.rollout.begin(self.learner.rng)

    # What a method supplies.

    @abstractmethod
    def _new_memory(self) -> Any:
        """Before any experience, under the present `settings`."""

    def _carry_memory(self, old: Any, remapping: StateRemapping) -> None:
        """After a change of world, fill in the fields that are tables by state, from the `old`."""
        for was, table in zip(old, self.memory, strict=True):
            if isinstance(table, np.ndarray) and len(was) == len(remapping.states):
                if table.dtype == np.float64:
                    remapping.carry(was, table)
                elif table.dtype == np.int64:
                    remapping.carry_counts(was, table)

    def _make_room(self, steps: int) -> None:
        """Kernels cannot allocate, so a memory that grows must be ready for this many steps."""

    @property
    def step_cost(self) -> int:
        """About how many of Q-learning's steps one of its own is worth in time."""
        return 10 if self.settings.get("lam") else 1  # a step then updates dozens of traces

    def _hyperparameters(self) -> Hyperparameters:
        gamma, alpha = self.mdp.gamma, self.settings.get("alpha")
        alpha = DECAYS if alpha is None else alpha
        return Hyperparameters(gamma, gamma, alpha, self.alpha_halved, Exploration())

    def _enter(self) -> None:
        mdp, settings = playable_mdp(self.world), self.settings
        limit = step_limit(mdp, settings["max_steps"], not self.followed, self.longest_episode)
        self.rollout.enter(self.world, settings["starts"] == "anywhere", limit)

    def _followed_policy(self) -> FollowedPolicy:
        followed = self.followed or Policy(np.zeros(0, np.uint8))
        return followed_policy(followed.table(self.mdp.n_actions))

    def _initial_u(self) -> Floats:
        return np.append(initial_utilities(self.world, self._initial), 0.0)

    def _start_afresh(self, rng: Any) -> None:
        n = self.mdp.n_actions
        counts = np.append(action_counts(self.mdp), 0).astype(np.int32)
        tries = np.zeros((len(counts), n), np.int64)
        tours = new_tours(counts[:0] if self.followed else counts, n)
        settings, policy = self._hyperparameters(), self._followed_policy()
        self.learner = Learner(settings, tries, counts, tours, policy, np.zeros(n), rng)
        self._wound_back = np.zeros(len(counts), np.int64)
        self.memory = self._new_memory()

    # Running.

    def advance(self, budget: int, episodes: int | None = None) -> None:
        """Take up to `budget` steps, stopping early once `episodes` more episodes have finished."""
        last_step = self.steps + budget
        last_episode = self.episodes + (budget if episodes is None else episodes)
        while self.steps < last_step and self.episodes < last_episode:
            self._call(last_step - self.steps, last_episode - self.episodes)

    def step(self, action: int | None = None) -> Any:
        """One step, with `action` in place of the learner's own choice if it is given."""
        if action is not None:
            if self._role(self.current_state) == CHOOSES:
                self.rollout.steer(self.world.layout.action(self.current_state, action))
            if self.learner.settings.exploration.kind == AUTOMATIC:  # no tour takes the wheel
                self.learner.tours.schedule[["touring", "left"]] = False, 2
        self._call(1, 1)
        return self.last_move

    def feed(self, step: GivenStep) -> Any:
        """Learn from one given experience, whether or not the world could have produced it."""
        self.feed_all([step])
        return self.last_move

    def feed_all(self, steps: Iterable[GivenStep]) -> None:
        now = self.rollout.now
        for step in map(cache(self._completed), steps):
            self.rollout.dictate(step)
            now["given_steps"] += 1
            if now["given_steps"] == 1:
                self._apply_settings()
            self._call(1, 1, given=True)

    def _completed(self, step: GivenStep) -> GivenStep:
        """With the action and the reward, if it leaves them unsaid."""
        s_next = self.mdp.n_states if step.s_next is None else step.s_next
        a = EXIT if self._role(step.s) == EXITS else step.a
        a = self._unnamed_action(step) if a is None else a
        r = usual_reward(self.mdp, step.s, a, s_next) if step.r is None else step.r
        return replace(step, a=a, r=r)

    def _unnamed_action(self, step: GivenStep) -> int:
        layout = self.world.layout
        here = layout.show(step.s)
        example = f"{here}, {layout.action_names(step.s)[0]}, -0.04, {here}"
        raise GridlabError(
            f"{self.method} learns about actions, and a list of {layout.noun}s names none. Give "
            f"rows of s, a, r, s′ such as: {example}. Or use a passive learner."
        )

    def _call(self, steps: int, episodes: int, given: bool = False) -> None:
        steps, episodes = min(steps, self.steps_a_call), min(steps, episodes, LOG_CAPACITY)
        self.rollout.prepare(self.followed, episodes)
        self.rollout.now["given"], self.score, self.conclusion = given, None, ""
        self._run_loop(steps, episodes)
        if not math.isfinite(Terms(*self.rollout.terms).after):
            raise GridlabError(f"The estimates have grown without bound: {self.divergence}.")

    @property
    def loop(self) -> Kernel:
        n = self.mdp.n_actions
        return episode_loop(self.choose, self.update, n if n in _UNROLLED_ACTIONS else 0)

    def _run_loop(self, steps: int, episodes: int) -> None:
        loop = self.loop
        if loop.is_interpreted():
            steps = min(steps, 1 + _INTERPRETED_STEPS // self.step_cost)
        self._make_room(steps)
        loop(self.rollout.environment, self.learner, self.memory, (steps, episodes))

    # Changes in mid-run.

    def retune(self, settings: Settings) -> bool:
        """Carry on under a checked value for every setting, unless that needs a fresh start."""
        for name in self.settings.keys() & FIXED_AT_START:
            old, new = self.settings[name], settings[name]
            if old is not new and not np.array_equal(old, new):
                return False
        if any(settings.get(name) != self.settings.get(name) for name in ("lam", "n")):
            self.rollout.now["first"] = True  # another rule would not know the recent steps
        self.settings = settings
        self._enter()
        self._apply_settings()
        own = arrays.arrays_of(self.memory, "memory")
        self.memory = arrays.with_arrays(self._new_memory(), "memory", own)
        return True

    def _apply_settings(self) -> None:
        self.learner = self.learner._replace(settings=self._hyperparameters())

    def change_world(self, world: Problem, policy: PolicyLike | None = None) -> None:
        """Carry on in `world` with what has been learned, as far as it still applies.

        A robot that follows a policy takes up `policy`, if one is given.
        """
        if world.same_problem(self.world):
            self.world = world
            return
        playable_mdp(world)
        old, memory, now = self.learner, self.memory, self.rollout.now
        seen, by_state = self._wound_back + total_tries(old.tries), not np.isscalar(self._initial)
        remapping = StateRemapping(world.layout.remap(self.world.layout), (seen > 0) | by_state)
        self.world, self._initial = world, 0.0 if by_state else self._initial
        self._enter()
        self._start_afresh(old.rng)
        remapping.carry_counts(old.tries, self.learner.tries)
        remapping.carry(seen, self._wound_back)
        self._wound_back -= total_tries(self.learner.tries)
        self._carry_memory(memory, remapping)
        now["s"], now["first"], now["from_s"] = remapping.states[now["s"]], True, -1
        now["outlasted"] = now["stayed"] = 0
        if now["s"] < 0:
            self.rollout.begin(old.rng)

    # Saving, resuming and copying.

    def _arrays(self) -> arrays.Arrays:
        found = {"now": self.rollout.state, "terms": self.rollout.terms, "seen": self._wound_back}
        found |= arrays.arrays_of(self.learner, "learner") | arrays.arrays_of(self.memory, "memory")
        return {name: array for name, array in found.items() if not name.endswith(self.unsaved)}

    def state(self) -> arrays.Arrays:
        """All that `restore` needs, in plain arrays of their own."""
        found = self._arrays() | {"log": self.rollout.finished().T}
        return {name: array.copy() for name, array in found.items()}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Go on, bit for bit, from the `state` of a run with this world, method and settings."""
        like = self._arrays() | {"log": np.empty((0, 3))}
        state = arrays.checked_copies(state, like, ("log", *self.growing))
        counts = self.learner.action_counts
        arrays.check_sound(arrays.with_arrays(self.memory, "memory", state), "memory", counts)
        for name, table in like.items():
            by_action = table.shape == self.learner.tries.shape and table.dtype == float
            if by_action and (np.isneginf(table) != np.isneginf(state[name])).any():
                raise arrays.damaged(f"{name} is for other actions")
        if not self.rollout.could_resume(state["now"][0], counts):
            raise arrays.damaged("the robot is where it cannot be")
        self._take_up(state)

    def _take_up(self, state: arrays.Arrays) -> None:
        self.learner = arrays.with_arrays(self.learner, "learner", state)
        self.memory = arrays.with_arrays(self.memory, "memory", state)
        self._wound_back = state["seen"]
        self.rollout = self.rollout.resumed(state["now"], state["terms"], state["log"].T)
        self._apply_settings()

    def state_bytes(self) -> tuple[Bytes, ...]:
        """The arrays of `state`, as bytes, and not copied."""
        return tuple(array.reshape(-1).view(np.uint8) for array in self._arrays().values())

    def for_each_seed(self, seeds: Iterable[int]) -> Iterator[Self]:
        """This new run, wound back to begin with each seed in turn. That beats making new ones."""
        memory, rng = self.memory, self.learner.rng
        # Unlike NumPy, a memoryview copies without letting go of the GIL.
        views = [array.data for array in self.state_bytes()]
        blank = [(view, bytes(view)) for view in views]
        for seed in seeds:
            for view, at_first in blank:
                view[:] = at_first
            self.settings = {**self.settings, "seed": seed}
            self.memory, rng[:] = memory, new_rng(seed)
            self.rollout.kept = []
            self.rollout.begin(rng)
            yield self

    def copy(self) -> Self:
        """A run that goes on as this one would, and shares only the world's tables with it."""
        twin = copy.copy(self)
        twin.learner = self.learner._replace(scratch=self.learner.scratch.copy())
        twin._take_up(self.state())
        return twin

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self._arrays().values())
