"""`gridlab breakpoints`: where the best policy changes."""

from typing import Any

import click

from gridlab.app.cli.options import parsed_option
from gridlab.app.cli.output import json_option, print_json, print_lines
from gridlab.app.cli.progress import progress
from gridlab.app.cli.world_options import chosen_world, world_options
from gridlab.core.analysis import breakpoints as analysis
from gridlab.core.formats.display.description import describe_world
from gridlab.core.formats.notation import one_line
from gridlab.core.mdp.spelling import arrow_words
from gridlab.core.support.errors import unknown
from gridlab.core.support.numbers import parse_number, show_setting

_RULES = {rule.replace("_", "-"): rule for rule in analysis.RANGES}


@click.command(short_help="Find where the best policy changes.")
@click.option(
    "--vary", metavar="|".join(_RULES), help="[default: living-reward; for a table, discount]"
)
@parsed_option(
    "--from", read=parse_number, metavar="NUMBER", help="[default: -2 for the reward, otherwise 0]"
)
@parsed_option("--to", read=parse_number, metavar="NUMBER", help="[default: 1]")
@json_option
@world_options
def breakpoints(vary: str | None, as_json: bool, **options: Any) -> None:
    """Find the values of one rule of WORLD at which its best policy changes.

    \b
    Examples:
      gridlab breakpoints 4x3 --to 0
      gridlab breakpoints bridge --vary noise
    """
    world = chosen_world(options)
    vary = vary or next(name for name, rule in _RULES.items() if rule in world.rules)
    if (rule := _RULES.get(vary.replace("_", "-"))) is None:
        raise unknown("rule to vary:", vary, _RULES)
    ends = zip((options["from"], options["to"]), analysis.RANGES[rule], strict=True)
    low, high = (usual if given is None else given for given, usual in ends)
    with progress("Searching") as state:
        points = analysis.breakpoints(world, rule, low, high, state.searching)
    if as_json:
        print_json({"rule": rule, "from": low, "to": high, "breakpoints": list(map(_data, points))})
        return
    span = f"the {rule.replace('_', ' ')} rises from {show_setting(low)} to {show_setting(high)}"
    outcome = "changes at" if points else "stays the same."
    heading = f"As {span}, the best policy {outcome}"
    print_lines([describe_world(world), "", heading, *(one_line(str(p)) for p in points)])


def _data(point: analysis.Breakpoint) -> dict[str, object]:
    changes = [
        {
            "cell": c.at,
            "before": arrow_words(c.before, c.actions),
            "after": arrow_words(c.after, c.actions),
        }
        for c in point.changes
    ]
    return {"value": point.value, "changes": changes}
