"""The policy that the user paints."""

import zlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlab.app.state.document import Document, SwapCommand
from gridlab.app.support.storage import preferences
from gridlab.core.mdp.policy import Arrows, Policy, pack_arrows, unpack_arrows
from gridlab.core.world.cell import DIRECTION_NAMES
from gridlab.core.world.world import World, carry_over

_EVERY_DIRECTION = range(len(DIRECTION_NAMES))


class PaintedPolicy(QObject):
    """Like a document's world, arrows are previewed during a stroke and committed after it.

    They are kept by direction, so they outlast a change of the world's actions, and they are
    there again when a world that was left is opened once more, in this launch or a later one.
    """

    changed = Signal()
    painted: Policy
    """A cell that is not painted has no arrow."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._opened, self._world = document, document.opened, document.world
        self._show(_kept_for(self._world))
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

        self._document.undo_stack.push(SwapCommand("Arrows", swap))

    def replace(self, policy: Policy | None) -> None:
        self.preview(policy)
        self.commit()

    def keep(self) -> None:
        """Store the arrows under their world, which is being left."""
        store, key = preferences("arrows"), _key(self._world)
        if self._by_direction.any():
            store.setValue(key, zlib.compress(self._by_direction.astype("<u2").tobytes(), 1).hex())
        else:
            store.remove(key)

    def _show(self, by_direction: Arrows | None) -> None:
        blank = np.zeros(self._world.shape, np.uint16)
        self._by_direction = blank if by_direction is None else carry_over(by_direction, blank)
        self.painted = Policy(_renumbered(blank, _EVERY_DIRECTION, self._world.directions))
        self.changed.emit()

    def _follow_world(self) -> None:
        if another := self._opened != self._document.opened:
            self.keep()
        old, self._world, self._opened = self._world, self._document.world, self._document.opened
        if another:
            self._show(_kept_for(self._world))
        elif (old.shape, old.actions) != (self._world.shape, self._world.actions):
            self._show(self._by_direction)
        else:
            return
        self._committed = self._by_direction


def _key(world: World) -> str:
    """Arrows belong to a name and a floor plan, whatever the rules."""
    named = f"{world.name} {world.size_text}".encode(errors="replace")
    return f"{zlib.crc32(named):08x}{zlib.crc32(world.kinds.tobytes()):08x}"


def _kept_for(world: World) -> Arrows | None:
    with suppress(ValueError, zlib.error):  # there are none, or they are damaged
        kept = zlib.decompress(bytes.fromhex(str(preferences("arrows").value(_key(world)))))
        arrows: Arrows = np.frombuffer(kept, "<u2").reshape(world.shape)
        return arrows % (1 << len(DIRECTION_NAMES))
    return None


def _renumbered(arrows: Arrows, old: Sequence[int], new: Sequence[int]) -> Arrows:
    """From a bit for each of the `old` directions to one for each of the `new`."""
    every = np.zeros((1 << len(old), len(DIRECTION_NAMES)), bool)
    every[:, old] = unpack_arrows(np.arange(len(every)), len(old))
    return pack_arrows(every[:, new]).take(arrows)
