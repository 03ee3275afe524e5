"""The policy that the user paints."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlab.app.state.document import Document, Swap
from gridlab.core.world.legacy_policy import ALL_ARROWS, Policy
from gridlab.core.world.world import carry_over


class Arrows(QObject):
    """Like a document's world, arrows are previewed during a stroke and committed after it."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._opened = document, document.opened
        self.painted = self._committed = self._fitted(None)
        """A cell that is not painted has no arrow."""
        document.changed.connect(self._follow_world)

    def completed(self) -> Policy:
        """Random wherever nothing is painted."""
        return Policy(np.where(self.painted.arrows, self.painted.arrows, np.uint8(ALL_ARROWS)))

    def preview(self, policy: Policy | None) -> None:
        self.painted = self._fitted(policy)
        self.changed.emit()

    def commit(self) -> None:
        other, self._committed = self._committed, self.painted
        if other is self.painted:
            return

        def swap() -> None:
            nonlocal other
            wanted, other = other, self.painted
            self.preview(wanted)
            self._committed = self.painted

        self._document.undo_stack.push(Swap("Arrows", swap))

    def replace(self, policy: Policy | None) -> None:
        self.preview(policy)
        self.commit()

    def _fitted(self, policy: Policy | None) -> Policy:
        shape = self._document.world.shape
        if policy and policy.arrows.shape == shape:
            return policy
        blank = np.zeros(shape, np.uint8)
        return Policy(carry_over(policy.arrows, blank) if policy else blank)

    def _follow_world(self) -> None:
        another, self._opened = self._opened != self._document.opened, self._document.opened
        if another or self.painted.arrows.shape != self._document.world.shape:
            self.preview(None if another else self.painted)
            self._committed = self.painted
