"""The one description of a planner or learner."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from gridlab.core.mdp.run import Run
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.settings import Setting, Settings, option_name
from gridlab.core.world.world import RULES, World, checked_world

R_co = TypeVar("R_co", bound=Run, covariant=True)


def unknown_setting(owner: str, name: str, known: Iterable[str]) -> GridlabError:
    rule = "discount" if name == "gamma" else name
    if rule not in RULES:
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
    build: Callable[[World, str, Settings], R_co]
    """Takes the world, this method's name, and a checked value for every setting."""

    def checked(self, given: Settings) -> Settings:
        """Every setting of this method: those given, checked, and the defaults of the rest."""
        names = [setting.name for setting in self.settings]
        for name in given.keys() - set(names):
            raise unknown_setting(self.name, name, names)
        return {s.name: s.check(given.get(s.name, s.default)) for s in self.settings}

    def start(self, world: World, settings: Settings | None = None) -> R_co:
        return self.build(checked_world(world), self.name, self.checked(settings or {}))
