"""Any world as a Gymnasium environment. Importing this module registers the environments."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import load
from gridlab.core.gym.frames import Frames, text_frame
from gridlab.core.gym.table import Table
from gridlab.core.learners.machinery.options import MAX_STEPS
from gridlab.core.learners.machinery.walk import playable_mdp
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import PathLike
from gridlab.core.support.kernels import kernel
from gridlab.core.support.rng import Rng, new_rng
from gridlab.core.world.legacy_mdp import Mdp, sample_step
from gridlab.core.world.world import World

Info = dict[str, Any]


class GridlabEnv(gymnasium.Env[int, int]):
    """An observation is a cell's place in reading order. Actions: 0 up, 1 right, 2 down, 3 left."""

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: World | PathLike = "4x3",
        render_mode: str | None = None,
        max_steps: int | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        self.world = world if isinstance(world, World) else load(world)
        self.max_steps = MAX_STEPS.check(max_steps) or self.world.step_limit
        self._mdp = playable_mdp(self.world)
        self.P = Table(self._mdp)
        self.observation_space = gymnasium.spaces.Discrete(len(self.P))  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(4)  # type: ignore[assignment]
        self.s = int(self.world.starts[0])
        """The robot's cell. After an exit it is still the terminal."""
        self._rng = new_rng(0)
        self._length = 0
        self._ended = False

    @property
    def initial_state_distrib(self) -> Floats:
        return np.bincount(self.world.starts, minlength=len(self.P)) / len(self.world.starts)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self._rng[0] = self.np_random.bit_generator.random_raw()
        self.s = int(self.world.starts[self.np_random.integers(len(self.world.starts))])
        self._length, self._ended = 0, False
        return self.s, self._report()

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        if np.ndim(action) or action not in (0, 1, 2, 3):
            raise GridlabError(
                f"An action is 0 (up), 1 (right), 2 (down) or 3 (left), not {action!r:.40}."
            )
        reward, cells = 0.0, self.world.tiles.size
        if not self._ended:
            # People set `s` to try a cell out, and the kernel checks no bounds.
            s = range(cells)[self.s]
            _, reward, s_next, self._ended = _step(self._mdp, self._rng, s, int(action))
            self.s = s_next if s_next < cells else s
            self._length += 1
        observation = cells if self._ended and self._mdp.has_exit else self.s
        cut_short = not self._ended and self._length >= self.max_steps
        return observation, reward, self._ended, cut_short, self._report()

    def _report(self) -> Info:
        if self.render_mode == "human":
            self.render()
        return {"cell": self.world.xy(self.s)}

    def render(self) -> str | Bytes | None:
        if self.render_mode == "rgb_array":
            return self._frames.with_robot(self.s)
        if self.render_mode == "human":
            print(text_frame(self.world, self.s))
        return text_frame(self.world, self.s) if self.render_mode == "ansi" else None

    @cached_property
    def _frames(self) -> Frames:
        return Frames(self.world)


@kernel
def _step(mdp: Mdp, rng: Rng, s: int, a: int) -> tuple[int, float, int, bool]:
    return sample_step(mdp, rng, s, a)


gymnasium.register("Gridlab/World-v0", f"{__name__}:GridlabEnv")
for _name in builtin_names():
    gymnasium.register(f"Gridlab/{_name}-v0", f"{__name__}:GridlabEnv", kwargs={"world": _name})
