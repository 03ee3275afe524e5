"""An episode, or a planner's convergence, as a GIF."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from gridlab.app.board.ghosts import situation_during
from gridlab.app.board.scene import Scene
from gridlab.app.figures.choices import (
    ANIMATION_FORMATS,
    LONGEST_GIF_SIDE,
    Size,
    checked_size,
    scaled,
)
from gridlab.app.figures.figure import Figure, board_figure
from gridlab.app.figures.saving import cancellable_file, figure_image, pillow_image
from gridlab.app.support.jobs import Check
from gridlab.app.theme.colours import Theme
from gridlab.core.api import finish
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.snapshot import WHOLE, View
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.registry import PLANNERS
from gridlab.core.series.chart_file import Repeatable, recipe_text
from gridlab.core.support.files import PathLike, checked_suffix
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move

USUAL_SIDE = 720
MOST_FRAMES, TRAIL_POINTS = 200, 2000
MOST_MOVES, MOVES_IF_ENDLESS = 20_000, 40
FRAMES_A_MOVE, FRAME_MS, STEP_MS, HOLD_MS = 8, 50, 400, 2000
DETAILED_SIDE = 128

_still = partial(board_figure, longest=560)


class GifFrame(NamedTuple):
    figure: Figure
    milliseconds: int


@dataclass(frozen=True)
class Animation:
    preview: Figure
    """Like the last frame, and quick to make."""
    make_frames: Callable[[Check], list[GifFrame]]
    """Runs whatever is to be shown, so it belongs off the window's thread."""

    @property
    def size(self) -> Size:
        return scaled(*self.preview.page, USUAL_SIDE)


def episode_animation(result: Result) -> Animation:
    """A robot follows the result's policy for one episode, with the result's seed or else 0."""
    world = result.world
    scene = Scene(world, result.snapshot())

    def during(move: Move, progress: float, caption: str, trail: list[XY]) -> Figure:
        """The values follow what the robot has taken, and where the ghosts are."""
        situation = world.layout.situation_number(situation_during(move, progress))
        shown = Scene(world, result.snapshot(situation))
        return _still(shown, caption, None, move, progress, trail)

    def make_frames(check: Check) -> list[GifFrame]:
        run = follow(world, result, result.settings.get("seed", 0))
        frames = [GifFrame(_still(scene, "Step 0", run.position), 2 * STEP_MS)]
        moves: list[Move] = []
        while not run.episodes and len(moves) < MOST_MOVES:
            check()
            moves.append(run.step())
        ended = moves[-1].ended
        moves = moves if ended else moves[:MOVES_IF_ENDLESS]
        between = max(1, min(FRAMES_A_MOVE, MOST_FRAMES // len(moves)))
        stride, earned = math.ceil(len(moves) / MOST_FRAMES), 0.0
        # Where frames skip moves, a trail shows the way that the robot came.
        spacing = math.ceil(len(moves) / TRAIL_POINTS)
        trail = [move.origin for move in moves[::spacing]] if stride > 1 else []
        for n, move in enumerate(moves):
            earned += world.discount**n * move.reward
            caption = f"Step {n + 1:,}, return {show_number(earned)}"
            if (len(moves) - 1 - n) % stride == 0:
                behind = trail[: n // spacing + 1]
                frames += [
                    GifFrame(during(move, k / between, caption, behind), FRAME_MS)
                    for k in range(1, between + 1)
                ]
        caption += "" if ended else ", and no end in sight"
        return [*frames, GifFrame(during(moves[-1], 1, caption, trail), HOLD_MS)]

    return Animation(_still(scene, "One episode"), make_frames)


def sweeps_animation(result: Result) -> Animation:
    """The result's planner runs again from its beginning; later frames skip more and more steps."""
    world, method = result.world, PLANNERS[result.method]
    stride = math.ceil(max(world.shape) / (4 * DETAILED_SIDE))
    view = WHOLE if max(world.shape) <= DETAILED_SIDE else View(stride=stride, detail=False)

    def make_frames(check: Check) -> list[GifFrame]:
        run = method.start(world, result.settings)
        shown: dict[int, GifFrame] = {}
        due = 0

        def add_frame(run: PlannerRun) -> None:
            nonlocal due
            check()
            if run.sweeps >= due or run.verdict:
                caption = f"{method.title}, step {run.sweeps:,}"
                if run.verdict:
                    caption += f": {run.verdict.status}"
                figure = _still(Scene(world, run.snapshot(view)), caption)
                shown[run.sweeps] = GifFrame(figure, STEP_MS if run.sweeps < 12 else 2 * FRAME_MS)
                due = run.sweeps + 1 + run.sweeps // 16

        add_frame(run)
        finish(run, add_frame, lambda: max(1, due - run.sweeps))
        *frames, last = shown.values()
        return [*frames, last._replace(milliseconds=HOLD_MS)]

    return Animation(_still(Scene(world, result.snapshot()), method.title), make_frames)


ANIMATIONS = {"episode": episode_animation, "sweeps": sweeps_animation}


def save_animation(
    animation: Animation,
    path: PathLike,
    size: Size | None = None,
    recipe: Repeatable | None = None,
    theme: Theme | None = None,
    check: Check = lambda: None,
) -> None:
    """`check` may raise to cancel, which leaves any old file as it was."""
    checked_suffix(path, ANIMATION_FORMATS)
    size = checked_size(size or animation.size, LONGEST_GIF_SIDE)

    def picture(frame: GifFrame) -> Image.Image:
        check()
        return pillow_image(figure_image(frame.figure, size, theme))

    with cancellable_file(path, check) as out:
        frames = animation.make_frames(check)
        palette = _palette([picture(frames[(len(frames) - 1) * n // 5]) for n in range(6)])
        pictures: Iterator[Image.Image] = (
            picture(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
        )
        next(pictures).save(
            out,
            "GIF",
            save_all=True,
            append_images=pictures,
            duration=[frame.milliseconds for frame in frames],
            loop=0,
            comment=recipe_text(recipe),
        )


def _palette(samples: list[Image.Image]) -> Image.Image:
    """One for all the frames, or flat colours would flicker."""
    pixels = np.vstack([np.asarray(sample)[::2, ::2] for sample in samples])
    palette = Image.fromarray(pixels).quantize(255, Image.Quantize.MEDIANCUT)
    # Pillow looks colours up coarsely, and would take any near miss for the background.
    colours, background = np.reshape(palette.getpalette() or [], (-1, 3)), pixels[0, 0]
    colours[np.abs(colours - background).max(axis=1) <= 8] = background
    palette.putpalette(colours.ravel().tolist())
    return palette
