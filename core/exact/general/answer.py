"""Puts finite utilities and endless ones together, with their Q, their arrows and their causes."""

import numpy as np

from gridlab.core.exact.general.gains import Fates
from gridlab.core.exact.general.moves import MdpGraph
from gridlab.core.exact.task import ExactAnswer, Task, Trouble
from gridlab.core.mdp.backup import q_of, utilities_of
from gridlab.core.mdp.policy import Arrows, all_arrows, arrows_of, first_actions, pack_arrows
from gridlab.core.mdp.results import StateValues
from gridlab.core.support.arrays import Floats, Ints, Mask


def arrows_from(model: MdpGraph, moves: Ints) -> Arrows:
    """By node."""
    taken = np.zeros((len(model.mdp.pattern), model.mdp.n_actions), bool)
    taken[model.actions(moves)] = True
    return pack_arrows(taken)


def answer_from(task: Task, fates: Fates, u: Floats, arrows: Arrows, error: float) -> ExactAnswer:
    """`u` and `arrows` matter where `fates` has no limit. A nan there was beyond floating point."""
    mdp, n, limit = task.mdp, task.mdp.n_states, fates.limit
    u = np.where(limit != 0, limit, u)
    arrows = arrows[:n] & all_arrows(mdp) if task.policy is None else task.policy.arrows

    def read(states: Ints | None) -> StateValues:
        states = np.arange(n) if states is None else states
        q = q_of(mdp, u, states)
        if fates.gain is not None:
            # An action that can lead to both ±∞ is worth that of the sign of its expected gain.
            gain = q_of(mdp._replace(mean_reward=np.zeros_like(mdp.reward)), fates.gain, states)
            sure = np.isnan(q) & (np.abs(gain) > 1e-6 * np.abs(fates.gain).max())
            q[sure] = np.copysign(np.inf, gain[sure])
        return StateValues(
            utilities_of(mdp, u, states), first_actions(arrows[states]), arrows[states], q
        )

    causes: dict[Trouble, Mask] = {
        "imprecise": np.isnan(u) & (limit == 0),
        "cancels": np.isnan(limit),
        "gains": limit > 0,
        "loses": limit < 0,
    }
    troubles = {
        trouble: int(np.argmax(struck[:n] * (1 + fates.roots[:n].view(np.uint8))))
        for trouble, struck in causes.items()
        if struck[:n].any()
    }
    if task.policy is None:
        struck = np.flatnonzero((limit[:n] != 0) & (all_arrows(mdp) != 0))
        arrows[struck] = arrows_of(fates.choice[struck], mdp.n_actions)
    return ExactAnswer(read, error, troubles)
