"""What explains the grid: the numbers of its axes, its legend, and rings around chosen cells."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from gridlab.app.board.cell_art import settled
from gridlab.app.board.colours import COLOURS, value_pixels
from gridlab.app.board.scene import Scene
from gridlab.app.board.signs import Signs
from gridlab.app.board.style import BoardStyle, fill_round, outline, pen
from gridlab.app.board.view_values import CHANGED, ENDLESS, MISTAKE, QUEUED, UNSEEN, ViewValues
from gridlab.app.board.viewport import BADGED, Viewport, inset, square, tile
from gridlab.core.formats.display.colour_scale import Scale
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import TERMINAL, UP, XY

_TITLES = {
    "utilities": "Utility",
    "q": "Q-value",
    "visits": "Visits",
    "error": "Error",
    "chances": "Chance",
}
_KEY_EMS = 2
_KEYS = {
    UNSEEN: "unvisited",
    CHANGED: "changed",
    MISTAKE: "not best",
    ENDLESS: "infinite",
    QUEUED: "in the queue",
}


def grid_area(rect: QRectF, em: float, shape: tuple[int, int]) -> QRectF:
    """What is left of `rect` for cells."""
    area = rect.adjusted(em * (1.1 + 0.6 * len(str(shape[0]))), em * 2, -em * 0.8, -em * 1.7)
    area.setSize(area.size().expandedTo(QRectF(0, 0, 8, 8).size()))
    return area


def paint_axes(painter: QPainter, style: BoardStyle, viewport: Viewport) -> None:
    shown, view, height = viewport.shown, viewport.view, viewport.shape[0]
    size, colour = style.em * 0.92, style.theme.muted
    for x in _ticks(view.left + 1, view.right, size * (0.7 * len(str(view.right)) + 0.8), viewport):
        across = viewport.centre(x, 1).x()
        if shown.left() <= across <= shown.right():
            style.write(painter, QPointF(across, shown.bottom() + style.em), str(x), size, colour)
    for y in _ticks(height - view.bottom + 1, height - view.top, size * 1.7, viewport):
        at = QPointF(shown.left() - style.em * 0.6, viewport.centre(1, y).y())
        if shown.top() <= at.y() <= shown.bottom():
            style.write(painter, at, str(y), size, colour, anchor=1)


def _ticks(first: int, last: int, spacing: float, viewport: Viewport) -> list[int]:
    spacing *= 1 if viewport.near else 2
    steps = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
    step = next((step for step in steps if step * viewport.cell >= spacing), 2000)
    ticks = list(range(first + -first % step, last + 1, step))
    return [1, *ticks] if first == 1 and step > 2 else ticks


class _Entry(NamedTuple):
    """Of the legend: words, then a picture that is `width` ems wide, then more words."""

    before: str
    width: float = 0
    paint: Callable[[QRectF], object] | None = None
    after: str = ""


def paint_legend(
    painter: QPainter,
    style: BoardStyle,
    viewport: Viewport,
    scene: Scene,
    in_view: ViewValues,
    scale: Scale | None,
) -> None:
    """One line over the grid. Where it is too long, the last entries are left out."""
    em, size = style.em, style.em * 0.88
    entries = _inventory(painter, style, scene)
    if scene.show_states or scene.world.layout.situations.count > 1:
        entries.append(_Entry(f"{scene.world.layout.states_text} states"))
    entries += _scale_entry(painter, in_view, scale if scene.revealed is None else None)
    if scene.route:
        entries.append(_Entry("", 1.5, lambda box: _paint_route_key(painter, box), "route"))
    present = int(np.bitwise_or.reduce(in_view.marks, axis=None))
    if not viewport.near:
        present &= UNSEEN  # the only one that is a colour
    entries += [_key(painter, style, viewport, mark) for mark in _KEYS if present & mark]

    widths = [style.width(e.before + e.after, size) + (e.width + 2) * em for e in entries]
    while sum(widths) - em > viewport.area.width():
        del entries[-1], widths[-1]
    x = max(
        min(viewport.shown.left(), viewport.shown.center().x() - sum(widths) / 2),
        viewport.area.left(),
    )
    y = viewport.shown.top() - em * 1.05
    for entry, width in zip(entries, widths, strict=True):
        style.write(painter, QPointF(x, y), entry.before, size, style.theme.muted, anchor=0)
        left = x + style.width(entry.before, size) + em * 0.4 * bool(entry.before)
        box = QRectF(left, y - em * 0.6, entry.width * em, em * 1.2)
        if entry.paint:
            entry.paint(box)
        at = QPointF(box.right() + em * 0.4, y)
        style.write(painter, at, entry.after, size, style.theme.muted, anchor=0)
        x += width


def _inventory(painter: QPainter, style: BoardStyle, scene: Scene) -> list[_Entry]:
    """The keys that the robot has, and how many of the coins."""
    situations = scene.world.layout.situations
    coins, keys, _ = settled(scene.world, scene.situation)

    def paint_keys(box: QRectF) -> None:
        for n, colour in enumerate(keys):
            middle = QPointF(box.left() + (n + 0.5) * _KEY_EMS * style.em, box.center().y())
            style.draw(painter, f"key-{colour}", square(middle, style.em * 1.8))

    entries = []
    if situations.keys:
        words = "Carrying" if keys else "Carrying no key"
        entries.append(_Entry(words, _KEY_EMS * len(keys), paint_keys))
    if len(situations.coins):
        count = f"{len(coins)} of {len(situations.coins):,}"
        entries.append(_Entry("", 1.2, partial(style.draw, painter, "coin"), count))
    return entries


def _scale_entry(painter: QPainter, in_view: ViewValues, scale: Scale | None) -> list[_Entry]:
    if scale is None:
        return []
    overlay = in_view.overlay
    ends = [float(f"{10**end:.2g}") for end in scale] if overlay == "visits" else [*scale]
    valued = (in_view.kinds < TERMINAL) & (in_view.marks & UNSEEN == 0)
    values = (in_view.values if in_view.q is None else in_view.q)[valued]
    slack = 0.5 if overlay == "visits" else (scale.high - scale.low) / 100
    texts = [f"{end:,.0f}" if overlay == "visits" else show_setting(end, digits=6) for end in ends]
    low = "≤ " * bool((values < ends[0] - slack).any()) + texts[0]
    high = "≥ " * bool((values > ends[1] + slack).any()) + texts[1]

    def paint(box: QRectF) -> None:
        gradient, places = QLinearGradient(box.topLeft(), box.topRight()), np.linspace(0, 1, 9)
        shades = value_pixels(1 - places if overlay == "error" else places)
        gradient.setStops(
            [*zip(places.tolist(), map(QColor.fromRgb, shades.tolist()), strict=True)]
        )
        painter.setPen(pen(COLOURS["wall"], 0.6))
        painter.setBrush(gradient)
        painter.drawRoundedRect(box.adjusted(0, box.height() / 5, 0, -box.height() / 5), 3, 3)

    return [
        _Entry(f"{_TITLES[overlay]}   {low}", 6, paint, high + " (out of date)" * in_view.stale)
    ]


def _paint_route_key(painter: QPainter, box: QRectF) -> None:
    line = box.adjusted(0, box.height() * 0.32, 0, -box.height() * 0.32)
    fill_round(painter, line, line.height() / 2, COLOURS["route"])


def _key(painter: QPainter, style: BoardStyle, viewport: Viewport, mark: int) -> _Entry:
    def paint(box: QRectF) -> None:
        if mark == MISTAKE and viewport.cell >= BADGED:
            style.draw(painter, "mistake", box)
            return
        fill_round(painter, box, 2, COLOURS["unvisited" if mark == UNSEEN else "floor"])
        arrows = ((UP, 1.0),) * (mark in (CHANGED, MISTAKE))
        Signs(arrows, mark).paint(painter, style, box)

    return _Entry("", 1.2, paint, _KEYS[mark])


def paint_rings(painter: QPainter, style: BoardStyle, viewport: Viewport, scene: Scene) -> None:
    series = style.theme.series
    for at in scene.marked:
        ring(painter, style, viewport, at, style.theme.highlight, depth=1, dashed=True)
    for n, at in enumerate(scene.picks):
        ring(painter, style, viewport, at, series[n % len(series)])
    if scene.selected:
        depth = int(scene.selected in scene.picks)
        ring(painter, style, viewport, scene.selected, style.theme.text, depth)
    if scene.flagged:
        ring(painter, style, viewport, scene.flagged, style.theme.danger, depth=-1)


def ring(
    painter: QPainter,
    style: BoardStyle,
    viewport: Viewport,
    at: XY,
    colour: str,
    depth: int = 0,
    dashed: bool = False,
) -> None:
    """Never too small to find. Rings of different `depth` lie one inside another."""
    if not viewport.shown.intersects(viewport.rect(at)):
        return
    box, radius = tile(viewport.rect(at))
    width = min(max(viewport.cell * 0.04, 2), 4.5)
    if not viewport.near:
        box, radius = square(box.center(), style.em * 1.3), style.em
    box = inset(box, width * (0.3 + depth * 1.2))
    radius = max(radius - width * depth, 0)
    outline(painter, box, radius, pen(style.theme.canvas, width + 1.4))
    outline(painter, box, radius, pen(colour, width, dashed))
