"""A course figure of a planner: some utilities against the sweeps, or the boards in a strip."""

from dataclasses import replace
from typing import NamedTuple

from gridlab.app.board.scene import Scene
from gridlab.app.figures.choices import check_drawable, parse_strip
from gridlab.app.figures.figure import Figure, Panel, boards_figure, chart_figure
from gridlab.app.figures.worksheet import strip_panels
from gridlab.app.support.jobs import Check
from gridlab.core.api import finish
from gridlab.core.experiment.figure_files import CourseFigure
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.mdp.backup import greedy_arrows
from gridlab.core.registry import PLANNERS
from gridlab.core.series import Chart
from gridlab.core.series.recording import Recording, checked_plot

_TIE = 1e-4
"""Utilities that have only nearly settled should still show actions that are equally good."""


class PlannerFigure(NamedTuple):
    figure: Figure
    chart: Chart | None
    panels: list[Panel]
    recipe: Recipe


def sweeps_figure(course: CourseFigure, check: Check = lambda *_: None) -> PlannerFigure:
    """The arrows of a strip are greedy on its numbers, whatever policy is being evaluated."""
    assert course.planner
    run = PLANNERS[course.planner].start(course.world, course.settings)
    recipe = Recipe(course.world, course.world_source, run.method, run.settings)
    if not course.strip:
        recording = Recording(run, [checked_plot("utility", run, True)], course.cells)

        def sample(_: object) -> None:
            check()
            recording.sample()

        chart = recording.chart("utility", finish(run, sample, recording.most))
        return PlannerFigure(chart_figure(chart), chart, [], recipe)
    check_drawable(course.world)
    panels = strip_panels(Scene(run.world), run.result(), parse_strip(course.strip), check)
    panels = [panel._replace(scene=_with_greedy_arrows(panel.scene)) for panel in panels]
    return PlannerFigure(boards_figure(course.title, panels), None, panels, recipe)


def _with_greedy_arrows(scene: Scene) -> Scene:
    shot = scene.snapshot
    if shot is None or shot.q is None:
        return scene
    return replace(scene, snapshot=replace(shot, arrows=greedy_arrows(shot.q, _TIE), chances=None))
