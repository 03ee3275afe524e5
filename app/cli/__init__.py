"""The command line. Each command is a module, imported only when it is asked for."""

import errno
import gc
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

import click

from gridlab.core.formats.notation import one_line
from gridlab.core.support.errors import GridlabError

COMMANDS = (
    "solve",
    "evaluate",
    "explain",
    "learn",
    "compare",
    "figure",
    "breakpoints",
    "worlds",
    "methods",
    "generate",
)
"""Each is the name of a module here, and of the command in it."""

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class _Commands(click.Group):
    """Arguments that do not begin with a command are for the window."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["help"]:
            args = [*args[1:], "--help"]
        if not args or args[0] not in (*COMMANDS, "--version"):
            args = ["--help"] if {"-h", "--help"} & {*args} else ["window", *args]
        return super().parse_args(ctx, args)


@click.group(
    "gridlab",
    cls=_Commands,
    options_metavar="[WORLD] [OPTIONS]",
    subcommand_metavar="| COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="gridlab", message="gridlab %(version)s")
def _gridlab() -> None:
    """Markov decision processes and reinforcement learning on a grid.

    With no command, opens the window, which takes the options that change a world or set up a
    method, as solve and learn list them. The commands need no display.

    \b
    Examples:
      gridlab                                   open the window
      gridlab cliff                             on a built-in world, or on a file
      gridlab cliff --method sarsa --alpha 0.5  set up that way
      gridlab --agent my_agent.py               with your own agent loaded
      gridlab solve 4x3
      gridlab learn cliff --method sarsa --episodes 500
      gridlab solve --help
    """


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows would otherwise have a code page with no arrows.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return int(_gridlab.main(arguments, "gridlab", standalone_mode=False) or 0)
    except (GridlabError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        if "unexpected extra argument" in message:
            message += ". Write options like: --method sarsa --alpha 0.5"
        # An agent's traceback has several lines; nothing else may steer the terminal.
        click.echo("gridlab: " + "\n".join(map(one_line, message.split("\n"))), err=True)
        return BAD_INPUT
    except (OSError, MemoryError) as error:  # such as output sent to a full disk
        reason = error if isinstance(error, OSError) else "Out of memory"
        if not _reader_has_left(error):
            click.echo(f"gridlab: Cannot finish. {reason}.", err=True)
        with suppress(OSError):
            sys.stdout.close()  # or Python would try to flush it again on exit
        return FAILED
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        return INTERRUPTED


def _reader_has_left(error: Exception) -> bool:
    """Windows calls a write to a closed pipe an invalid argument. Click deals with EPIPE."""
    return isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in COMMANDS:
        sys.exit(run(arguments))
    # Searching Numba's modules for garbage, as they load and again on exit, would double the time
    # of a short command.
    gc.set_threshold(200_000)
    status = run(arguments)
    gc.freeze()
    sys.exit(status)
