"""What the learners that keep weights in place of a table have in common."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gridlab.core.learners.machinery.learner import DECAYS, Learner
from gridlab.core.learners.machinery.options import ALPHA
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.learners.machinery.update import Arithmetic, figure, term
from gridlab.core.mdp.problem import FEATURE_KINDS, Features
from gridlab.core.mdp.tables import EXITS, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.settings import Choice, Settings

FEATURES = Choice(
    "features",
    "Features",
    "What the estimate is a weighted sum of: 1, x and y; the coarse tiles that a cell lies in; or "
    "the steps to the goal, to coins and keys, and to ghosts. Automatic: distances where there "
    "are coins, keys or ghosts, and otherwise tiles.",
    "coordinates",
    options=FEATURE_KINDS,
)
LINEAR_ALPHA = replace(
    ALPHA,
    help="How far the weights move. A number is held constant, and must be small where features "
    "are large; otherwise it is fitted to the features, and falls.",
)
_FIRST_SHARE, _HALVED = 0.2, 200
"""A decaying α first removes at most this share of an error, and halves after so many updates for
each weight that is not in use at once."""
_DIVERGED = 1e40
"""Far beyond any return, and short of overflow."""
_SHOWN = 12


class Approximator(NamedTuple):
    """Estimate(s, a) = base[s, a] + Σᵢ θᵢ fᵢ(s, a). A utility is that of action 0."""

    base: Floats
    """(states, actions): the initial values; −∞ for an action that a state lacks."""
    feature: Ints
    value: Floats
    """These two are (states, k), as in `Features`."""
    source: Ints
    """(states, actions): the state whose features stand for the pair."""
    stride: int
    """How far apart the weights of two actions are; 0 if they share them."""
    first_alpha: float
    halved: float
    updates: Ints
    """(1,)"""


@helper
def estimate(f: Approximator, theta: Floats, s: int, a: int) -> float:
    total, source = f.base[s, a], f.source[s, a]
    for i in range(f.feature.shape[1]):
        total += theta[f.feature[source, i] + a * f.stride] * f.value[source, i]
    return float(total)


@helper
def move_weights(
    learner: Learner, f: Approximator, theta: Floats, s: int, a: int, error: float
) -> tuple[float, float]:
    """θᵢ ← θᵢ + α × error × fᵢ(s, a). Returns α and the new estimate, which is ∞ if it diverges."""
    alpha, source = learner.settings.alpha, f.source[s, a]
    if alpha == DECAYS:
        # By the square root, since a policy that improves keeps moving the target.
        alpha = f.first_alpha / math.sqrt(1 + 3 * f.updates[0] / f.halved)
    f.updates[0] += 1
    if not abs(error) < _DIVERGED:
        return alpha, math.inf
    for i in range(f.feature.shape[1]):
        theta[f.feature[source, i] + a * f.stride] += alpha * error * f.value[source, i]
    return alpha, estimate(f, theta, s, a)


class LinearRun(LearnerRun):
    """Its memory has the weights in `theta`, and an `Approximator` in `f`."""

    step_cost = 5
    has_checkpoints = False
    unsaved = (*LearnerRun.unsaved, "f.feature", "f.value", "f.source")
    divergence = (
        "each update moves the estimates of many states at once, and overshoots. Lower α or let it "
        "decay. If that fails, these features cannot follow these targets: choose others"
    )
    _names: tuple[str, ...] = ()
    _old_names: tuple[str, ...] = ()

    def _new_approximator(self, base: Floats, by_action: bool) -> tuple[Floats, Approximator]:
        layout, n = self.world.layout, self.mdp.n_actions
        features: Features = layout.features(self.settings["features"])
        if by_action and features.aims is None:
            features = self._with_exits_apart(features)
        names, stride = features.names, 0
        source = np.repeat(np.arange(len(base), dtype=np.int32)[:, None], base.shape[1], axis=1)
        if by_action and features.aims is not None:
            source[:-1] = features.aims
        elif by_action:
            actions = layout.actions if len(layout.shape) == 2 else range(1, n + 1)
            names, stride = tuple(f"{name}, {a}" for a in actions for name in names), len(names)
        self._old_names, self._names = self._names, names
        # A row more, for the end.
        index = np.pad(features.feature, ((0, 1), (0, 0)))
        value = np.pad(features.value, ((0, 1), (0, 0)))
        largest = max(float((value**2).sum(axis=1).max()), 1.0)
        schedule = _FIRST_SHARE / largest, _HALVED * len(names) / index.shape[1]
        f = Approximator(base, index, value, source, stride, *schedule, np.zeros(1, np.int64))
        return np.zeros(len(names)), f

    def _with_exits_apart(self, features: Features) -> Features:
        """An exit is no move, so it gets a weight of its own and leaves those of action 0 alone."""
        exits, layout = np.flatnonzero(roles(self.mdp) == EXITS), self.world.layout
        places, which = np.unique(layout.places(exits), return_inverse=True)
        features.feature[exits] = len(features.names) + which[:, None]
        features.value[exits] = 1.0
        names = (f"exit {layout.place_name(s)}" for s in places.tolist())
        return features._replace(names=(*features.names, *names))

    def _carry_memory(self, old: Any, remapping: StateRemapping) -> None:
        """A weight keeps its meaning by its name."""
        kept = dict(zip(self._old_names, old.theta.tolist(), strict=True))
        self.memory.theta[:] = [kept.get(name, 0.0) for name in self._names]
        remapping.carry(old.f.base, self.memory.f.base)

    def retune(self, settings: Settings) -> bool:
        return settings["features"] == self.settings["features"] and super().retune(settings)

    def _estimates(self, states: Ints) -> Floats:
        """(…, actions), and 0 where the episode is over."""
        f, theta = self.memory.f, self.memory.theta
        values: Floats = f.base[states]
        for a in range(values.shape[-1]):
            source = f.source[states, a]
            values[..., a] += (theta[f.feature[source] + a * f.stride] * f.value[source]).sum(
                axis=-1
            )
        values[self.learner.action_counts[states] == 0] = 0.0
        return values

    @property
    def weights(self) -> dict[str, float]:
        """All of them, or else the largest."""
        theta = self.memory.theta
        shown = np.sort(np.argsort(-np.abs(theta), kind="stable")[:_SHOWN])
        return {self._names[i]: float(theta[i]) for i in shown}

    def _weight_lines(self, told: Arithmetic, name: str, a: int) -> tuple[str, ...]:
        f, (before, _, target, alpha, after, _, _) = self.memory.f, told.terms
        values = ", ".join(map(figure, f.value[f.source[told.step.s, a]]))
        move = f"θ ← θ + {figure(alpha)} × ({figure(target)} − {term(before)}) × ({values})"
        return (f"{move}, so {name} = {figure(after)}",)
