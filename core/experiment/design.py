"""What a comparison is to run: which methods, under which settings, for which seeds."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridlab.core.api import MAX_EPISODES, find_learner
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.recipe import is_plain
from gridlab.core.learners.machinery.options import SEED
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.walk import check_playable
from gridlab.core.mdp.method import Method, unknown_setting
from gridlab.core.series.chart import LONG_RUN
from gridlab.core.support.arrays import Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer
from gridlab.core.support.settings import PolicySetting, Setting, Settings
from gridlab.core.world.legacy_policy import Policy
from gridlab.core.world.world import World, checked_world

METHODS, SEEDS, EPISODES = ("q-learning", "sarsa"), 30, 500
"""The defaults."""
MAX_SEEDS, MAX_VARIANTS = 10_000, 64
CHECKPOINTS = 50

MethodLike: TypeAlias = str | type | Method[LearnerRun]
Entrant: TypeAlias = MethodLike | tuple[MethodLike, Settings]
"""A learner's name or an agent class, alone or with settings of its own."""


class Variant(NamedTuple):
    """One method under one choice of settings: a curve on the plots, a row in the table."""

    label: str
    method: Method[LearnerRun]
    given: Settings
    """The settings that were asked for, checked."""


@dataclass(frozen=True, eq=False)
class Design:
    world: World
    variants: tuple[Variant, ...]
    seeds: range
    episodes: int

    @property
    def runs(self) -> int:
        return len(self.variants) * len(self.seeds)

    @property
    def last_tenth(self) -> int:
        """The episodes after this one count as final."""
        return self.episodes * 9 // 10

    @cached_property
    def checkpoints(self) -> Ints:
        """The episodes after which each run is measured. A long run's are spaced for a log axis."""
        if self.episodes > LONG_RUN:
            spots = np.geomspace(1, self.episodes, CHECKPOINTS)
        else:
            spots = np.linspace(0, self.episodes, CHECKPOINTS + 1)
        whole = np.append(spots + 1e-6, [self.last_tenth, self.episodes]).astype(np.int64)
        return np.unique(whole[whole > 0])

    @cached_property
    def spans(self) -> Ints:
        """The episodes from each checkpoint back to the one before."""
        return np.diff(self.checkpoints, prepend=0)


def design(
    world: World,
    entrants: Entrant | Iterable[Entrant],
    seeds: int = SEEDS,
    episodes: int = EPISODES,
    settings: Settings | None = None,
) -> Design:
    """Check everything, and make a variant for each combination of the settings that are lists.

    A shared setting applies to the methods that have it. `seed` is the first of the seeds.
    """
    check_playable(checked_world(world))
    shared = dict(settings or {})
    count = checked_integer("seeds", seeds, 1, MAX_SEEDS)
    first = checked_integer("seed", SEED.check(shared.pop("seed", 0)), 0, 2**63 - count)
    episodes = checked_integer("episodes", episodes, 1, MAX_EPISODES)
    pairs = [_pair(entrant) for entrant in _listed(entrants)]
    if not pairs:
        raise GridlabError("There is nothing to compare. Choose at least one method.")
    known = dict.fromkeys(setting.name for method, _ in pairs for setting in method.settings)
    for name in shared.keys() - known.keys():
        raise unknown_setting("these methods", name, known, World.rules)
    chosen: list[tuple[Method[LearnerRun], Settings]] = []
    for method, own in pairs:
        applicable = {s.name: shared[s.name] for s in method.settings if s.name in shared}
        chosen += [(method, given) for given in _combinations(method, {**applicable, **own})]
        _check_count(len(chosen))
    return Design(world, _labelled(chosen), range(first, first + count), episodes)


def _check_count(variants: int) -> None:
    if variants > MAX_VARIANTS:
        raise GridlabError(
            f"That is more than {MAX_VARIANTS} combinations of method and settings. "
            "Sweep fewer values at once."
        )


def _listed(entrants: Any) -> list[Any]:
    pair = isinstance(entrants, tuple) and len(entrants) == 2 and isinstance(entrants[1], Mapping)
    alone = pair or isinstance(entrants, str) or not isinstance(entrants, Iterable)
    return [entrants] if alone else list(entrants)


