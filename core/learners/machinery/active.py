"""What the runs that choose their own actions have in common."""

from typing import ClassVar, NamedTuple

import numpy as np

from gridlab.core.learners.machinery.exploration.choice import without_missing_actions
from gridlab.core.learners.machinery.exploration.strategies import by_q
from gridlab.core.learners.machinery.learner import (
    AUTOMATIC,
    DECAYS,
    EPSILON_GREEDY,
    Exploration,
    Hyperparameters,
)
from gridlab.core.learners.machinery.options import EXPLORATION
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.backup import highest
from gridlab.core.mdp.initial import initial_action_values
from gridlab.core.mdp.policy import Arrows, pack_arrows
from gridlab.core.mdp.tables import CHOOSES, Mdp, roles
from gridlab.core.support.arrays import Floats, Ints

_FREE_GAMMAS = ((100, 0.999), (250, 0.9996), (np.inf, 0.9998))
"""Undiscounted, a loop that pays nothing keeps up any value that it once had, and ties with the way
out. So by default such steps are discounted, in problems of up to so many states. With less, noise
keeps small lakes circling; with more, the safe way over a large lake looks too slow."""
_NEGLIGIBLE = 3e-4
"""A cost that is this small a part of the largest reward drains a loop no better than none."""
_DRAIN, _MODEL_DRAIN = 0.1, 0.01
"""Beside a gamble, a lucky estimate spreads over the free ground and keeps itself up. It is found
out when the robot goes round in circles, and this further discount then brings it down. A method
with no α takes it whole at every update, and needs less."""
_FEW_ACTIONS, _PATIENT, _SOONER = 9, 0.99, 0.5
"""With more actions than a grid's, and a higher discount than this, a robot that dawdles seems to
gain the maximisation bias at every step. So such steps cost more, and α falls sooner."""
_TOURS = "Now and then it takes a tour to what it has tried least; in between, ε is 0.1 and falls."


class QTable(NamedTuple):
    """The memory of a learner that needs no other."""

    q: Floats


class ActiveRun(LearnerRun):
    """Shows its `memory.q`, and the greedy policy. It has the settings `EXPLORING` and `ACTIVE`."""

    choose = staticmethod(by_q)
    has_checkpoints = True
    touring_alpha_halved: ClassVar[float] = 60.0
    """In place of `alpha_halved`, under automatic exploration."""
    slower_if_free: ClassVar[float] = 5.0
    """How much longer α then stays high where steps are free, for values to settle in a loop."""
    chases_luck: ClassVar[bool] = False
    """Whether its targets rest on the highest of its own noisy estimates: maximisation bias."""

    def _new_memory(self) -> NamedTuple:
        return QTable(self._initial_q())

    def _initial_q(self) -> Floats:
        q = np.zeros(self.learner.tries.shape)
        if not np.array_equal(self._initial, 0):  # untouched zeros take up no memory
            q[:-1] = initial_action_values(self.world, self._initial)
        return without_missing_actions(q, self.learner.action_counts)

    def _hyperparameters(self) -> Hyperparameters:
        """Whoever sets how to explore, or gives episodes, gets the book's arithmetic."""
        settings, usual = self.settings, super()._hyperparameters()
        kind = list(EXPLORATION.options).index(settings["exploration"])
        epsilon = settings["epsilon"]
        chosen = epsilon is not None or settings["initial"] is not None
        if kind == AUTOMATIC and (chosen or self.rollout.now["given_steps"]):
            kind = EPSILON_GREEDY
        rest = settings["temperature"], settings["r_plus"], settings["n_e"]
        usual = usual._replace(
            exploration=Exploration(kind, DECAYS if epsilon is None else epsilon, *rest)
        )
        if kind != AUTOMATIC:
            return usual
        free_gamma = next(gamma for most, gamma in _FREE_GAMMAS if self.mdp.n_states <= most)
        is_biased = self.chases_luck and self.mdp.n_actions > _FEW_ACTIONS
        prize = max(float(self.mdp.reward.max()), 0.0)
        may_dawdle = usual.gamma > (_PATIENT if is_biased else free_gamma)
        if may_dawdle and _has_free_steps(self.mdp, _NEGLIGIBLE * prize):
            slower = _SOONER if is_biased else self.slower_if_free
            return usual._replace(
                free_gamma=min(free_gamma, usual.gamma),
                negligible=_NEGLIGIBLE * prize,
                drain=_DRAIN if "alpha" in settings else _MODEL_DRAIN,
                prize=prize * is_biased,
                alpha_halved=slower * self.touring_alpha_halved,
            )
        return usual._replace(alpha_halved=self.touring_alpha_halved)

    @property
    def note(self) -> str:
        settings = self.learner.settings
        notes = [_TOURS] * (settings.exploration.kind == AUTOMATIC)
        is_lower = settings.free_gamma < settings.gamma or settings.prize
        if is_lower and _has_free_steps(self.mdp, settings.negligible):
            by = f"{settings.free_gamma:g}" + " or a little more" * bool(settings.prize)
            notes.append(
                f"Steps that pay next to nothing are discounted by {by}, so that going round in "
                "circles does not tie with arriving."
            )
        return " ".join(notes)

    @property
    def notice(self) -> str:
        notice, is_given = super().notice, self.rollout.now["given"]
        if notice or is_given or self.learner.settings.free_gamma < 1:
            return notice
        return _has_free_steps(self.mdp) * (
            "At discount 1 with no living reward, wandering looks as good as arriving, so the "
            "learned arrows may go round in circles. A discount of 0.99 tells them apart."
        )

    def _action_values(self, states: Ints) -> Floats:
        """A new array (…, actions), with −∞ for those that a state lacks."""
        q: Floats = self.memory.q.take(states, axis=0)
        return q

    def _utilities(self, states: Ints) -> Floats:
        return highest(self._action_values(states))

    def q_at(self, states: Ints) -> Floats | None:
        q = self._action_values(states)
        q[roles(self.mdp, states) != CHOOSES] = np.nan
        q[q == -np.inf] = np.nan
        return q

    def arrows_at(self, states: Ints) -> Arrows:
        q = self._action_values(states)
        best = np.where(roles(self.mdp, states) == CHOOSES, highest(q), np.nan)
        return pack_arrows(q == best[..., None])


def _has_free_steps(mdp: Mdp, negligible: float = 0.0) -> bool:
    """Whether some action is sure to pay no more than that."""
    pays = np.logical_or.reduceat(np.abs(mdp.mean_reward) > negligible, mdp.first_outcome[:-1])
    return bool((~pays & (np.repeat(mdp.role, np.diff(mdp.first_row)) == CHOOSES)).any())
