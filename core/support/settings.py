"""Typed settings. The side panel, the command line and validation all come from these."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer, checked_number, parse_number, parse_whole

Settings: TypeAlias = Mapping[str, Any]


def option_name(setting: str) -> str:
    """A world's actions are --action-set, since --actions is a list of moves to make."""
    return "--" + ("action-set" if setting == "actions" else setting.replace("_", "-"))


@dataclass(frozen=True)
class Setting:
    name: str
    """The Python keyword; with dashes, the command-line option."""
    label: str
    help: str
    default: Any
    advanced: bool = False
    """Folded away in the side panel until asked for."""
    only_with: tuple[str, str] | None = None
    """Another setting and the value that it must have for this one to matter."""

    def check(self, value: Any) -> Any:
        """`value`, which may be text as typed, in the form that the method takes."""
        return value

    def matters(self, values: Settings) -> bool:
        """Whether it has any effect, where the method's settings are `values`."""
        needs = self.only_with
        return not needs or bool(values.get(needs[0], needs[1]) == needs[1])

    def show(self, value: Any) -> str:
        """A number or a word, in brief."""
        return str(value)


@dataclass(frozen=True, kw_only=True)
class Number(Setting):
    low: float
    high: float
    whole: bool = False
    slider: tuple[float, float] | None = None
    """The part of the range that is worth dragging through, if not all of it."""
    logarithmic: bool = False
    unset: str = ""
    """The word for None, such as "decays", if None is allowed."""

    def check(self, value: Any) -> float | int | None:
        if self.unset and (value is None or (isinstance(value, str) and value == self.unset)):
            return None
        if isinstance(value, str):
            try:
                value = parse_whole(value) if self.whole else parse_number(value)
            except GridlabError as error:
                raise GridlabError(f"{self.name}: {error}") from None
        if self.whole:
            return checked_integer(self.name, value, int(self.low), int(self.high))
        return checked_number(self.name, value, self.low, self.high)

    def show(self, value: float | None) -> str:
        if value is None:
            return self.unset
        return str(value) if self.whole else f"{value:g}"


@dataclass(frozen=True, kw_only=True)
class Choice(Setting):
    options: Mapping[str, str]
    """Each value, and its label."""

    def check(self, value: Any) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise unknown(self.name, value, self.options)
        return value


@dataclass(frozen=True)
class PolicySetting(Setting):
    """A `PolicyLike`. Only a world can check one, which `as_arrows` does when the run starts."""
