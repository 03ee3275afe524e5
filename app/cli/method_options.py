"""The options that choose a method and its settings, from the methods' own descriptions."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

from gridlab.app.cli.destinations import keep_input
from gridlab.app.cli.options import F, Options, together
from gridlab.core.formats.notation import EVALUATION
from gridlab.core.formats.policies.initial import read_values
from gridlab.core.formats.policies.reading import read_policy
from gridlab.core.formats.sheets import number_in
from gridlab.core.mdp.initial import InitialValues, NumberOrTable
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import PolicyLike, named_policies
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.run import Run
from gridlab.core.registry import LEARNERS, METHODS
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.settings import Choice, PolicySetting, Setting, option_name

R = TypeVar("R", bound=Run)

_NAMES_LISTED = 11
"""Best, random and all the actions that a grid can have."""


def chosen_method(command: str, name: str, offered: Mapping[str, Method[R]]) -> Method[R]:
    if name in METHODS and name not in offered:
        other = "learn" if name in LEARNERS else "evaluate" if name == EVALUATION else "solve"
        raise GridlabError(
            f"{name} is not a method of {command}. Use: gridlab {other} WORLD --method {name}"
        )
    if name not in offered:
        raise unknown("method", name, offered)
    return offered[name]


def settings_of(methods: Iterable[Method[Run]]) -> dict[str, Setting]:
    """The settings that any of `methods` has, each as most of them describe it."""
    found: dict[str, list[Setting]] = {}
    for method in methods:
        for setting in method.settings:
            found.setdefault(setting.name, []).append(setting)
    return {name: max(versions, key=versions.count) for name, versions in found.items()}


def setting_options(methods: Iterable[Method[Run]]) -> Callable[[F], F]:
    """An option for every setting of `methods`. Values arrive as text, or None if not given."""
    return together(
        *(
            click.option(option_name(name), name, metavar=_metavar(s), help=setting_help(s))
            for name, s in settings_of(methods).items()
        )
    )


def _metavar(setting: Setting) -> str:
    if isinstance(setting, Choice):
        return "|".join(setting.options)
    if isinstance(setting, NumberOrTable):
        return "NUMBER|FILE"
    return "NAME|FILE" if isinstance(setting, PolicySetting) else "NUMBER"


def setting_help(setting: Setting) -> str:
    text = setting.help
    if isinstance(setting, PolicySetting):
        text += " A file, or best, random or an action's name."
    return f"{text} [default: {setting.show(setting.default)}]"


def chosen_settings(
    method: Method[Run], among: Iterable[Method[Run]], options: Options, world: Any
) -> dict[str, Any]:
    """The settings that were given for `method`, where the command has options for all `among`."""
    among, own = list(among), settings_of([method])
    given = {name: options[name] for name in settings_of(among) if options[name] is not None}
    for name, text in list(given.items()):
        if name not in own:
            owners = [other.name for other in among if name in settings_of([other])]
            raise GridlabError(
                f"{method.name} has no {option_name(name)}. Leave it out, or choose a --method "
                f"that has one: {', '.join(owners)}."
            )
        if isinstance(own[name], PolicySetting):
            given[name] = chosen_policy(text, world, options)
        elif isinstance(own[name], NumberOrTable):
            given[name] = chosen_values(text, world, options)
        # Someone who gives a temperature means softmax.
        needs = own[name].only_with
        implied = needs and needs[0] in own and options[needs[0]] is None
        if needs and implied and given.setdefault(*needs) != needs[1]:
            raise GridlabError(
                f"{option_name(name)} is for {option_name(needs[0])} {needs[1]}, and another "
                f"option is for {given[needs[0]]}. Leave one out."
            )
    return given


def chosen_policy(text: str, world: Problem, options: Options) -> PolicyLike:
    if text in named_policies(world):
        return text
    if not os.path.lexists(text):
        names = named_policies(world)[:_NAMES_LISTED]
        raise GridlabError(
            f"--policy: There is no file {text}. Name a file, or one of: {', '.join(names)}."
        )
    keep_input(text, options)
    return read_policy(text, world, options["numbering"])


def chosen_values(text: str, world: Problem, options: Options) -> str | InitialValues:
    """Initial values: from a file, unless `text` is a number or a word for the setting to read."""
    is_file = "." in text or os.path.isfile(text)  # noqa: PTH113 (which never raises)
    if not is_file or number_in(text) is not None:
        return text
    keep_input(text, options)
    return read_values(text, world)
