"""Any world or table as a Gymnasium environment. Importing this registers the environments."""

import math
import operator
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from numpy.typing import NDArray

from gridlab.core.formats.display.frames import Frames, text_frame
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.worlds.files import BUILTIN_NAMES, grid_only, load
from gridlab.core.gym.table import TransitionTable, transition_table
from gridlab.core.learners.agents.stepper import Stepper
from gridlab.core.learners.machinery.episodes.rollout import playable_mdp
from gridlab.core.learners.machinery.episodes.step_limit import step_limit
from gridlab.core.learners.machinery.options import MAX_STEPS
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import PathLike
from gridlab.core.support.printing import printable
from gridlab.core.world.world import World

Info = dict[str, Any]


class _States(dict[int, tuple[int, Callable[[], Info]]]):
    """For each state that has been met, its number of actions and a maker of its `info`."""

    def __init__(self, problem: Problem, stepper: Stepper) -> None:
        self._problem, self._stepper = problem, stepper

    def __missing__(self, s: int) -> tuple[int, Callable[[], Info]]:
        problem, count = self._problem, len(self._stepper.rows(s))
        name = problem.layout.name(int(s))
        if isinstance(problem, World):
            self[s] = count, ({"cell": name[:2]} | ({"state": name} if name[2:] else {})).copy
        else:
            mask = (np.arange(self._stepper.n_actions) < count).astype(np.int8)
            self[s] = count, partial(_table_info, name, mask)
        return self[s]


def _table_info(name: object, mask: NDArray[np.int8]) -> Info:
    return {"state": name, "action_mask": mask.copy()}


class GridlabEnv(gymnasium.Env[int, int]):
    """An observation is a state's number: on a plain grid, its cell's place in reading order."""

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: Problem | PathLike = "4x3",
        render_mode: str | None = None,
        max_steps: int | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        self.world = world if isinstance(world, Problem) else load(world)
        self.max_steps = MAX_STEPS.check(max_steps)
        self._mdp = mdp = playable_mdp(self.world)
        if isinstance(self.world, World):
            has_end = self.world.reward_timing == "state"
        else:
            has_end = bool((mdp.offset == mdp.n_states).any())
            self.metadata = {**self.metadata, "render_modes": ["ansi", "human"]}
        if render_mode == "rgb_array":
            grid_only(self.world)
        self._observations = mdp.n_states + has_end
        self.observation_space = gymnasium.spaces.Discrete(self._observations)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(mdp.n_actions)  # type: ignore[assignment]
        self.s = int(mdp.starts[0])
        """The robot's state. After an exit it is still the terminal."""
        self._stepper = Stepper(mdp)
        self._states = _States(self.world, self._stepper)
        self._end, self._n_actions = mdp.n_states, mdp.n_actions
        self._length = 0
        self._exited = False

    @cached_property
    def P(self) -> TransitionTable:
        return transition_table(self._mdp, self._observations)

    @property
    def initial_state_distrib(self) -> Floats:
        chances = np.zeros(self._observations)
        chances[self._mdp.starts] = self._mdp.start_chances
        return chances

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        if seed is not None:
            super().reset(seed=seed)
        self.s = self._stepper.start(self.np_random.random)
        self._length, self._exited = 0, False
        if self.render_mode == "human":
            self.render()
        return self.s, self._states[self.s][1]()

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        try:
            a = operator.index(action)
        except TypeError:
            a = -1
        if not 0 <= a < self._n_actions:
            raise self._no_action(action)
        s, reward = self.s, 0.0
        count, info = self._states[s]
        if count and not self._exited:
            a = a if a < count else count - 1
            s, reward = self._stepper.step(int(s), a, self.np_random.random)
            self._length += 1
            if s == self._end:
                self._exited = True
            else:
                self.s = s
                count, info = self._states[s]
        if self.render_mode == "human":
            self.render()
        if self._exited or not count:
            return self._end if self._exited else s, reward, True, False, info()
        return s, reward, False, self._length >= (self.max_steps or math.inf), info()

    def _no_action(self, action: object) -> GridlabError:
        choices = f"0 to {self._n_actions - 1}"
        if isinstance(self.world, World):
            choices = ", ".join(f"{a} ({name})" for a, name in enumerate(self.world.actions))
        return GridlabError(f"An action is {choices}, not {action!r:.40}.")

    def render(self) -> str | Bytes | None:
        if self.render_mode == "rgb_array":
            return self._frames.with_robot(self.s)
        if self.render_mode == "human":
            print(self._text())
        return self._text() if self.render_mode == "ansi" else None

    def _text(self) -> str:
        if isinstance(self.world, World):
            return text_frame(self.world, self.s)
        return printable(one_line(self.world.layout.show(self.s))) + "\n"

    @cached_property
    def _frames(self) -> Frames:
        return Frames(grid_only(self.world))


def with_step_limit(env: gymnasium.Env[int, int]) -> gymnasium.Env[int, int]:
    """The last thing that `gymnasium.make` does, when it is known whether the user set a limit."""
    inner = env.unwrapped
    assert isinstance(inner, GridlabEnv)
    if inner.max_steps or (env.spec and env.spec.max_episode_steps):
        return env
    return gymnasium.wrappers.TimeLimit(env, step_limit(inner.world.mdp, None, True).soonest)


for _name, _arguments in {"World": {}, **{name: {"world": name} for name in BUILTIN_NAMES}}.items():
    gymnasium.register(
        f"Gridlab/{_name}-v0",
        f"{__name__}:GridlabEnv",
        additional_wrappers=(WrapperSpec("StepLimit", f"{__name__}:with_step_limit", {}),),
        disable_env_checker=True,  # the tests run the whole checker, and this one slows each step
        kwargs=_arguments,
    )