def _pair(entrant: Any) -> tuple[Method[LearnerRun], Settings]:
    if not isinstance(entrant, tuple | list):
        return find_learner(entrant), {}
    if len(entrant) != 2 or not isinstance(entrant[1], Mapping):
        raise GridlabError(
            f"Give a method its own settings like ('sarsa', {{'alpha': 0.5}}), not {entrant!r:.60}."
        )
    if "seed" in entrant[1]:
        raise GridlabError("All methods of a comparison share their seeds. Give seed to them all.")
    return find_learner(entrant[0]), entrant[1]


def _combinations(method: Method[LearnerRun], given: Settings) -> list[Settings]:
    """Leaves out the settings that do not matter in a combination, and so any that would repeat."""
    settings, given = {setting.name: setting for setting in method.settings}, dict(given)
    needs = {s.name: s.only_with for s in method.settings if s.only_with and s.name in given}
    # Someone who gives a temperature means softmax, and with an ε as well, one of each.
    for other in {name for name, _ in needs.values()} & settings.keys() - given.keys():
        meant = list(dict.fromkeys(value for name, value in needs.values() if name == other))
        given |= {} if meant == [settings[other].default] else {other: meant}
    sweeps = [_values(name, settings.get(name), value) for name, value in given.items()]
    _check_count(math.prod(map(len, sweeps)))
    found: dict[tuple[object, ...], Settings] = {}
    for values in itertools.product(*sweeps):
        checked = method.checked(dict(zip(given, values, strict=True)))
        kept = {
            name: value
            for name, value in checked.items()
            if name in given and settings[name].matters(checked)
        }
        found[tuple((n, v if is_plain(v) else id(v)) for n, v in kept.items())] = kept
    return list(found.values())


def _split(name: str, text: str, whole: bool) -> list[str]:
    """The values in `0.1,0.5`, `0.1, 0.5` or `0.1 0.5`."""
    decimal_commas = re.fullmatch(r"[-−]?0,\d+([,;\s]+[-−]?0,\d+)*", text.strip())
    if (decimal_commas and not whole) or re.search(r"\d,0\d", text):
        raise GridlabError(
            f"{name}: The comma in {text!r:.40} could be part of a number, or lie between two. "
            "Write numbers with a point, and lists like 0.1,0.5 or 0.0,1.0."
        )
    return re.findall(r"[^\s,;]+", re.sub(r"\s*/\s*", "/", text))


def _values(name: str, setting: Setting | None, value: Any) -> Sequence[Any]:
    if isinstance(value, str):
        value = _split(name, value, getattr(setting, "whole", False))
    if not isinstance(value, list | tuple | range | np.ndarray) or getattr(value, "ndim", 1) == 0:
        return [value]
    if not len(value):
        raise GridlabError(f"The list of values for {name} is empty. Give at least one.")
    if isinstance(setting, PolicySetting) and not _is_policy(value[0]):
        return [value]  # the rows of one policy
    return list(value[: MAX_VARIANTS + 1])


def _is_policy(value: Any) -> bool:
    return isinstance(value, str | Policy) or np.ndim(value) == 2


def _labelled(chosen: list[tuple[Method[LearnerRun], Settings]]) -> tuple[Variant, ...]:
    """A label names the method, and the settings asked for that differ between variants."""
    asked = {name for _, given in chosen for name in given}
    spelt = [
        {
            s.name: s.show(value) if is_plain(value := given.get(s.name, s.default)) else "given"
            for s in method.settings
            if s.name in asked and s.matters(method.checked(given))
        }
        for method, given in chosen
    ]
    variants, taken = [], set()
    for (method, given), mine in zip(chosen, spelt, strict=True):
        differing = [
            mine[s.name] if s.name == "exploration" else f"{_symbol(s)}={mine[s.name]}"
            for s in method.settings
            if s.name in mine
            and any(other.get(s.name, mine[s.name]) != mine[s.name] for other in spelt)
        ]
        label = plain = one_line(" ".join([method.title, *differing]))
        for number in itertools.count(2):
            if label not in taken:
                break
            label = f"{plain} ({number})"
        taken.add(label)
        variants.append(Variant(label, method, given))
    return tuple(variants)


def _symbol(setting: Setting) -> str:
    """α for "Learning rate α"."""
    last = setting.label.split()[-1]
    return setting.name if last.isascii() else last
