"""Active TD (Russell and Norvig 3rd ed., section 21.3.2): TD utilities, and a model to act."""

from typing import NamedTuple

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.credit.traces import Traces, new_traces
from gridlab.core.learners.machinery.experience import Experience, Terms, no_update, with_others
from gridlab.core.learners.machinery.exploration.choice import max_value
from gridlab.core.learners.machinery.exploration.strategies import explore
from gridlab.core.learners.machinery.learner import Learner
from gridlab.core.learners.machinery.models.model import EstimatedModel, observe, weigh_actions
from gridlab.core.learners.machinery.models.modelling import ModellingRun
from gridlab.core.learners.machinery.options import ACTIVE, ALPHA, EXPLORING, LAMBDA, TRACES
from gridlab.core.learners.machinery.readings import Readings
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.learners.passive_td import td_arithmetic, td_lambda, td_zero
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    u: Floats
    traces: Traces
    model: EstimatedModel
    q: Floats
    """Worked out from `u` and `model` whenever it is needed."""


@helper
def by_looking_ahead(learner: Learner, memory: Memory, s: int) -> int:
    weigh_actions(learner, memory.model, memory.q, memory.u, s)
    return explore(learner, memory.q[s], s)


@helper
def active_td(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """The passive learner's update, with the step also counted into the model.

    U is the utility of what the learner does, so a tour's step counts only if it would do the same.
    """
    q, is_own = memory.q, True
    if step.touring:
        weigh_actions(learner, memory.model, q, memory.u, step.s)
        is_own = q[step.s, step.a] == max_value(q[step.s])
    observe(memory.model, step)
    if not is_own:
        memory.traces.size[0] = 0
        return with_others(no_update(), -1)
    if memory.traces.lam:
        return td_lambda(learner, memory, step)
    return td_zero(learner, memory, step)


class ActiveTd(ModellingRun, ActiveRun):
    choose = staticmethod(by_looking_ahead)
    update = staticmethod(active_td)
    has_checkpoints = False
    _utilities, q_at = Readings._utilities, Readings.q_at  # the board shows U, not Q

    def _new_memory(self) -> Memory:
        traces = new_traces(self.settings)
        return Memory(self._initial_u(), traces, self._new_model(), self._initial_q())

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        if told.terms.others < 0:
            return ("Counted into the model. U stays, since the robot would have done otherwise.",)
        return td_arithmetic(told)

    def _action_values(self, states: Ints) -> Floats:
        self._weigh(states)
        return super()._action_values(states)


ACTIVE_TD = Method(
    "active-td",
    "Active TD",
    "active",
    "Learns utilities by TD, and where each action leads, so as to head for the best neighbour.",
    "U(s) ← U(s) + α [r + γ U(s′) − U(s)]",
    (ALPHA, *EXPLORING, LAMBDA, TRACES, *ACTIVE),
    ActiveTd,
)
