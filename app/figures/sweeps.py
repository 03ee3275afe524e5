"""A course figure of a planner: some utilities against the sweeps, or the boards in a strip."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.app.board.scene import Scene
from gridlab.app.figures.choices import check_drawable, parse_strip
from gridlab.app.figures.figure import Figure, Panel, boards_figure, chart_figure
from gridlab.app.support.jobs import Check
from gridlab.core.api import finish
from gridlab.core.experiment.figure_files import CourseFigure
from gridlab.core.formats.display.colour_scale import scale_for
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.mdp.backup import greedy_arrows
from gridlab.core.registry import PLANNERS
from gridlab.core.series import Chart
from gridlab.core.series.recording import Recording, checked_plot
from gridlab.core.series.replay import planner_at, step_name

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
    shots, name = [], step_name(run.method).capitalize()
    for wanted, then in planner_at(run.result(), parse_strip(course.strip), check):
        shot, last = then.snapshot(), " (the last)" * (wanted > then.sweeps)
        greedy = shot.arrows if shot.q is None else greedy_arrows(shot.q, _TIE)
        shots.append((replace(shot, arrows=greedy, chances=None), f"{name} {then.sweeps:,}{last}"))
    span = scale_for(np.concatenate([shot.utilities.ravel() for shot, _ in shots]))
    panels = [Panel(Scene(shot.world, shot, span=span), caption) for shot, caption in shots]
    return PlannerFigure(boards_figure(course.title, panels), None, panels, recipe)
