"""`gridlab solve`: the best policy."""

from collections.abc import Iterable
from typing import Any

import click

from gridlab.app.cli.method_options import chosen_method, chosen_settings, setting_options
from gridlab.app.cli.options import Options
from gridlab.app.cli.output import Extra, chosen_situation, deliver, output_options
from gridlab.app.cli.pictures import Pictures, picture_options
from gridlab.app.cli.progress import progress
from gridlab.app.cli.world_options import chosen_world, world_options
from gridlab.core.api import finish
from gridlab.core.formats.notation import EVALUATION
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.registry import PLANNERS
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import World

_SOLVERS = {name: method for name, method in PLANNERS.items() if name != EVALUATION}


@click.command(short_help="Find the best policy and its utilities.")
@click.option(
    "--method", default="auto", metavar="NAME", help=f"{', '.join(_SOLVERS)}.", show_default=True
)
@output_options
@picture_options
@world_options
@setting_options(_SOLVERS.values())
def solve(method: str, **options: Any) -> None:
    """Find the best policy for WORLD, which is a built-in name or a file, and its utilities.

    \b
    Examples:
      gridlab solve 4x3
      gridlab solve 4x3 --living-reward -2 --noise 1/3
      gridlab solve 4x3 --method value-iteration --sweeps 2
      gridlab solve 4x3 --export key.tex --board board.pdf
      gridlab solve racing-car --discount 0.5
      gridlab solve dungeon --situation "red key"
      gridlab solve city.map --start 5,8 --goal 900,700 --export policy.npz
    """
    solver = chosen_method("solve", method, _SOLVERS)
    result, pictures = run_planner(solver, _SOLVERS.values(), options)
    world = result.world
    aimless = result.verdict.status == "unbounded" and isinstance(world, World)
    aimless = aimless and not world.layer(_ends_episodes, bool).any()
    hint = ["This world has no terminal. Add one with --goal X,Y."] if aimless else []
    deliver(result, pictures, options, Extra(hint, {}))


def run_planner(
    method: Method[PlannerRun], among: Iterable[Method[PlannerRun]], options: Options
) -> tuple[Solution, Pictures]:
    world = chosen_world(options)
    settings = chosen_settings(method, among, options, world)
    chosen_situation(world, options)
    with progress("Solving") as state:
        run = method.start(world, settings)
        pictures = Pictures(options, run)
        return finish(run, pictures.sampling(state.planning), pictures.recording.most), pictures


def _ends_episodes(cell: Cell) -> bool:
    return cell.terminal or cell.ghost is not None
