"""`gridlab evaluate`: what a policy, or a fixed list of actions, is worth."""

from dataclasses import replace
from typing import Any

import click
import numpy as np

from gridlab.app.cli.method_options import chosen_method, setting_options
from gridlab.app.cli.options import Options
from gridlab.app.cli.output import deliver, in_colour, output_options, print_json, print_lines
from gridlab.app.cli.pictures import picture_options, prepare_drawing, save_picture
from gridlab.app.cli.progress import progress
from gridlab.app.cli.quality import quality_extra
from gridlab.app.cli.solve import run_planner
from gridlab.app.cli.world_options import WORLD_OPTIONS, chosen_world, world_options, world_words
from gridlab.core.analysis.sequence import Spread, follow_actions
from gridlab.core.formats.display.description import describe_world
from gridlab.core.formats.display.text import NUMBERED_CELLS, aligned, number_cells, with_axes
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.worlds.files import grid_only
from gridlab.core.mdp.spelling import parse_actions
from gridlab.core.planners.policy_evaluation import POLICY_EVALUATION
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located
from gridlab.core.support.numbers import counted, show_number
from gridlab.core.world.cell import CLIFF, TERMINAL, show_cell
from gridlab.core.world.world import World

_EXACT = replace(
    POLICY_EVALUATION,
    settings=tuple(
        replace(setting, default="exact") if setting.name == "evaluation" else setting
        for setting in POLICY_EVALUATION.settings
    ),
)
_METHODS = {"auto": _EXACT, POLICY_EVALUATION.name: POLICY_EVALUATION}
_DECIMALS, _CELLS_NAMED = 5, 10


@click.command(short_help="Find what a policy or a list of actions is worth.")
@click.option(
    "--actions",
    "moves",
    metavar="LIST",
    help="In place of a policy, take these actions in order, and show where the robot may be.",
)
@click.option(
    "--method",
    metavar="NAME",
    help="auto is exact; policy-evaluation goes sweep by sweep. [default: auto]",
)
@setting_options([_EXACT])
@output_options
@picture_options
@world_options
def evaluate(**options: Any) -> None:
    """Find the utilities of a policy in WORLD, which is a built-in name or a file.

    \b
    Examples:
      gridlab evaluate corners --policy random
      gridlab evaluate corners --sweeps 2 --update in-place
      gridlab evaluate 4x3 --policy mine.csv
      gridlab evaluate 4x3 --actions up,up,right,right,right
    """
    if options["moves"] is not None:
        _follow(options)
        return
    method = chosen_method("evaluate", options["method"] or "auto", _METHODS)
    result, pictures = run_planner(method, [method], options)
    deliver(result, pictures, options, quality_extra(result))


def _follow(options: Options) -> None:
    allowed = ("moves", "method", "as_json", "decimals", "board", "size", "dark", *WORLD_OPTIONS)
    for option in evaluate.params:
        if options[str(option.name)] and option.name not in allowed:
            raise GridlabError(f"{option.opts[0]} is for a policy, not --actions. Leave one out.")
    problem = chosen_world(options)
    names = problem.layout.actions
    with located("--actions"):
        moves = [names[a] for a in parse_actions(options["moves"], names)]
    with progress("Following the actions"):
        spread = follow_actions(problem, moves)[-1]
    for kind, path in options["board"]:
        if kind:
            raise GridlabError(f"With --actions the board shows chances. Leave out {kind}=.")
        _draw(spread, moves, path, options)
    if options["as_json"]:
        totals = {"ended": spread.ended, "mean_return": spread.mean_return}
        print_json({"actions": moves, **totals, "chances": _chances(spread)})
        return
    decimals = _DECIMALS if options["decimals"] is None else options["decimals"]
    print_lines([describe_world(problem), "", f"Chances after {counted(spread.moves, 'move')}"])
    if isinstance(problem, World):
        _print_board(problem, spread, decimals)
    else:
        rows = [[one_line(s), show_number(p, decimals)] for s, p in _chances(spread).items()]
        print_lines([*aligned(rows, names=1), "", f"Ended: {spread.ended:.6g}"])
    print_lines([f"Expected return so far: {show_number(spread.mean_return, 6)}"])


def _chances(spread: Spread) -> Any:
    """As a board's rows, or by the names of a table's states."""
    problem = spread.world
    if isinstance(problem, World):
        return np.where(problem.kinds < CLIFF, spread.grid, np.nan)
    return dict(zip(map(problem.layout.show, spread.cells), spread.chances.tolist(), strict=True))


def _print_board(world: World, spread: Spread, decimals: int) -> None:
    chances = _chances(spread)
    if in_colour():
        from gridlab.app.cli.terminal import show_grid  # a pipe need not wait for rich

        show_grid(world, chances, None, decimals)
    elif world.tiles.size <= NUMBERED_CELLS:
        print_lines(aligned(with_axes(number_cells(world, chances, decimals))))
    likeliest = spread.cells[np.argsort(-spread.chances, kind="stable")]
    ends = likeliest[world.kinds.flat[likeliest] == TERMINAL]
    named = [("Likeliest cell", likeliest[0]), *(("Ended at", s) for s in ends[:_CELLS_NAMED])]
    lines = [f"{what} {show_cell(world.xy(s))}: {chances.flat[s]:.6g}" for what, s in named]
    if world.layout.situations.ghosts:
        lines.append(f"Ended in all, meetings with ghosts included: {spread.ended:.6g}")
    print_lines(["", *lines])


def _draw(spread: Spread, moves: list[str], path: str, options: Options) -> None:
    world = grid_only(spread.world, options["source"])
    prepare_drawing(options)
    from gridlab.app.board.scene import Scene
    from gridlab.app.figures.figure import board_figure

    words, method = ("--actions", ",".join(moves)), POLICY_EVALUATION.name
    recipe = Recipe(world, options["source"], method, options=words, arguments=world_words(options))
    save_picture(board_figure(Scene(world, chances=spread.grid)), path, recipe, options)
