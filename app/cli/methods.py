"""`gridlab methods`: the planners and learners."""

import click

from gridlab.app.cli.method_options import setting_help
from gridlab.app.cli.output import json_option, print_json, print_list
from gridlab.core.registry import METHODS, find_method
from gridlab.core.support.settings import option_name

_HEADINGS = {
    "planner": "Planners (gridlab solve, gridlab evaluate)",
    "passive": "Passive learners (gridlab learn)",
    "active": "Active learners (gridlab learn)",
}

_EXAMPLES = """\b
Examples:
  gridlab methods
  gridlab methods sarsa
"""


@click.command(epilog=_EXAMPLES, short_help="List the planners and learners.")
@click.argument("name", metavar="[METHOD]", required=False)
@json_option
def methods(name: str | None, as_json: bool) -> None:
    """List the planners and learners, or show the update rule and settings of METHOD."""
    found = [find_method(name)] if name else list(METHODS.values())
    if as_json:
        print_json(
            [
                {key: getattr(method, key) for key in ("name", "title", "kind", "sentence", "rule")}
                | {"settings": {setting.name: setting.default for setting in method.settings}}
                for method in found
            ]
        )
    elif name:
        click.echo(f"{found[0].title}\n{found[0].sentence}\n\n{found[0].rule}\n")
        print_list([(option_name(s.name), setting_help(s)) for s in found[0].settings])
    else:
        for kind, heading in _HEADINGS.items():
            click.secho(heading, bold=True)
            print_list([(f"  {m.name:25}", m.sentence) for m in found if m.kind == kind])
