"""A run in which a user's Python object chooses and learns, and the episode loop does the rest."""

import inspect
import random
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path

import numpy as np

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.experience import UNDECIDED
from gridlab.core.learners.machinery.follow import Follower, Memory
from gridlab.core.learners.machinery.learner import Hyperparameters
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.policy import Policy, all_arrows
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Settings
from gridlab.core.world.cell import ACTIONS, CLIFF, TERMINAL, show_cell
from gridlab.core.world.world import World

SUPPLIED = ("gamma", "discount", "rng", "seed", "width", "height")
"""What an agent's constructor can ask for by name."""
_SMALL_WORLD = 10_000
"""Beyond this many cells, an agent is asked only for its estimates of cells that it has seen."""


class AgentError(GridlabError):
    """A fault in a user's agent. The text is their traceback, or says what was wrong."""


@contextmanager
def users_code() -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        report = traceback.TracebackException.from_exception(error)
        ours = (str(Path(__file__).parents[1]), inspect.getfile(contextmanager))
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
        raise AgentError("".join(report.format()).rstrip()) from error


class AgentRun(ActiveRun):
    loop = Follower.loop
    has_checkpoints = can_copy = False

    def __init__(self, agent: type, world: World, method: str, settings: Settings) -> None:
        super().__init__(world, method, settings)
        gamma, seed = world.discount, settings["seed"]
        values = (gamma, gamma, random.Random(seed), seed, world.width, world.height)
        offered = {**settings, **dict(zip(SUPPLIED, values, strict=True))}
        wanted = inspect.signature(agent).parameters
        arguments = {name: offered[name] for name in wanted if name in offered}
        for name, value in arguments.items():
            if type(wanted[name].default) is int and isinstance(value, float) and value % 1 == 0:
                arguments[name] = int(value)
        with users_code():
            self.agent = agent(**arguments)
        self._told_gamma = gamma if arguments.keys() & {"gamma", "discount"} else None

    def _new_memory(self) -> Memory:
        self._asked_at = np.full(self.world.tiles.size, -1)
        """The step at which the agent was last asked for its estimates of each cell."""
        self._q = self._initial_q()
        return Memory(self._initial_u(), Policy(all_arrows(self.mdp)).table(self.mdp.n_actions))

    def _hyperparameters(self) -> Hyperparameters:
        return LearnerRun._hyperparameters(self)

    def _call(self, steps: int, episodes: int, given: bool = False) -> None:
        walk, world = self.rollout, self.world
        s, a = self.position, int(walk.now["a"])
        if a == UNDECIDED or world.kinds.flat[walk.now["s"]] == TERMINAL:
            # On a terminal every action is the exit, which spares the agent a special case.
            a = self._act()
            walk.steer(a * (world.kinds.flat[walk.now["s"]] != TERMINAL))
        super()._call(1, 1, given)
        r, s_next, ended = float(walk.now["r"]), walk.now["s_next"], bool(walk.now["ended"])
        arrived = world.xy(s_next) if s_next < world.tiles.size else None
        with users_code():
            self.agent.learn(s, a, r, arrived, ended)
            if walk.now["over"] and hasattr(self.agent, "end_episode"):
                self.agent.end_episode()

    def _act(self) -> int:
        with users_code():
            action = self.agent.act(self.position)
        if isinstance(action, str) and action in ACTIONS:
            return ACTIONS.index(action)
        if isinstance(action, Integral) and int(action) in range(4):
            return int(action)
        raise AgentError(
            f"{self.method}.act({show_cell(self.position)}) returned {action!r:.40}. "
            "Return 0 (up), 1 (right), 2 (down) or 3 (left)."
        )

    def retune(self, settings: Settings) -> bool:
        """The agent has taken its own settings in at birth."""
        own = inspect.signature(type(self.agent)).parameters.keys() & settings.keys()
        return all(settings[n] == self.settings[n] for n in own) and super().retune(settings)

    @property
    def notice(self) -> str:
        if self._told_gamma not in (None, self.world.discount):
            return f"{self.method} was made for discount {self._told_gamma}. Reset to tell it anew."
        return super().notice

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        return ()

    def _ask(self, name: str, table: Floats, cells: Ints) -> Floats:
        """The agent's answers to its method `name` for `cells`, kept in `table` until it moves."""
        stale = (self._asked_at.take(cells) != self.steps) & (self.world.kinds.take(cells) < CLIFF)
        if self.world.tiles.size > _SMALL_WORLD:
            stale &= self.visits_at(cells) > 0
        for s in np.asarray(cells)[stale]:
            at = self.world.xy(s)
            if self.world.reward_timing == "entry" and self.world.kinds.flat[s] == TERMINAL:
                continue
            with users_code():
                answer = getattr(self.agent, name)(at)
            try:
                table[s] = np.asarray_chkfinite(answer, float).reshape(table[s].shape)
            except (TypeError, ValueError):
                needed = "a list of four finite numbers" if table.ndim == 2 else "a finite number"
                raise AgentError(
                    f"{self.method}.{name}({show_cell(at)}) returned {answer!r:.60}. "
                    f"Return {needed}."
                ) from None
            self._asked_at[s] = self.steps
        return table.take(cells, axis=0)

    @property
    def _has_q(self) -> bool:
        return hasattr(self.agent, "q_values")

    def _action_values(self, cells: Ints) -> Floats:
        if self._has_q:
            return self._ask("q_values", self._q, cells)
        # With no values to go by, its policy is what it has most often done.
        return self.learner.tries.take(cells, axis=0).astype(float)

    def _utilities(self, cells: Ints) -> Floats:
        if self._has_q:
            return super()._utilities(cells)
        if hasattr(self.agent, "utility"):
            return self._ask("utility", self.memory.u, cells)
        return np.full(np.shape(cells), np.nan)

    def q_at(self, cells: Ints) -> Floats | None:
        return super().q_at(cells) if self._has_q else None
