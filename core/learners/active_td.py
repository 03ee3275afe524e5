"""Active TD (Russell and Norvig 3rd ed., section 21.3.2): TD utilities, and a model to act."""

from typing import NamedTuple

from gridlab.core.learners.machinery.experience import Change, Experience
from gridlab.core.learners.machinery.exploration import explore
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.model import Model, new_model, observe, weigh_actions
from gridlab.core.learners.machinery.modelling import ModellingRun
from gridlab.core.learners.machinery.options import ALPHA, COMMON, EXPLORING, LAMBDA, TRACES
from gridlab.core.learners.machinery.state_remapping import Relocation
from gridlab.core.learners.machinery.tables import Learner, initial_estimates
from gridlab.core.learners.machinery.traces import Traces, new_traces
from gridlab.core.learners.passive_td import td_arithmetic, td_update
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.move import Move


class Memory(NamedTuple):
    model: Model
    traces: Traces


@helper
def by_looking_ahead(learner: Learner, memory: Memory, s: int) -> int:
    weigh_actions(memory.model, learner.q, learner.u, learner.knobs, s)
    return explore(learner, s)


@helper
def active_td(learner: Learner, memory: Memory, step: Experience) -> Change:
    """The passive learner's update, with the step also counted into the model."""
    observe(memory.model, step)
    return td_update(learner, memory.traces, step)


@kernel
def _loop(course: Course, learner: Learner, memory: Memory, limits: Limits) -> Progress:
    return episode_loop(by_looking_ahead, active_td, course, learner, memory, limits)


class ActiveTd(ModellingRun):
    loop = _loop
    tables_are_current = False

    def _new_memory(self) -> Memory:
        return Memory(new_model(len(self.learner.u)), new_traces())

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        return td_arithmetic(move, change, self.world.discount)

    def _utilities(self, cells: Ints) -> Floats:
        return self.learner.u.take(cells)

    def _action_values(self, cells: Ints) -> Floats:
        self._weigh(cells)
        return super()._action_values(cells)

    def q_at(self, cells: Ints) -> None:
        return None

    def _carry_memory(self, relocation: Relocation) -> None:
        super()._carry_memory(relocation)
        # Q is only a scratch pad here, and must not bring along what a viewer had worked out.
        self.learner.q[:] = initial_estimates(self.world, self.settings["initial"])[0]


ACTIVE_TD = Method(
    "active-td",
    "Active TD",
    "active",
    "Learns utilities by TD, and where each action leads, so as to head for the best neighbour.",
    "U(s) ← U(s) + α [r + γ U(s′) − U(s)]",
    (ALPHA, *EXPLORING, LAMBDA, TRACES, *COMMON),
    ActiveTd,
)
