"""Where a policy takes the robot: a line that is thicker where it goes more often."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gridlab.app.board.colours import COLOURS, Pixels
from gridlab.app.board.numbers import NumberBatch
from gridlab.app.board.sectors import ARROW_HEIGHT
from gridlab.app.board.style import BoardStyle, faint, mix, pen
from gridlab.app.board.viewport import LABELLED, Viewport, inset
from gridlab.core.analysis.occupancy import Route
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.world.cell import PORTAL, START, TERMINAL
from gridlab.core.world.world import World

_WIDTHS = 8
_RAREST = 0.03
"""Ways that are taken less often than this, for each time that the main one is, are left out."""
_PURPOSEFUL = 3
"""A robot that goes somewhere takes its main way up to so many times: there, back, and slips."""
_FAINTEST = 0.1
"""The share to which the main way of a wandering robot is cut, so that it hides nothing."""
_MOST_SMOOTH, _MOST_LINES = 500, 10_000
"""Round ends and smooth edges take some ten times as long to draw."""
_FINEST = 3
"""In pixels. Cells that are smaller are taken a block at a time."""


class RouteLines:
    """Those in sight. They take longer to work out than to draw, so they are worth keeping."""

    def __init__(
        self, viewport: Viewport, world: World, route: Route, keys: tuple[str, ...]
    ) -> None:
        """`keys` are those that the robot has."""
        self.viewport, self.world, self.route, self.keys = viewport, world, route, keys
        ends, shares, through_portal = _lines(viewport, world, route, keys)
        self._smooth = len(ends) <= _MOST_SMOOTH
        # A line's area, not its width, goes with its share, or rare slips would be invisible.
        grades = np.ceil(np.sqrt(shares) * _WIDTHS - 0.3) * ~through_portal
        # A number is at the foot of its cell, so it is in the way of lines that go down from there.
        down = (ends[:, 1] < ends[:, 3]) & (viewport.cell >= LABELLED)
        tops = (ends[down, :2] - (viewport.left, viewport.top)) // viewport.cell
        self._crossed = {(y, x) for x, y in tops.tolist()}
        self._batches = [
            (grade / _WIDTHS, [QLineF(*line) for line in ends[grades == grade].tolist()])
            for grade in np.unique(grades).tolist()
        ]

    def paint(self, painter: QPainter, numbered: bool = False) -> None:
        """On a `numbered` board it is paler, and runs under the arrows."""
        cell, colour = self.viewport.cell, COLOURS["route"]
        widest = min(max(cell * 0.42, 4), 6 + cell * 0.11)
        painter.save()
        if numbered:
            colour, widest = mix(colour, "#ffffff", 0.3), widest * 0.8
            painter.translate(0, (ARROW_HEIGHT - 0.5) * cell)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self._smooth)
        for casing in (True, False):
            for strength, lines in self._batches:
                if not strength:
                    line = pen("#ffffff" if casing else colour, 2.5, dashed=not casing)
                elif not casing:
                    line = pen(faint(colour, min(1, 1.7 * strength)), widest * strength**1.3)
                elif strength >= 0.5:
                    line = pen(faint("#ffffff", strength**2), widest * strength * 1.15 + 2)
                else:
                    continue
                if not self._smooth:
                    line.setCapStyle(Qt.PenCapStyle.SquareCap)
                painter.setPen(line)
                painter.drawLines(lines)
        painter.restore()

    def clear_behind(
        self, painter: QPainter, style: BoardStyle, numbers: NumberBatch, fills: Pixels
    ) -> None:
        """Where the route would run through a number, put back the colour of the cell."""
        viewport, size, (top, left) = self.viewport, numbers.size, self.viewport.view[:2]
        corner = viewport.block(top, left).topLeft()
        for text, x, y in zip(numbers.texts, numbers.across, numbers.down, strict=True):
            at = top + int(y), left + int(x)
            if at in self._crossed and self.world.kinds[at] < TERMINAL:
                plate = QRectF(0, 0, max(style.width(text, size), viewport.cell * 0.4), size * 1.6)
                plate.moveCenter(corner + QPointF(x, y) * viewport.cell)
                plate &= inset(viewport.block(*at), 0.5)
                painter.fillRect(plate, QColor.fromRgb(int(fills[int(y), int(x)])))


def _lines(
    viewport: Viewport, world: World, route: Route, keys: tuple[str, ...]
) -> tuple[Floats, Floats, Mask]:
    """Their ends (x, y, x, y), their shares from 0 to 1, and which go through portals."""
    origins, destinations, traversals = route
    size = world.tiles.size
    # A route from before the world was resized is soon replaced, and must only do no harm.
    cells = np.stack([origins, destinations]).astype(np.int64).clip(0, size - 1)
    kinds, (rows, columns) = world.kinds.ravel()[cells], np.divmod(cells, world.width)
    leaps = np.maximum(abs(rows[0] - rows[1]), abs(columns[0] - columns[1])) > 1
    portals = kinds[0] == PORTAL
    fell = (kinds[1] == START) & leaps & ~portals

    # The two directions between a pair of blocks make one line.
    block = max(1, int(_FINEST / viewport.cell))
    first, second = np.sort(rows // block * world.width + columns // block, axis=0)
    kept = ~fell & (first != second) & _before_doors(world, cells, keys)
    pairs, which = np.unique(first[kept] * size + second[kept], return_inverse=True)
    counts = np.bincount(which, np.minimum(traversals[kept], 1e12), len(pairs)).astype(float)
    jumps = np.bincount(which, portals[kept], len(pairs)) > 0
    shares = _shares(counts)

    down, across = np.divmod(np.divmod(pairs, size), world.width)
    xs = viewport.left + (across + 0.5) * block * viewport.cell
    ys = viewport.top + (down + 0.5) * block * viewport.cell
    box = viewport.shown
    seen = (xs.max(0) >= box.left()) & (xs.min(0) <= box.right()) & (shares >= _RAREST)
    seen &= (ys.max(0) >= box.top()) & (ys.min(0) <= box.bottom())
    shown = np.flatnonzero(seen)[np.argsort(-counts[seen])[:_MOST_LINES]]
    return np.column_stack([xs[0], ys[0], xs[1], ys[1]])[shown], shares[shown], jumps[shown]


def _before_doors(world: World, steps: Ints, keys: tuple[str, ...]) -> Mask:
    """Which steps, of origins over destinations, can be come to with no door that is still shut."""
    is_shut = np.array([cell.door is not None and cell.door not in keys for cell in world.palette])
    passable: Mask = ~np.logical_or(*is_shut[world.tiles.ravel()[steps]])
    if passable.all():
        return passable
    onward = defaultdict(list)
    for origin, destination in steps.T[passable].tolist():
        onward[origin].append(destination)
    reached = world.starts.tolist()
    for cell in reached:
        reached += onward.pop(cell, [])
    return passable & np.isin(steps[0], reached)


def _shares(counts: Floats) -> Floats:
    common = counts[counts >= _RAREST]
    # A robot that dithers in one place must not make the rest of its way look rare.
    main = max(min(np.quantile(common, 0.8), 4 * np.median(common)) if common.size else 1, 1)
    purpose = np.clip((_PURPOSEFUL / main) ** 2, _FAINTEST, 1)
    shares: Floats = np.minimum(counts / main, 1) * purpose
    return shares
