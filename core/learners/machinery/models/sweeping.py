"""Prioritised sweeping: how ADP keeps its utilities in step with a model that keeps changing.

Throughout, Q(s,a) = Σ P(s′|s,a) (r + γ U(s′)) under the estimated model. A state is queued when
its U no longer agrees with its Q. Then the change is passed to the actions that lead there, one
term each (the small backups of van Seijen and Sutton 2013).
"""

from collections.abc import Callable
from typing import NamedTuple

from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.learner import Learner, steady_discount
from gridlab.core.learners.machinery.models.model import NONE, EstimatedModel, look_ahead, observe
from gridlab.core.learners.machinery.models.priority_queue import PriorityQueue, promote, take_first
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper

WORTH_SPREADING = 1e-5
"""A change matters if it is this large a part of the utility."""
_AT_AN_ENDING = 50
"""How many steps' worth of backups an ending brings, since it tends to change the most."""


class AdpMemory(NamedTuple):
    q: Floats
    u: Floats
    model: EstimatedModel
    queue: PriorityQueue
    backups: int
    """The allowance of a step."""
    overspent: Ints
    """(1,): backups beyond the allowance, which later steps pay off."""


Utility = Callable[[Learner, AdpMemory, int], float]
"""What U(s) should be, given Q(s, ·)."""


@helper
def _reconsider(memory: AdpMemory, s: int, should_be: float, threshold: float) -> None:
    gap = abs(should_be - memory.u[s])
    if gap > threshold * abs(memory.u[s]) + 1e-300:  # below that, numbers are slow to multiply
        promote(memory.queue, s, gap)


@helper
def spread(
    utility: Utility, learner: Learner, memory: AdpMemory, allowance: int, threshold: float
) -> int:
    """Work through the queue for about `allowance` backups. Returns how many it made."""
    q, u, model, queue = memory.q, memory.u, memory.model, memory.queue
    backups = 0
    while queue.size[0] > 0 and backups < allowance:
        changed = take_first(queue)
        changed_to = utility(learner, memory, changed)
        change, u[changed] = changed_to - u[changed], changed_to
        backups += 1
        i = model.way_in[changed]
        while i != NONE:
            outcome = model.outcomes[i]
            p, a, i = outcome["s"], outcome["a"], outcome["other_way_in"]
            chance = outcome["count"] / model.counts[p, a]
            # Under a discount that came and went, falls and rises would not cancel.
            q[p, a] += chance * steady_discount(learner, outcome["reward"]) * change
            _reconsider(memory, p, utility(learner, memory, p), threshold)
            backups += 1
    return backups


@helper
def sweep(utility: Utility, learner: Learner, memory: AdpMemory, step: Experience) -> Terms:
    """Count the step into the model, and spread the largest of the changes that follow."""
    q, u, model, overspent = memory.q, memory.u, memory.model, memory.overspent
    before, onward = u[step.s], u[step.s_next]

    observe(model, step)
    target = q[step.s, step.a] = look_ahead(learner, model, u, step.s, step.a)
    for s in (step.s, step.s if step.ended else step.s_next):
        _reconsider(memory, s, utility(learner, memory, s), WORTH_SPREADING)

    allowance = memory.backups * (_AT_AN_ENDING if step.ended else 1) - overspent[0]
    backups = spread(utility, learner, memory, allowance, WORTH_SPREADING)
    overspent[0] = max(0, backups - allowance)
    return Terms(before, onward, target, 1.0, u[step.s], backups, UNDECIDED)
