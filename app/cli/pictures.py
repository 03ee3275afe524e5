"""The options that save plots, boards and animations. Qt is loaded only if one is used."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from gridlab.app.cli.destinations import Destination, destination_option
from gridlab.app.cli.options import Options, parsed_option, together
from gridlab.app.cli.world_options import parse_cell
from gridlab.app.figures import choices
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.run import Run
from gridlab.core.series import Chart
from gridlab.core.series.chart_file import Repeatable, save_chart_data
from gridlab.core.series.picks import checked_picks
from gridlab.core.series.recording import PLOTS, Recording, checked_plot
from gridlab.core.series.replay import NO_SWEEPS, has_sweeps, took_sweeps
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located
from gridlab.core.world.world import World

if TYPE_CHECKING:
    from gridlab.app.figures.figure import Figure

R = TypeVar("R", bound=Run)

BOARDS = (*choices.OVERLAYS, *(name for name in choices.ANSWERS if name != "all"))


look_options = together(
    parsed_option("--size", read=choices.parse_size, metavar="WxH", help="Of pictures, in pixels."),
    click.option("--dark", is_flag=True, help="Draw pictures on a dark background."),
)
picture_options = together(
    destination_option("board", BOARDS, choices.FIGURE_FORMATS, "the board"),
    click.option("--caption", is_flag=True, help="Name the method and settings on boards."),
    parsed_option(
        "--strip",
        read=choices.parse_strip,
        metavar="LIST",
        help="Make each board a strip of these sweeps, such as 0,1,2,end.",
    ),
    destination_option("plot", PLOTS, choices.CHART_FORMATS, "a plot or its data"),
    click.option(
        "--cell",
        metavar="X,Y",
        multiple=True,
        help="Plot the utility of this cell, or of a table's state by name. Repeatable.",
    ),
    destination_option("gif", choices.GIFS, choices.ANIMATION_FORMATS, "an animation"),
    look_options,
)


def save_picture(
    subject: Figure | Chart, path: str, recipe: Repeatable, options: Options, caption: str = ""
) -> None:
    """Or, as CSV, a chart's points."""
    if path.lower().endswith(".csv"):
        if not isinstance(subject, Chart):
            raise GridlabError(f"Boards have no points for {path}. Save them as a picture.")
        save_chart_data(subject, path, recipe)
        return
    from gridlab.app.figures.figure import chart_figure, with_caption
    from gridlab.app.figures.saving import export_theme, save_figure

    figure = with_caption(chart_figure(subject) if isinstance(subject, Chart) else subject, caption)
    save_figure(figure, path, options["size"], recipe, export_theme(options["dark"]))


def prepare_drawing(options: Options) -> None:
    """Load Qt before the work begins, if any picture is wanted. A plot's data needs none."""
    plots = [plot for plot in options["plot"] if not plot.path.lower().endswith(".csv")]
    if not (plots or options["board"] or options.get("gif")):
        return
    try:
        from gridlab.app.figures.saving import ensure_gui
    except ImportError as error:
        raise GridlabError(
            f"Pictures are drawn by Qt, which cannot load ({error}). On Debian or Ubuntu: "
            "sudo apt install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0"
        ) from None
    ensure_gui()


class Pictures:
    """Records what the plots need of a run, and then saves the pictures.

    Whatever the run cannot show is refused before it begins.
    """

    def __init__(self, options: Options, run: Run) -> None:
        self._options, picked = options, bool(options["cell"])
        self._plots = [
            Destination(checked_plot(k, run, picked), path) for k, path in options["plot"]
        ]
        for name in ("board", "gif"):
            if options[name]:
                with located(f"--{name}"):
                    choices.check_drawable(run.world)
        _check_boards(options, run)
        if options["gif"] and options["size"]:
            with located("--gif"):
                choices.checked_size(options["size"], choices.LONGEST_GIF_SIDE)
        if "sweeps" in dict(options["gif"]) and not took_sweeps(run.method, run.settings):
            raise GridlabError(NO_SWEEPS)
        prepare_drawing(options)
        with located("--cell"):
            read = parse_cell if isinstance(run.world, World) else str.strip
            self._picks = checked_picks(run.world, [read(text) for text in options["cell"]])
        self.recording = Recording(run, [kind for kind, _ in self._plots], self._picks)

    def save(self, result: Result, recipe: Recipe) -> None:
        options = self._options
        for plot, path in self._plots:
            save_picture(self.recording.chart(plot, result), path, recipe, options)
        if not (options["board"] or options["gif"]):
            return
        from gridlab.app.figures.api import save_board, save_gif

        look = {"size": options["size"], "dark": options["dark"], "recipe": recipe}
        sheet = {"caption": options["caption"], "strip": options["strip"], "cells": self._picks}
        for kind, path in options["board"]:
            overlay, show = _board_kind(kind)
            save_board(result, path, overlay, show=show, **sheet, **look)
        for kind, path in options["gif"]:
            save_gif(result, path, kind, **look)

    def sampling(self, on_slice: Callable[[R], None]) -> Callable[[R], None]:
        def both(run: R) -> None:
            self.recording.sample()
            on_slice(run)

        return both


def _board_kind(kind: str) -> tuple[str, str]:
    """The overlay, and which answers show."""
    return ("utilities", kind) if kind in choices.ANSWERS else (kind or "utilities", "all")


def _check_boards(options: Options, run: Run) -> None:
    for name in ("caption", "strip"):
        if options[name] and not options["board"]:
            raise GridlabError(f"--{name} is for a picture of the board. Add --board FILE.")
    if options["strip"] and not has_sweeps(run.method):
        raise GridlabError(NO_SWEEPS)
    for kind, _ in options["board"]:
        overlay, show = _board_kind(kind)
        has_q = overlay == "q" and run.q_at(run.world.starts[:1].astype(int)) is not None
        choices.check_overlay(overlay, run.method, isinstance(run, LearnerRun), has_q)
        choices.check_answers(show, run.world.shape)
