"""Where a textbook planner begins again when it has gone wrong at discount 1.

Bellman's equation can have many solutions there. Improving on a policy leads to the right one if
that policy is *safe*: it stays in any loop that pays nothing, takes no needless risk of losing for
ever, and otherwise heads for an ending. Finding one takes searches of the map, and no utilities.
"""

from gridlab.core.exact.general.gains import find_fates
from gridlab.core.exact.general.moves import map_moves
from gridlab.core.exact.solver import sweeps_for
from gridlab.core.exact.task import Task
from gridlab.core.mdp.policy import Policy, checked_policy
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.work import Work


def safe_policy(problem: Problem) -> Work[Policy]:
    mdp = problem.mdp
    model = yield from map_moves(mdp)
    fates = yield from find_fates(model, lambda rules: sweeps_for(Task(mdp, None), rules))
    ending = model.ends | fates.free.inside if fates.free else model.ends
    yield from model.head_for(ending, fates.moves, fates.choice)
    if fates.free:
        model.choose_among(fates.free.moves, fates.choice)
    return checked_policy(problem, fates.choice[: mdp.n_states])
