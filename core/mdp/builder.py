"""Writes patterns from inside a kernel, and keeps one of each.

A kernel calls `add_outcome` for each outcome, `end_action` after each action, and `end_pattern`.
It cannot allocate, so it asks `has_room` first, and `fill` calls it again with more.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.kernels import helper, unsigned

_PATTERNS, _ROWS, _OUTCOMES, _HASH = range(4)
_MOST_REMEMBERED = 1 << 16
"""Patterns are looked up in a table that fits the processor's cache. A miss only costs memory."""


class Draft(NamedTuple):
    """The tables of an `Mdp` that are indexed by pattern, row or outcome, with room to spare."""

    role: Bytes
    first_row: NDArray[np.int64]
    first_outcome: NDArray[np.int64]
    chance: Floats
    offset: NDArray[np.int32]
    relative: Mask
    reward: Floats
    mean_reward: Floats
    label: Bytes
    counts: NDArray[np.int64]
    by_hash: NDArray[np.int32]


class Builder:
    def __init__(self, nodes: int, chance_nodes_pay: bool) -> None:
        self.pattern = np.empty(nodes, np.int32)
        self._own_means = chance_nodes_pay
        by_hash = np.full(min(1 << nodes.bit_length(), _MOST_REMEMBERED), -1, np.int32)
        self._draft = self._blank(4096, np.zeros(4, np.int64), by_hash)

    def _blank(self, room: int, counts: Ints, by_hash: Ints) -> Draft:
        types = "u1", "i8", "i8", "f8", "i4", "?", "f8", "f8", "u1"
        tables: list[Any] = [np.empty(room + 1, dtype) for dtype in types]
        draft = Draft._make([*tables, counts, by_hash])
        draft.first_row[0] = draft.first_outcome[0] = 0
        return draft if self._own_means else draft._replace(mean_reward=draft.reward)

    def fill(self, kernel: Callable[..., int], count: int, *arguments: object) -> None:
        """`kernel(draft, pattern, done, …)` goes on from `done`, and says how far it has got."""
        done = 0
        while (done := kernel(self._draft, self.pattern, done, *arguments)) < count:
            old, written = self._draft, self.tables()
            # Memory that is never written to costs nothing, so grow by much and copy seldom.
            self._draft = self._blank(8 * len(old.role), old.counts, old.by_hash)
            for name, table in written.items():
                getattr(self._draft, name)[: len(table)] = table

    def tables(self) -> dict[str, Any]:
        """What has been written, by the names of an `Mdp`'s fields."""
        patterns, rows, outcomes, _ = self._draft.counts.tolist()
        lengths = patterns, patterns + 1, rows + 1, *[outcomes] * 6
        named = zip(Draft._fields, lengths, strict=False)
        return {name: getattr(self._draft, name)[:length] for name, length in named}


@helper
def has_room(draft: Draft, outcomes: int) -> bool:
    """For one more pattern, with up to so many outcomes."""
    used = max(draft.counts[_OUTCOMES], draft.counts[_PATTERNS])
    return bool(used + outcomes + 1 < len(draft.role))


@helper
def add_outcome(
    draft: Draft, chance: float, offset: int, relative: bool, reward: float, mean: float, label: int
) -> None:
    k = unsigned(draft.counts[_OUTCOMES])
    draft.chance[k], draft.offset[k], draft.relative[k] = chance, offset, relative
    draft.reward[k], draft.mean_reward[k], draft.label[k] = reward, mean, label
    draft.counts[_OUTCOMES] += 1
    bits = np.float64(chance + reward + mean).view(np.int64)
    # Any mixing will do; the mask keeps the product within 64 bits.
    mixed = draft.counts[_HASH] * 40503 + offset + (bits >> 40) + (bits >> 16)
    draft.counts[_HASH] = mixed & 0xFFFFFFFFF


@helper
def end_action(draft: Draft) -> None:
    draft.counts[_ROWS] += 1
    draft.first_outcome[draft.counts[_ROWS]] = draft.counts[_OUTCOMES]


@helper
def end_pattern(draft: Draft, role: int) -> int:
    """The number of the pattern just written, or of an equal one from before."""
    counts = draft.counts
    new = int(counts[_PATTERNS])
    draft.role[new], draft.first_row[new + 1] = role, counts[_ROWS]
    slot = ((counts[_HASH] * 40503 >> 16) + role) & len(draft.by_hash) - 1
    old, counts[_HASH] = int(draft.by_hash[slot]), 0
    if old >= 0 and _equal(draft, old, new):
        counts[_ROWS] = draft.first_row[new]
        counts[_OUTCOMES] = draft.first_outcome[counts[_ROWS]]
        return old
    draft.by_hash[slot], counts[_PATTERNS] = new, new + 1
    return new


@helper
def _equal(draft: Draft, old: int, new: int) -> bool:
    first, row, end = draft.first_outcome, draft.first_row[old], draft.first_row[old + 1]
    rows_apart = draft.first_row[new] - row
    if draft.role[old] != draft.role[new] or draft.first_row[new + 1] - end != rows_apart:
        return False
    apart = first[row + rows_apart] - first[row]
    same = True
    for later in range(row + 1, end + 1):
        same &= first[later + rows_apart] - first[later] == apart
    for k in range(first[row], first[end] if same else 0):
        i, j = unsigned(k), unsigned(k + apart)
        same &= (draft.offset[i] == draft.offset[j]) & (draft.relative[i] == draft.relative[j])
        same &= (draft.chance[i] == draft.chance[j]) & (draft.label[i] == draft.label[j])
        same &= (draft.reward[i] == draft.reward[j]) & (
            draft.mean_reward[i] == draft.mean_reward[j]
        )
    return same
