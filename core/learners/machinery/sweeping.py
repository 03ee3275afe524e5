"""Prioritised sweeping: how ADP keeps its utilities in step with a model that keeps changing.

Throughout, Q(s,a) = Σ P(s′|s,a) (r + γ U(s′)) under the estimated model. A cell waits its turn when
its U no longer agrees with its Q. Then the change is passed to the actions that lead there, one
term each (the small backups of van Seijen and Sutton 2013).
"""

from collections.abc import Callable
from typing import NamedTuple

from gridlab.core.learners.machinery.experience import UNDECIDED, Change, Experience
from gridlab.core.learners.machinery.model import NONE, Model, discount, look_ahead, observe
from gridlab.core.learners.machinery.priority_queue import Agenda, promote, take_first
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, template

WORTH_SPREADING = 1e-5
"""A change matters if it is this large a part of the utility."""
_AT_AN_ENDING = 50
"""How many steps' worth of backups an ending brings, since it tends to change the most."""


class Sweeper(NamedTuple):
    model: Model
    agenda: Agenda
    overspent: Ints
    """(1,): backups beyond the allowance, which later steps pay off."""


Utility = Callable[[Learner, Model, int], float]
"""What U(s) should be, given Q(s, ·)."""


@helper
def _reconsider(agenda: Agenda, s: int, has: float, should_have: float, threshold: float) -> None:
    gap = abs(should_have - has)
    if gap > threshold * abs(has) + 1e-300:
        promote(agenda, s, gap)


@template
def spread(
    utility: Utility, learner: Learner, sweeper: Sweeper, allowance: int, threshold: float
) -> int:
    """Work through the agenda for about `allowance` backups. Returns how many it made."""
    q, u, model, agenda = learner.q, learner.u, sweeper.model, sweeper.agenda
    backups = 0
    while agenda.size[0] > 0 and backups < allowance:
        changed = take_first(agenda)
        changed_to = utility(learner, model, changed)
        change, u[changed] = changed_to - u[changed], changed_to
        backups += 1
        i = model.way_in[changed]
        while i != NONE:
            outcome = model.outcomes[i]
            p, a, i = outcome["s"], outcome["a"], outcome["other_way_in"]
            chance = outcome["count"] / model.counts[p, a]
            q[p, a] += chance * discount(learner.knobs, outcome["reward"]) * change
            _reconsider(agenda, p, u[p], utility(learner, model, p), threshold)
            backups += 1
    return backups


@template
def sweep(utility: Utility, learner: Learner, sweeper: Sweeper, step: Experience) -> Change:
    """Count the step into the model, and spread the largest of the changes that follow."""
    q, u, knobs = learner.q, learner.u, learner.knobs
    model, agenda, overspent = sweeper
    before, onward = u[step.s], u[step.s_next]

    observe(model, step)
    target = q[step.s, step.a] = look_ahead(model, u, knobs, step.s, step.a)
    for s in (step.s, step.s if step.ended else step.s_next):
        _reconsider(agenda, s, u[s], utility(learner, model, s), WORTH_SPREADING)

    allowance = knobs.backups * (_AT_AN_ENDING if step.ended else 1) - overspent[0]
    backups = spread(utility, learner, sweeper, allowance, WORTH_SPREADING)
    overspent[0] = max(0, backups - allowance)
    return Change(before, onward, target, 1.0, u[step.s], backups, UNDECIDED)
