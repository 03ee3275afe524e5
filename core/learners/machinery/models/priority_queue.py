"""A priority queue of states for kernels: a binary heap in which a priority can be raised."""

from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.arrays import within
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper


class PriorityQueue(NamedTuple):
    """The heap begins at place 1, whose parent is place 0."""

    states: Ints
    priorities: Floats
    """By place. Place 0 outranks everything."""
    places: Ints
    """By state: 0 if it is not waiting."""
    size: Ints
    """(1,)"""

    def is_sound(self, action_counts: Ints) -> bool:
        waiting = self.states[1 : self.size[0] + 1]
        return bool(
            within(self.size, 0, len(self.states))
            and self.priorities[0] == np.inf
            and within(waiting, 0, len(self.places) - 1)
            and np.array_equal(self.places[waiting], 1 + np.arange(self.size[0]))
            and np.count_nonzero(self.places) == self.size[0]
        )


def new_queue(states: int, urgent: Ints | None = None) -> PriorityQueue:
    waiting, places = np.zeros((2, states + 1), np.uint32)
    queue = PriorityQueue(waiting, np.zeros(states + 1), places, np.zeros(1, np.int64))
    if urgent is not None:
        queue.size[0] = len(urgent)
        waiting[1 : len(urgent) + 1], places[urgent] = urgent, 1 + np.arange(len(urgent))
    queue.priorities[: queue.size[0] + 1] = np.inf
    return queue


@helper
def _put(queue: PriorityQueue, place: int, s: int, priority: float) -> None:
    queue.states[place], queue.priorities[place], queue.places[s] = s, priority, place


@helper
def promote(queue: PriorityQueue, s: int, priority: float) -> None:
    """See that `s` is waiting, with at least this priority."""
    place = int(queue.places[s])
    if place == 0:
        queue.size[0] += 1
        place = queue.size[0]
    elif queue.priorities[place] >= priority:
        return
    while queue.priorities[place >> 1] < priority:
        _put(queue, place, queue.states[place >> 1], queue.priorities[place >> 1])
        place >>= 1
    _put(queue, place, s, priority)


@helper
def take_first(queue: PriorityQueue) -> int:
    first, size = int(queue.states[1]), queue.size[0]
    s, priority = queue.states[size], queue.priorities[size]
    queue.size[0] = size - 1
    place = 1
    while 2 * place < size:
        child = 2 * place
        child += child + 1 < size and queue.priorities[child + 1] > queue.priorities[child]
        if queue.priorities[child] <= priority:
            break
        _put(queue, place, queue.states[child], queue.priorities[child])
        place = child
    _put(queue, place, s, priority)
    queue.places[first] = 0
    return first
