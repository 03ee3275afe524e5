"""Things that can be painted on a page: a chart, a board, or boards side by side."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QGuiApplication, QPainter, QPen, QPolygonF

from gridlab.app.board.picture import paint_picture
from gridlab.app.board.scene import Scene
from gridlab.app.board.sectors import number_width
from gridlab.app.board.style import INK
from gridlab.app.figures.choices import LONGEST_SIDE, Size, scaled
from gridlab.app.plots.legend import legend_entries
from gridlab.app.plots.page import paint_chart
from gridlab.app.plots.style import ChartStyle, series_colour
from gridlab.app.theme.colours import Theme
from gridlab.core.formats.notation import one_line
from gridlab.core.series import Chart
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move

TYPE_PIXELS, LINE_UNITS = 13, 18
PAGE = (640, 400)
"""At a report's text width, a page of this many units has type of about ten points."""
USUAL_SIDE = 1600
GAP = 7
MARGINS = (60, 64)
"""What a board's axes and legend add to its width and height."""
MIDDLE = Qt.TextElideMode.ElideMiddle
Q_UNITS = 41
"""The width that a Q-value needs."""
CELL_UNITS = 56
"""Cells of this size have room for their numbers."""


@dataclass(frozen=True)
class Figure:
    title: str
    paint: Callable[[QPainter, QRectF, Theme], object]
    """Paints over the caller's background, with type in the painter's font."""
    page: tuple[float, float] = PAGE
    """The room that it is designed for, with type of `TYPE_PIXELS`."""
    main_thread: bool = False
    """Whether only the main thread can paint it. `saving.recorded` lifts that."""

    @property
    def size(self) -> Size:
        """Its usual size in pixels."""
        return scaled(*self.page, min(max(USUAL_SIDE, round(max(self.page))), LONGEST_SIDE))

    def zoom(self, size: Size) -> float:
        """Pixels to a unit of the page."""
        across, down = size[0] / self.page[0], size[1] / self.page[1]
        return min(math.sqrt(across * down), 1.5 * min(across, down))


class Panel(NamedTuple):
    """A board with a caption over it."""

    scene: Scene
    caption: str = ""
    note: str = ""
    colour: int | None = None
    """Of the caption: an index into the theme's series."""


