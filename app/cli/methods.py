"""`gridlab methods`: the planners and learners."""

import click

from gridlab.app.cli.method_options import setting_help
from gridlab.app.cli.output import json_option, print_json, print_list
from gridlab.core.registry import METHODS, find_method
from gridlab.core.support.settings import option_name

_FIELDS = ("name", "title", "kind", "group", "sentence", "rule")


@click.command(short_help="List the planners and learners.")
@click.argument("name", metavar="[METHOD]", required=False)
@json_option
def methods(name: str | None, as_json: bool) -> None:
    """List the planners and learners, or show the update rule and settings of METHOD.

    \b
    Examples:
      gridlab methods
      gridlab methods sarsa
    """
    found = [find_method(name)] if name else list(METHODS.values())
    if as_json:
        print_json(
            [
                {key: getattr(method, key) for key in _FIELDS}
                | {"settings": {setting.name: setting.default for setting in method.settings}}
                for method in found
            ]
        )
    elif name:
        click.echo(f"{found[0].title}\n{found[0].sentence}\n\n{found[0].rule}\n")
        print_list([(option_name(s.name), setting_help(s)) for s in found[0].settings])
    else:
        for group in dict.fromkeys(method.group for method in found):
            members = [method for method in found if method.group == group]
            commands = "solve, gridlab evaluate" if members[0].kind == "planner" else "learn"
            click.secho(f"{group} (gridlab {commands})", bold=True)
            print_list([(f"  {method.name:25}", method.sentence) for method in members])
