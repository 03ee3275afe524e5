"""A picture in one call. These are `gridlab.save_board`, `save_plot` and `save_gif`."""

from collections.abc import Iterable, Sequence

from gridlab.app.board.scene import Scene
from gridlab.app.figures.animation import ANIMATIONS, save_animation
from gridlab.app.figures.choices import (
    CHART_FORMATS,
    Size,
    check_drawable,
    check_overlay,
    parse_strip,
)
from gridlab.app.figures.figure import chart_figure
from gridlab.app.figures.saving import export_theme, save_figure
from gridlab.app.figures.worksheet import result_caption, route_of, worksheet_figure
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.files import ComparisonRecipe
from gridlab.core.formats.display.description import describe_world
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Learned, Result
from gridlab.core.series.chart_file import Repeatable, save_chart_data
from gridlab.core.series.picks import Pick
from gridlab.core.series.recording import exact_utilities, replayed_chart
from gridlab.core.series.replay import NO_SWEEPS, took_sweeps
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import PathLike, checked_suffix
from gridlab.core.world.cell import XY
from gridlab.core.world.world import World


def save_board(
    subject: Result | World,
    path: PathLike,
    overlay: str = "utilities",
    *,
    show: str = "all",
    caption: bool | str = False,
    strip: Iterable[float | str] | None = None,
    cells: Sequence[XY] = (),
    size: Size | None = None,
    dark: bool = False,
    recipe: Repeatable | None = None,
) -> None:
    """Save a result's board, or a world's empty one, as PNG, SVG or PDF.

    `show` is `all`, `arrows`, `numbers` or `empty`. `caption` is your own text, or True to name
    the method and settings. `strip` lists sweeps to set side by side, like `[0, 1, 2, "end"]`.
    `cells` are ringed.
    """
    sweeps = () if strip is None else parse_strip(strip)
    if isinstance(subject, Problem | Result):
        check_drawable(subject if isinstance(subject, Problem) else subject.world)
    if isinstance(subject, World):
        result, scene, words = None, Scene(subject, overlay=overlay), describe_world(subject)
        recipe = recipe or Recipe(subject)
    else:
        result = _checked(subject, "a result or a world")
        check_overlay(overlay, result.method, isinstance(result, Learned), result.q is not None)
        exact = exact_utilities(result) if overlay == "error" else None
        route = route_of(result.world, result) if show == "all" and not sweeps else None
        scene = Scene(result.world, result.snapshot(), exact, overlay, tuple(cells), route=route)
        words, recipe = result_caption(result, strip=bool(sweeps)), recipe or Recipe.of(result)
    text = caption if isinstance(caption, str) else words if caption else ""
    figure = worksheet_figure(scene, result, show, text, sweeps)
    save_figure(figure, path, size, recipe, export_theme(dark))


def save_plot(
    subject: Result | Comparison,
    path: PathLike,
    kind: str | None = None,
    *,
    cells: Sequence[Pick] = (),
    size: Size | None = None,
    dark: bool = False,
) -> None:
    """Save a plot as PNG, SVG or PDF, or its points as CSV. A result's run is repeated for it.

    `kind` is as for `--plot`. `cells` are the cells, or a table's states, of the `utility` plot.
    """
    suffix = checked_suffix(path, CHART_FORMATS)
    recipe: Repeatable
    if isinstance(subject, Comparison):
        kind = kind or "return"
        chart, recipe = subject.chart(kind), ComparisonRecipe(subject, None, kind)
    else:
        result = _checked(subject, "a result or a comparison")
        chart, recipe = replayed_chart(result, kind, cells), Recipe.of(result)
    if suffix == ".csv":
        save_chart_data(chart, path, recipe)
    else:
        save_figure(chart_figure(chart), path, size, recipe, export_theme(dark))


def save_gif(
    result: Result,
    path: PathLike,
    kind: str | None = None,
    *,
    size: Size | None = None,
    dark: bool = False,
    recipe: Repeatable | None = None,
) -> None:
    """Save an animation of a planner's `sweeps`, or of an `episode` on the result's policy."""
    check_drawable(_checked(result, "a result").world)
    sweeps = took_sweeps(result.method, result.settings)
    kind = kind or ("sweeps" if sweeps else "episode")
    if kind not in ANIMATIONS:
        raise unknown("animation", kind, ANIMATIONS)
    if kind == "sweeps" and not sweeps:
        raise GridlabError(NO_SWEEPS)
    recipe = recipe or Recipe.of(result)
    save_animation(ANIMATIONS[kind](result), path, size, recipe, export_theme(dark))


def _checked(subject: object, wanted: str) -> Result:
    if not isinstance(subject, Result):
        raise GridlabError(
            f"This picture is of {wanted}, not of a {type(subject).__name__}. "
            "Pass what gridlab.solve, evaluate or learn returns."
        )
    return subject
