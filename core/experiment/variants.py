"""The methods of a comparison, each under each combination of its settings."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridlab.core.api import find_learner
from gridlab.core.formats.exports.recipe import is_plain
from gridlab.core.formats.notation import one_line
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.initial import NumberOrTable
from gridlab.core.mdp.method import Method, unknown_setting
from gridlab.core.mdp.policy import HasPolicy, Policy
from gridlab.core.mdp.problem import Problem
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import PolicySetting, Setting, Settings

MAX_VARIANTS = 1000

MethodLike: TypeAlias = str | type | Method[LearnerRun]
MethodChoice: TypeAlias = MethodLike | tuple[MethodLike, Settings]
"""A learner's name or an agent class, alone or with settings of its own."""


class Variant(NamedTuple):
    """One method under one choice of settings: a curve on the plots, a row in the table."""

    label: str
    method: Method[LearnerRun]
    given: Settings
    """The settings that were asked for, checked."""
    world: int = 0
    """Which of the design's `worlds` its runs begin in."""

    @property
    def file(self) -> str:
        """That of a user's agent, if it came from one."""
        return getattr(self.method.build, "file", "")

    @property
    def is_class(self) -> bool:
        """Whether it is a user's agent that runs in this process."""
        return not self.file and LEARNERS.get(self.method.name) != self.method


def variants_of(
    worlds: Sequence[Problem],
    chosen_methods: MethodChoice | Iterable[MethodChoice],
    shared: Settings,
) -> tuple[Variant, ...]:
    """A `shared` setting applies to the methods that have it, and one that is a list is swept."""
    pairs = [_pair(choice) for choice in _listed(chosen_methods)]
    if not pairs:
        raise GridlabError("There is nothing to compare. Choose at least one method.")
    known = dict.fromkeys(setting.name for method, _ in pairs for setting in method.settings)
    for name in shared.keys() - known.keys():
        raise unknown_setting("these methods", name, known, worlds[0].rules)
    chosen: list[Variant] = []
    for (method, own), (n, world) in itertools.product(pairs, enumerate(worlds)):
        given = {s.name: shared[s.name] for s in method.settings if s.name in shared} | {**own}
        chosen += [Variant("", method, each, n) for each in _combinations(world, method, given)]
        _check_count(len(chosen))
    named = zip(chosen, _distinct(labels(chosen, worlds)), strict=True)
    return tuple(variant._replace(label=label) for variant, label in named)


def parse_settings(assignments: Iterable[str]) -> dict[str, str]:
    """From words like `alpha=0.1,0.5`."""
    found = {}
    for name, _, text in (assignment.partition("=") for assignment in assignments):
        name = name.strip().replace("-", "_")
        if name in found:
            raise GridlabError(f"{name} is given twice. List its values once, like alpha=0.1,0.5.")
        found[name] = text
    return found


def _check_count(variants: int) -> None:
    if variants > MAX_VARIANTS:
        raise GridlabError(
            f"That is more than {MAX_VARIANTS:,} combinations of method and settings. "
            "Sweep fewer values at once."
        )


def _listed(chosen_methods: Any) -> list[Any]:
    pair = (
        isinstance(chosen_methods, tuple)
        and len(chosen_methods) == 2
        and isinstance(chosen_methods[1], Mapping)
    )
    alone = pair or isinstance(chosen_methods, str) or not isinstance(chosen_methods, Iterable)
    return [chosen_methods] if alone else list(chosen_methods)


def _pair(choice: Any) -> tuple[Method[LearnerRun], Settings]:
    if not isinstance(choice, tuple | list):
        return find_learner(choice), {}
    if len(choice) != 2 or not isinstance(choice[1], Mapping):
        raise GridlabError(
            f"Give a method its own settings like ('sarsa', {{'alpha': 0.5}}), not {choice!r:.60}."
        )
    if "seed" in choice[1]:
        raise GridlabError("All methods of a comparison share their seeds. Give seed to them all.")
    return find_learner(choice[0]), choice[1]


def _combinations(world: Problem, method: Method[LearnerRun], given: Settings) -> list[Settings]:
    """Leaves out the settings that do not matter in a combination, and so any that would repeat."""
    settings, given = {setting.name: setting for setting in method.settings}, dict(given)
    needs = {s.name: s.only_with for s in method.settings if s.only_with and s.name in given}
    # Someone who gives a temperature means softmax, and with an ε as well, one of each.
    for other in {name for name, _ in needs.values()} & settings.keys() - given.keys():
        meant = list(dict.fromkeys(value for name, value in needs.values() if name == other))
        usual = {other: settings[other].default}
        given |= {} if all(settings[name].matters(usual) for name in needs) else {other: meant}
    sweeps = [_values(world, name, settings.get(name), value) for name, value in given.items()]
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


def _values(world: Problem, name: str, setting: Setting | None, value: Any) -> Sequence[Any]:
    if isinstance(value, str):
        value = _split(name, value, getattr(setting, "whole", False))
    if not isinstance(value, list | tuple | range | np.ndarray) or getattr(value, "ndim", 1) == 0:
        return [value]
    if not len(value):
        raise GridlabError(f"The list of values for {name} is empty. Give at least one.")
    if isinstance(setting, PolicySetting | NumberOrTable) and _is_table(world, setting, value):
        return [value]
    return list(value[: MAX_VARIANTS + 1])


def _is_table(world: Problem, setting: Setting, value: Any) -> bool:
    """Whether `value` is the rows of one policy or table, rather than a list to sweep."""
    if any(isinstance(entry, str | Policy | HasPolicy | Mapping) for entry in value[:MAX_VARIANTS]):
        return False
    rows, entry = len(value), np.shape(np.array(value[0], object))
    if not entry and isinstance(setting, NumberOrTable):
        return isinstance(value, np.ndarray) and rows == world.mdp.n_states
    return entry[: len(world.layout.shape)] != world.layout.shape


def labels(variants: Sequence[Variant], worlds: Sequence[Problem], without: str = "") -> list[str]:
    """A label names the method, and the settings asked for and the world if they differ."""
    asked = {name for variant in variants for name in variant.given} - {without}
    spelt = []
    for variant in variants:
        values = variant.method.checked(variant.given)
        spelt.append(
            {
                s.name: s.show(values[s.name]) if is_plain(values[s.name]) else "given"
                for s in variant.method.settings
                if s.name in asked and s.matters(values)
            }
        )
    differing = {n for n in asked if len({mine[n] for mine in spelt if n in mine}) > 1}
    elsewhere, found = any(variant.world for variant in variants), []
    for variant, mine in zip(variants, spelt, strict=True):
        words = [variant.method.title]
        for s in variant.method.settings:
            if s.name == "exploration" and s.name in differing & mine.keys():
                words += ["greedy" if mine.get("epsilon") == "0" else mine[s.name]]
            elif s.name in differing & mine.keys():
                words += [f"{symbol(s)}={mine[s.name]}"]
        found.append(one_line(" ".join(words) + f", {worlds[variant.world].name}" * elsewhere))
    return found


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        numbered = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
        taken[next(label for label in numbered if label not in taken)] = None
    return list(taken)


def symbol(setting: Setting) -> str:
    """α for "Learning rate α"."""
    last = setting.label.split()[-1]
    return setting.name if last.isascii() else last
