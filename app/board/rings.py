"""Rings around the cells that are picked, selected or named by a message."""

from PySide6.QtGui import QPainter

from gridlab.app.board.scene import Scene
from gridlab.app.board.style import BoardStyle, outline, pen
from gridlab.app.board.viewport import Viewport, inset, square, tile
from gridlab.core.world.cell import XY


def paint_rings(painter: QPainter, style: BoardStyle, viewport: Viewport, scene: Scene) -> None:
    series = style.theme.series
    for at in scene.marked:
        ring(painter, style, viewport, at, style.theme.highlight, depth=1, dashed=True)
    for n, at in enumerate(scene.picks):
        ring(painter, style, viewport, at, series[n % len(series)])
    if scene.selected:
        ring(
            painter,
            style,
            viewport,
            scene.selected,
            style.theme.text,
            depth=scene.selected in scene.picks,
        )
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
