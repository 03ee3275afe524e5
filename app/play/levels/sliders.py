"""The rules and settings that a level lets the player change, each within a range of its own."""

from dataclasses import replace
from typing import Any

from gridlab.app.play.levels.level import Level
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.run import Run
from gridlab.core.registry import LEARNERS, METHODS, find_method
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import located
from gridlab.core.support.settings import Choice, Number, Setting
from gridlab.core.world.rule_settings import RULE_SETTINGS
from gridlab.core.world.world import RULES


def read_sliders(table: dict[str, Any], level: Level) -> tuple[Setting, ...]:
    """Each is `[low, high]` or a list of choices, and begins where the world or robot has it."""
    robot = level.robot
    titles = {name: method.title for name, method in LEARNERS.items()}
    offered = {
        setting.name: setting
        for setting in (
            *(rule for rule in RULE_SETTINGS if rule.name in RULES),
            *METHODS[robot.method].settings,
            Choice("method", "Method", "How the robot learns.", robot.method, options=titles),
        )
        if isinstance(setting, Number | Choice) and setting.name != "seed"
    }
    first = {**{rule: getattr(level.world, rule) for rule in RULES}, **robot.settings}
    for name in table.keys() - offered.keys():
        raise unknown("slider", name, offered)
    sliders = []
    for name, allowed in table.items():
        with located(f"sliders.{name}"):
            slider = _narrowed(offered[name], allowed)
            default = slider.check(first.get(name, slider.default))
            sliders.append(replace(slider, default=default, advanced=False))
    return tuple(sliders)


def methods_of(level: Level) -> list[Method[Run]]:
    """Every method that the player can come to use."""
    choices = [s for s in level.sliders if s.name == "method" and isinstance(s, Choice)]
    return [find_method(name) for name in (choices[0].options if choices else [level.robot.method])]


def _narrowed(setting: Number | Choice, allowed: object) -> Number | Choice:
    if not isinstance(allowed, list) or len(allowed) < 2:
        raise GridlabError(f"Give [low, high], or a list of choices, not {allowed!r:.40}.")
    if isinstance(setting, Choice):
        return replace(setting, options={v: setting.options[setting.check(v)] for v in allowed})
    # A plain number: words such as "decays", and tables of values, would escape the range.
    low, high = (Number.check(replace(setting, unset=""), end) or 0 for end in allowed[:2])
    if len(allowed) > 2 or not low < high:
        raise GridlabError(f"Give [low, high], with low below high, not {allowed!r:.40}.")
    return Number(
        setting.name,
        setting.label,
        setting.help.partition(". ")[0].removesuffix(".") + ".",
        low if setting.default is None else setting.default,
        only_with=setting.only_with,
        low=low,
        high=high,
        whole=setting.whole,
        logarithmic=setting.logarithmic and low > 0,
    )
