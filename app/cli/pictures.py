"""The options that save plots, boards and animations. Qt is loaded only if one is used."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from gridlab.app.cli.destinations import Wanted, wanted_option
from gridlab.app.cli.options import F, Options, together
from gridlab.app.cli.world_options import parse_cell
from gridlab.app.figures.formats import ANIMATION_FORMATS, CHART_FORMATS, FIGURE_FORMATS
from gridlab.app.figures.sizes import LONGEST_GIF_SIDE, Size, checked_size, parse_size
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.core.api import finish, practise
from gridlab.core.formats.charts import Repeatable, save_chart_data
from gridlab.core.formats.recipe import Recipe
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.mdp.run import Run
from gridlab.core.planners.auto import ExactRun
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.series import Chart
from gridlab.core.series.picks import telling_cells
from gridlab.core.series.recording import PLOTS, STEP_PLOTS, Recording
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import checked_suffix, located
from gridlab.core.world.cell import CLIFF, XY, show_cell
from gridlab.core.world.world import World

if TYPE_CHECKING:
    from gridlab.app.figures.figure import Figure

R = TypeVar("R", bound=Run)

OVERLAYS = ("utilities", "q", "visits", "error")
FILMS = ("episode", "sweeps")


def look_options() -> Callable[[F], F]:
    def read(_context: object, _option: object, text: str | None) -> Size | None:
        with located("--size"):
            return None if text is None else parse_size(text)

    return together(
        click.option("--size", metavar="WxH", callback=read, help="Of pictures, in pixels."),
        click.option("--dark", is_flag=True, help="Draw pictures on a dark background."),
    )


def picture_options() -> Callable[[F], F]:
    """For a command that hands its options and its run to `Pictures`."""
    return together(
        wanted_option("board", OVERLAYS, FIGURE_FORMATS, "the board"),
        wanted_option("plot", PLOTS, CHART_FORMATS, "a plot or its data"),
        click.option(
            "--cell", metavar="X,Y", multiple=True, help="Plot this cell's utility. Repeatable."
        ),
        wanted_option("gif", FILMS, ANIMATION_FORMATS, "an animation"),
        look_options(),
    )


def save_picture(figure: Figure, path: str, recipe: Repeatable, options: Options) -> None:
    from gridlab.app.figures.saving import save_figure

    save_figure(figure, path, options["size"], recipe, _theme(options))


def save_plot(chart: Chart, path: str, recipe: Repeatable, options: Options) -> None:
    if checked_suffix(path, CHART_FORMATS) == ".csv":
        save_chart_data(chart, path, recipe)
        return
    from gridlab.app.figures.figure import chart_figure

    save_picture(chart_figure(chart), path, recipe, options)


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


def _theme(options: Options) -> Theme:
    return load_theme("dark" if options["dark"] else "light")


class Pictures:
    """Takes a run to its end while recording what the plots need, and then saves the pictures.

    Whatever the run cannot show is refused before it begins.
    """

    def __init__(self, options: Options, run: Run) -> None:
        self._options, learns = options, isinstance(run, LearnerRun)
        sweeps = not learns and not isinstance(run, ExactRun)
        usual = "utility" if sweeps or options["cell"] else "return"
        self._boards = _defaulted(options["board"], "utilities")
        self._plots = _defaulted(options["plot"], usual)
        self._films = _defaulted(options["gif"], "sweeps" if sweeps else "episode")
        plots, boards, films = (
            {w.kind for w in ws} for ws in (self._plots, self._boards, self._films)
        )
        needing_sweeps = {"residual"} if learns else {*STEP_PLOTS}
        if not sweeps and ("sweeps" in films or plots & needing_sweeps):
            raise GridlabError(
                "That picture shows the sweeps of a planner, and this run has none. "
                "Use gridlab solve --method value-iteration, or gridlab evaluate --sweeps 50."
            )
        if "visits" in boards and not learns:
            raise GridlabError("Only a learner visits cells. Use gridlab learn for that board.")
        if "q" in boards and run.q_at(run.world.starts[:1].astype(int)) is None:
            raise GridlabError(f"{run.method} has no Q-values to draw. Draw its utilities.")
        if films and options["size"]:
            with located("--gif"):
                checked_size(options["size"], LONGEST_GIF_SIDE)
        prepare_drawing(options)
        with located("--cell"):
            picks = [_pick(run.world, text) for text in options["cell"]]
        self._picks = tuple(dict.fromkeys(picks))
        plotted = self._picks or (telling_cells(run.world) if "utility" in plots else ())
        self._recording = Recording(run, tuple(plots), plotted)

    def sample(self) -> None:
        self._recording.sample()

    def finish(self, run: PlannerRun, on_slice: Callable[[PlannerRun], None]) -> Solution:
        return finish(run, self._sampling(on_slice), self._recording.most)

    def train(
        self,
        run: LearnerRun,
        episodes: int | None,
        steps: int | None,
        on_slice: Callable[[LearnerRun], None],
    ) -> Learned:
        practise(run, episodes, steps, self._sampling(on_slice), self._recording.most)
        return run.result()

    def save(self, result: Result, recipe: Recipe) -> None:
        options = self._options
        for plot, path in self._plots:
            save_plot(self._recording.chart(plot, result), path, recipe, options)
        if not (self._boards or self._films):
            return
        from gridlab.app.board.scene import Scene
        from gridlab.app.figures.animation import FILM_MAKERS, save_animation
        from gridlab.app.figures.figure import board_figure

        for overlay, path in self._boards:
            exact = self._recording.exact if overlay == "error" else None
            scene = Scene(result.world, result.snapshot(), exact, overlay, self._picks)
            save_picture(board_figure(scene), path, recipe, options)
        for film, path in self._films:
            animation = FILM_MAKERS[film](result)
            save_animation(animation, path, options["size"], recipe, _theme(options))

    def _sampling(self, on_slice: Callable[[R], None]) -> Callable[[R], None]:
        def both(run: R) -> None:
            self.sample()
            on_slice(run)

        return both


def _defaulted(wanted: tuple[Wanted, ...], kind: str) -> list[Wanted]:
    return [Wanted(each.kind or kind, each.path) for each in wanted]


def _pick(world: World, text: str) -> XY:
    at = parse_cell(text)
    if world[at].kind >= CLIFF:
        raise GridlabError(f"{show_cell(at)} is a wall or a cliff, and has no utility.")
    return at
