"""Around the grid: the numbers of the axes, and the legend."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from gridlab.app.board.faces import BADGED, Face, FacePainter
from gridlab.app.board.far import paint_hatching, veiled
from gridlab.app.board.look import Look, fill_round
from gridlab.app.board.readings import CHANGED, ENDLESS, MISTAKE, UNSEEN, Readings
from gridlab.app.board.scale import ENDLESS_STRENGTH, Scale, colours
from gridlab.app.board.surface import as_image
from gridlab.app.board.viewport import OVERHANG, Viewport, inset
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import Cell

_TITLES = {
    "utilities": "Utility",
    "q": "Q-value",
    "visits": "Visits",
    "error": "Error",
    "chances": "Chance",
}
_KEYS = {UNSEEN: "unvisited", CHANGED: "changed", MISTAKE: "not best", ENDLESS: "infinite"}


def grid_area(rect: QRectF, em: float, shape: tuple[int, int], legend: bool = True) -> QRectF:
    """What is left of `rect` for cells."""
    left = em * (1.2 + 0.6 * len(str(shape[0])))
    # Over small cells, the robot stands out beyond the top row.
    top = em * (OVERHANG if shape[0] > 12 else 0.6)
    area = rect.adjusted(left, top, -em * (6.8 if legend else 0.8), -em * 1.9)
    area.setSize(area.size().expandedTo(QRectF(0, 0, 8, 8).size()))
    return area


def paint_axes(painter: QPainter, look: Look, frame: Viewport) -> None:
    shown, view, height = frame.shown, frame.view, frame.shape[0]
    size, colour = look.em * 0.92, look.theme.muted
    for x in _ticks(view.left + 1, view.right, size * (0.7 * len(str(view.right)) + 0.8), frame):
        across = frame.centre(x, 1).x()
        if shown.left() <= across <= shown.right():
            look.write(painter, QPointF(across, shown.bottom() + look.em), str(x), size, colour)
    for y in _ticks(height - view.bottom + 1, height - view.top, size * 1.7, frame):
        at = QPointF(shown.left() - look.em * 0.6, frame.centre(1, y).y())
        if shown.top() <= at.y() <= shown.bottom():
            look.write(painter, at, str(y), size, colour, anchor=1)


def _ticks(first: int, last: int, spacing: float, frame: Viewport) -> list[int]:
    spacing *= 1 if frame.near else 2
    steps = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
    step = next((step for step in steps if step * frame.cell >= spacing), 2000)
    ticks = list(range(first + -first % step, last + 1, step))
    return [1, *ticks] if first == 1 and step > 2 else ticks


def paint_legend(
    painter: QPainter, look: Look, frame: Viewport, readings: Readings, scale: Scale | None
) -> None:
    em, theme, overlay, far = look.em, look.theme, readings.overlay, not frame.near
    present = int(np.bitwise_or.reduce(readings.marks, axis=None))
    keys = [mark for mark in _KEYS if present & mark]
    length = max(min(em * 10, frame.area.height() - em * 10), em * 3)
    left = frame.shown.right() + em * 1.1
    top = max(min(frame.shown.top(), frame.area.center().y() - length), frame.area.top())

    def label(x: float, y: float, text: str, bold: bool = False) -> None:
        at, room = QPointF(left + x * em, y), (5.6 - x) * em
        look.write(painter, at, text, em * 0.85, theme.muted, bold=bold, anchor=0, room=room)

    if overlay:
        label(0, top + em * 0.7, "Out of date" if readings.stale else _TITLES[overlay], bold=True)
        top += em * 2
    if overlay and scale:
        bar = QRectF(left, top, em * 0.8, length)
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        stops = [scale.low, *([0.0] if scale.low < 0 < scale.high else []), scale.high]
        shades = colours(scale.strength(np.array(stops, float)), theme, overlay, far)
        for value, shade in zip(stops, shades.tolist(), strict=True):
            share = (value - scale.low) / (scale.high - scale.low)
            share = share if value in scale else min(max(share, 0.2), 0.8)
            gradient.setColorAt(share, QColor.fromRgb(shade))
            text = (
                show_setting(round(10**value))
                if overlay == "visits"
                else show_setting(value, digits=6)
            )
            label(1.2, bar.bottom() - em * 0.3 - share * (length - em * 0.6), text)
        painter.setPen(QColor(theme.line))
        painter.setBrush(gradient)
        painter.drawRoundedRect(bar, em * 0.25, em * 0.25)
        top = bar.bottom() + em
    for n, mark in enumerate(keys):
        swatch = QRectF(left - em * 0.25, top + n * em * 1.7, em * 1.4, em * 1.4)
        if frame.near:
            fill_round(painter, swatch, 2, theme.floor)
            arrows = 1 if mark in (CHANGED, MISTAKE) else 0
            FacePainter(painter, look, swatch, Face(Cell(), arrows, mark)).paint()
            if mark == MISTAKE and frame.cell >= BADGED:
                fill_round(painter, swatch, 2, theme.floor)
                look.draw(painter, "mistake", inset(swatch, 1))
        else:
            shade = colours(np.array([-ENDLESS_STRENGTH * (mark == ENDLESS)]), theme, overlay, far)
            shade = veiled(shade[None])
            paint_hatching(painter, look, swatch)
            painter.drawImage(swatch, as_image(shade))
        label(1.45, swatch.center().y(), _KEYS[mark])
