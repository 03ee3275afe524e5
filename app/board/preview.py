"""What the current tool would do under the pointer."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPainterPath

from gridlab.app.board.editor import Editor
from gridlab.app.board.sectors import heading, paint_arrow
from gridlab.app.board.style import INK, PORTAL_INK, BoardStyle, faint, fill_round, outline, pen
from gridlab.app.board.terrain import edge_of
from gridlab.app.board.viewport import Viewport, square, tile
from gridlab.core.world import shapes
from gridlab.core.world.cell import XY

_BRUSH = "#1f6fe0"


def paint_preview(
    painter: QPainter, style: BoardStyle, viewport: Viewport, editor: Editor, at: XY
) -> None:
    stroke = editor.stroke
    tool = stroke.tool if stroke else editor.tool
    accent, radius = _BRUSH, tile(viewport.rect(at))[1]
    painter.save()
    painter.setClipRect(viewport.shown, Qt.ClipOperation.IntersectClip)
    size = tool.size if tool.shape in ("brush", "line") else 1
    corners = shapes.brush_corners(at, size)
    if stroke and tool.shape == "rectangle":
        corners = stroke.first, at
    box = viewport.rect(corners[0]) | viewport.rect(corners[1])
    if stroke and tool.shape == "line" and not viewport.near:
        painter.setPen(pen(faint(accent, 0.6), max(box.width(), 2)))
        painter.drawLine(viewport.centre(*stroke.first), viewport.centre(*at))
    elif stroke and tool.shape == "line":
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for cell in shapes.line(stroke.first, at):
            path.addRect(box.translated(viewport.centre(*cell) - viewport.centre(*at)))
        painter.fillPath(path, faint(accent, 0.4))
    box |= square(box.center(), 8)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if tool.shape == "edge":
        side = stroke.side if stroke else editor.side
        line = edge_of(viewport.rect(at), side, 0)
        painter.setPen(pen(accent, max(viewport.cell * 0.12, 3)))
        painter.drawLine(line.topLeft(), line.bottomRight())
        if tool.name == "gate":
            reach = heading(side) * viewport.cell * 0.3
            painter.setPen(pen(accent, max(viewport.cell * 0.05, 2)))
            paint_arrow(painter, line.center() - reach, line.center() + reach, viewport.cell * 0.18)
    elif tool.name == "inspect":
        fill_round(painter, *tile(box), faint(INK, 0.1))
    else:
        fill_round(painter, box, radius, faint(accent, 0.22))
        outline(painter, box.adjusted(1, 1, -1, -1), radius, pen(accent, 2))
        world, idle = editor.scene.world, not (stroke or editor.entrance or tool.name == "policy")
        # Over what it has just painted, the tool's picture would only hide the real one.
        done = world.contains(at) and tool.name != "portal" and tool.apply(world[at]) == world[at]
        if viewport.cell >= 16 and idle and not done:
            badge = square(viewport.centre(*at), viewport.cell * 0.5)
            fill_round(painter, badge, radius, "#ffffff")
            style.draw(painter, tool.art, square(badge.center(), viewport.cell * 0.38))
    if editor.entrance:
        start = viewport.centre(*editor.entrance)
        style.draw(painter, "portal", square(start, max(viewport.cell * 0.5, style.em)))
        if at != editor.entrance:
            painter.setPen(pen(PORTAL_INK, 2.5, dashed=True))
            paint_arrow(painter, start, viewport.centre(*at), style.em)
    painter.restore()
