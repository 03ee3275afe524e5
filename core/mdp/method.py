"""The one description of a planner or learner."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.mdp.run import Run
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.settings import Setting, Settings, option_name

R_co = TypeVar("R_co", bound=Run, covariant=True)
MORE_TABULAR, GENERALISING, POLICY_SEARCH = "More active learning", "Generalising", "Policy search"
_GROUPS = {"planner": "Planning", "passive": "Passive learning", "active": "Active learning"}


def unknown_setting(
    owner: str, name: str, known: Iterable[str], rules: Collection[str] = ("discount",)
) -> GridlabError:
    rule = "discount" if name == "gamma" else name
    if rule not in rules:
        return unknown(f"setting of {owner}:", name, known)
    return GridlabError(
        f"{name} is a rule of the world, not a setting of {owner}. Change it with "
        f"{option_name(rule)} in a command, or world.replace({rule}=…) in Python."
    )


@dataclass(frozen=True)
class Method(Generic[R_co]):
    name: str
    title: str
    kind: Literal["planner", "passive", "active"]
    sentence: str
    rule: str
    """The update rule, as plain Unicode text."""
    settings: tuple[Setting, ...]
    build: Callable[[Any, str, Settings], R_co]
    """Takes the problem, this method's name, and a checked value for every setting."""
    family: str = ""
    """The heading that it is listed under, if not that of its kind."""

    @property
    def group(self) -> str:
        return self.family or _GROUPS[self.kind]

    def checked(self, given: Settings, rules: Collection[str] = ("discount",)) -> Settings:
        """Every setting of this method: those given, checked, and the defaults of the rest."""
        names = [setting.name for setting in self.settings]
        for name in given.keys() - set(names):
            raise unknown_setting(self.name, name, names, rules)
        return {s.name: s.check(given.get(s.name, s.default)) for s in self.settings}

    def start(self, world: Problem, settings: Settings | None = None) -> R_co:
        rules = checked_problem(world).rules
        return self.build(world, self.name, self.checked(settings or {}, rules))
