"""The policy that the user paints."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlab.app.state.document import Document, Swap
from gridlab.core.mdp.policy import Arrows, Policy, pack_arrows, unpack_arrows
from gridlab.core.world.cell import DIRECTION_NAMES
from gridlab.core.world.world import World, carry_over

_WORLDS_REMEMBERED = 20
_EVERY_DIRECTION = range(len(DIRECTION_NAMES))


class PaintedPolicy(QObject):
    """Like a document's world, arrows are previewed during a stroke and committed after it.

    They are kept by direction, so they outlast a change of the world's actions, and they are
    there again when a world that was left is opened once more.
    """

    changed = Signal()
    painted: Policy
    """A cell that is not painted has no arrow."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._opened, self._world = document, document.opened, document.world
        self._left: deque[tuple[World, Arrows]] = deque(maxlen=_WORLDS_REMEMBERED)
        self._show(None)
        self._committed = self._by_direction
        document.changed.connect(self._follow_world)

    def completed(self) -> Policy:
        """Random wherever nothing is painted."""
        arrows = self.painted.arrows
        return Policy(np.where(arrows, arrows, (1 << len(self._world.actions)) - 1))

    def preview(self, policy: Policy | None) -> None:
        directions = self._world.directions
        self._show(_renumbered(policy.arrows, directions, _EVERY_DIRECTION) if policy else None)

    def commit(self) -> None:
        other, self._committed = self._committed, self._by_direction
        if other is self._by_direction:
            return

        def swap() -> None:
            nonlocal other
            wanted, other = other, self._by_direction
            self._show(wanted)
            self._committed = self._by_direction

        self._document.undo_stack.push(Swap("Arrows", swap))

    def replace(self, policy: Policy | None) -> None:
        self.preview(policy)
        self.commit()

    def _show(self, by_direction: Arrows | None) -> None:
        blank = np.zeros(self._world.shape, np.uint16)
        self._by_direction = blank if by_direction is None else carry_over(by_direction, blank)
        self.painted = Policy(_renumbered(blank, _EVERY_DIRECTION, self._world.directions))
        self.changed.emit()

    def _follow_world(self) -> None:
        old, self._world = self._world, self._document.world
        if self._opened != self._document.opened:
            self._opened = self._document.opened
            if self._by_direction.any() or any(world == old for world, _ in self._left):
                self._left.appendleft((old, self._by_direction))
            self._show(next((kept for world, kept in self._left if world == self._world), None))
        elif (old.shape, old.actions) != (self._world.shape, self._world.actions):
            self._show(self._by_direction)
        else:
            return
        self._committed = self._by_direction


def _renumbered(arrows: Arrows, old: Sequence[int], new: Sequence[int]) -> Arrows:
    """From a bit for each of the `old` directions to one for each of the `new`."""
    every = np.zeros((1 << len(old), len(DIRECTION_NAMES)), bool)
    every[:, old] = unpack_arrows(np.arange(len(every)), len(old))
    return pack_arrows(every[:, new]).take(arrows)