def figure_font() -> QFont:
    font = QFont(QFontInfo(QGuiApplication.font()).family())
    font.setPixelSize(TYPE_PIXELS)
    # Hinted letters are spaced for one size, and a figure is scaled.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def chart_figure(chart: Chart) -> Figure:
    def paint(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        paint_chart(
            painter, rect, replace(chart, hint="No data"), ChartStyle(theme, painter.font())
        )

    # A long legend gets a larger page, and so smaller type.
    growth = max(1.0, len(legend_entries(chart)) / 8) ** 0.45
    return Figure(chart.title, paint, (PAGE[0] * growth, PAGE[1] * growth), main_thread=True)


def board_figure(
    scene: Scene,
    caption: str = "",
    robot: XY | None = None,
    move: Move | None = None,
    progress: float = 1.0,
    trail: Sequence[XY] = (),
    longest: float = 1000,
) -> Figure:
    """`longest` is the most units of the page that the grid may span. Fewer drop its detail."""

    def paint(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        rest = _captioned(painter, rect.adjusted(6, 6, -6, -4), Panel(scene, caption), theme)
        viewport = paint_picture(painter, rest, scene, theme, robot, move, progress)
        if trail:
            painter.setPen(QPen(QColor(INK), 0))
            line = QPolygonF([viewport.centre(*at) for at in trail])
            for dx, dy in ((0, 0), (0.6, 0), (0, 0.6), (0.6, 0.6)):
                painter.drawPolyline(line.translated(dx, dy))

    world = scene.world
    room = _room(scene)
    cell = max(CELL_UNITS * room, min(PAGE[0] / world.width, PAGE[1] / world.height, 120) * 0.85)
    cell = min(cell, longest * room / max(world.shape))
    page = max(world.width * cell + MARGINS[0], 360), max(world.height * cell + MARGINS[1], 200)
    return Figure(one_line(world.name), paint, (page[0], page[1] + 24 * bool(caption)))


def boards_figure(
    title: str, panels: Sequence[Panel], shape: tuple[float, float] = PAGE, longest: float = 520
) -> Figure:
    """Boards of one world, in the number of columns that makes them largest on `shape`."""
    world = panels[0].scene.world

    def arranged(width: float, height: float, header: float) -> tuple[float, int, int]:
        """The size of a cell, and the rows and columns."""
        grids = [(math.ceil(len(panels) / n), n) for n in range(len(panels), 0, -1)]
        sizes = [
            min((width / columns - 2 * GAP) / world.width, (height / rows - header) / world.height)
            for rows, columns in grids
        ]
        # A grid with empty places has to earn them.
        n = max(range(len(grids)), key=lambda n: max(sizes[n], 0) / math.prod(grids[n]))
        return sizes[n], *grids[n]

    def paint(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        header = 2.4 * painter.fontMetrics().height() + 2 * GAP
        cell, rows, columns = arranged(rect.width(), rect.height(), header)
        width, height = rect.width() / columns, max(cell, 0) * world.height + header
        top = rect.top() + max(0, rect.height() - rows * height) / 2
        for n, panel in enumerate(panels):
            row, column = divmod(n, columns)
            box = QRectF(rect.left() + column * width, top + row * height, width, height)
            rest = _captioned(painter, box.adjusted(GAP, GAP, -GAP, -GAP), panel, theme)
            if rest.width() > 8 and rest.height() > 8:
                paint_picture(painter, rest, panel.scene, theme, margins=False)

    room = _room(panels[0].scene)
    cell = room * min(1.2 * CELL_UNITS, longest / max(world.shape))
    one = max(world.width * cell + 2 * GAP, 200), world.height * cell + 54
    _, rows, columns = arranged(*shape, 54)
    return Figure(title, paint, (one[0] * columns, one[1] * rows))


def with_caption(figure: Figure, caption: str) -> Figure:
    """The caption's first line is a heading. Long lines are wrapped, never cut."""
    if not caption.strip():
        return figure
    growth = max(1.0, figure.page[0] / (1.4 * PAGE[0]))  # or a large board would dwarf it
    # No font may be asked yet, and letters are about this share of their size wide.
    letters = int(figure.page[0] / growth / (0.52 * TYPE_PIXELS))
    lines = [
        (line, number == 0)
        for number, paragraph in enumerate(caption.strip().splitlines())
        for line in textwrap.wrap(one_line(paragraph), letters)
    ]
    height = growth * (GAP + len(lines) * LINE_UNITS)

    def paint(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        painter.save()
        painter.translate(rect.topLeft())
        painter.scale(growth, growth)
        rest = QRectF(GAP, GAP, rect.width() / growth - 2 * GAP, height)
        for line, heading in lines:
            _write(painter, rest, line, QColor(theme.text if heading else theme.muted), heading)
            rest.setTop(rest.top() + LINE_UNITS)
        painter.restore()
        figure.paint(painter, rect.adjusted(0, height, 0, 0), theme)

    return replace(figure, paint=paint, page=(figure.page[0], figure.page[1] + height))


def _room(scene: Scene) -> float:
    """How much larger than usual a cell must be, to hold a number for each action."""
    if scene.overlay != "q":
        return 1
    return Q_UNITS / number_width(scene.world.directions) / CELL_UNITS


def _captioned(painter: QPainter, rect: QRectF, panel: Panel, theme: Theme) -> QRectF:
    """Write the caption and note, and return the room under them."""
    rest = QRectF(rect)
    ink = series_colour(theme, panel.colour)
    for text, colour, bold in (
        (panel.caption, ink, True),
        (panel.note, QColor(theme.muted), False),
    ):
        if text:
            _write(painter, rest, text, colour, bold)
            rest.setTop(rest.top() + LINE_UNITS)
    return rest


def _write(painter: QPainter, rect: QRectF, text: str, colour: QColor, bold: bool) -> None:
    """One line at the top of `rect`, made smaller to fit, and cut short if that is not enough."""
    painter.save()
    font, text = painter.font(), one_line(text)
    font.setBold(bold)
    painter.setFont(font)
    painter.setPen(colour)
    fit = rect.width() / max(painter.fontMetrics().horizontalAdvance(text), 1)
    font.setPixelSize(int(font.pixelSize() * min(max(fit, 0.72), 1)))
    painter.setFont(font)
    line = painter.fontMetrics().elidedText(text, MIDDLE, int(rect.width()))
    painter.drawText(rect, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, line)
    painter.restore()
