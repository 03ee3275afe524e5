"""The words over a board that say where its numbers came from."""

from gridlab.core.formats.display.description import describe_world
from gridlab.core.formats.exports.recipe import is_plain
from gridlab.core.formats.notation import one_line
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.registry import METHODS
from gridlab.core.series.replay import step_name, sweeping_settings, took_sweeps
from gridlab.core.support.numbers import counted


def result_caption(result: Result, strip: bool = False) -> str:
    """A line for the method and its progress, one for the world, and one for the settings.

    A `strip` shows its own progress.
    """
    method = METHODS.get(result.method)
    heading = method.title if method else one_line(result.method)
    if not strip and isinstance(result, Learned):
        heading += f", after {counted(result.steps, 'step')}"
    elif not strip and isinstance(result, Solution) and took_sweeps(result.method, result.settings):
        heading += f", after {counted(result.sweeps, step_name(result.method))}"
    settings, words = sweeping_settings(result) if strip else result.settings, []
    for setting in method.settings if method else ():
        value = settings.get(setting.name, setting.default)
        if not is_plain(value):
            words.append(f"{setting.name} given")
        elif setting.name != "sweeps" and setting.matters(settings):
            # The seed is folded away in the window, but no run can be repeated without it.
            notable = not setting.advanced or setting.name == "seed" or value != setting.default
            words += [f"{setting.name.replace('_', ' ')} {setting.show(value)}"] * notable
    return "\n".join([heading, describe_world(result.world), ", ".join(words)]).strip()
