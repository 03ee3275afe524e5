"""Where a policy takes the robot: a line that is thicker where it goes more often."""

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from gridlab.app.board.arrows import ARROW_HEIGHT
from gridlab.app.board.colours import COLOURS
from gridlab.app.board.scene import Route
from gridlab.app.board.style import faint, mix, pen
from gridlab.app.board.viewport import Viewport
from gridlab.core.support.arrays import Floats, Mask
from gridlab.core.world.cell import PORTAL, START
from gridlab.core.world.world import World

_WIDTHS = 8
_RAREST = 0.03
"""Ways that are taken less often than this, for each time that the main one is, are left out."""
_MOST_SMOOTH = 500
"""Lines. Round ends and smooth edges take some ten times as long to draw."""
_FINEST = 3
"""In pixels. Cells that are smaller are taken a block at a time."""


def paint_route(
    painter: QPainter, viewport: Viewport, world: World, route: Route, numbered: Mask | None = None
) -> None:
    """It runs under the arrows, and breaks off around the number of each `numbered` cell."""
    ends, shares, through_portal = _lines(viewport, world, route)
    widest = min(max(viewport.cell * 0.42, 4), 6 + viewport.cell * 0.11)
    # A line's area, not its width, goes with its share, or rare slips would be invisible.
    grades = np.ceil(np.sqrt(shares) * _WIDTHS - 0.3) * ~through_portal
    smooth = len(ends) <= _MOST_SMOOTH
    painter.save()
    colour = COLOURS["route"]
    if numbered is not None and numbered.any():
        # Here the arrows and numbers come first.
        colour, widest = mix(colour, "#ffffff", 0.3), widest * 0.8
        _spare_numbers(painter, viewport, numbered)
        painter.translate(0, (ARROW_HEIGHT - 0.5) * viewport.cell)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
    batches = [
        (grade / _WIDTHS, [QLineF(*line) for line in ends[grades == grade].tolist()])
        for grade in np.unique(grades)
    ]
    for casing in (True, False):
        for strength, lines in batches:
            if not strength:
                line = pen("#ffffff" if casing else colour, 2.5, dashed=not casing)
            elif casing:
                line = pen(faint("#ffffff", strength**2), widest * strength * 1.15 + 2)
            else:
                line = pen(faint(colour, min(1, 0.2 + 1.4 * strength)), widest * strength**1.3)
            if not smooth:
                line.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(line)
            painter.drawLines(lines)
    painter.restore()


def _spare_numbers(painter: QPainter, viewport: Viewport, numbered: Mask) -> None:
    clip, cell = QPainterPath(), viewport.cell
    clip.addRect(viewport.shown)
    for row, column in np.argwhere(numbered) + viewport.view[:2]:
        clip.addRect(viewport.block(row, column).adjusted(0, cell * 0.7, 0, -cell * 0.06))
    painter.setClipPath(clip, Qt.ClipOperation.IntersectClip)


def _lines(viewport: Viewport, world: World, route: Route) -> tuple[Floats, Floats, Mask]:
    """Those in sight: their ends (x, y, x, y), their shares from 0 to 1, and which are portals."""
    origins, destinations, traversals = route
    cells = np.stack([origins, destinations])
    kinds = world.kinds.ravel()[cells]
    rows, columns = np.divmod(cells, world.width)
    length = np.maximum(abs(rows[0] - rows[1]), abs(columns[0] - columns[1]))
    portals = kinds[0] == PORTAL
    fell = (kinds[1] == START) & (length > 1) & ~portals
    block = max(1, int(_FINEST / viewport.cell))
    blocks = np.sort(rows // block * world.width + columns // block, axis=0)
    kept = ~fell & (blocks[0] != blocks[1])
    pairs, which = np.unique(
        blocks[0, kept] * world.tiles.size + blocks[1, kept], return_inverse=True
    )
    counts = np.bincount(which, np.minimum(traversals[kept], 1e12), len(pairs))
    # The main way is taken about once, or more where the robot slips to and fro. A robot that
    # dithers in one place must not make the rest of its way look rare.
    common = counts[counts >= _RAREST]
    main = min(np.quantile(common, 0.8), 4 * np.median(common)) if common.size else 1
    shares = np.minimum(counts / max(main, 1), 1)
    down, across = np.divmod(np.divmod(pairs, world.tiles.size), world.width)
    xs = viewport.left + (across + 0.5) * block * viewport.cell
    ys = viewport.top + (down + 0.5) * block * viewport.cell
    box = viewport.shown
    seen = (xs.max(0) >= box.left()) & (xs.min(0) <= box.right()) & (shares >= _RAREST)
    seen &= (ys.max(0) >= box.top()) & (ys.min(0) <= box.bottom())
    jumps = np.bincount(which, portals[kept], len(pairs)) > 0
    return np.column_stack([xs[0], ys[0], xs[1], ys[1]])[seen], shares[seen], jumps[seen]
