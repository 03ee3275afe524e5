"""A priority queue of states for kernels: a binary heap in which a priority can be raised."""

from typing import NamedTuple

import numpy as np

from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper


class Agenda(NamedTuple):
    """The heap begins at place 1, whose parent is place 0."""

    states: Ints
    priorities: Floats
    """By place. Place 0 outranks everything."""
    places: Ints
    """By state: 0 if it is not waiting."""
    size: Ints
    """(1,)"""


def new_agenda(states: int, urgent: Ints | None = None) -> Agenda:
    waiting, places = np.zeros((2, states + 1), np.int32)
    agenda = Agenda(waiting, np.zeros(states + 1), places, np.zeros(1, np.int64))
    if urgent is not None:
        agenda.size[0] = len(urgent)
        waiting[1 : len(urgent) + 1], places[urgent] = urgent, 1 + np.arange(len(urgent))
    agenda.priorities[: agenda.size[0] + 1] = np.inf
    return agenda


@helper
def _put(agenda: Agenda, place: int, s: int, priority: float) -> None:
    agenda.states[place], agenda.priorities[place], agenda.places[s] = s, priority, place


@helper
def promote(agenda: Agenda, s: int, priority: float) -> None:
    """See that `s` is waiting, with at least this priority."""
    place = int(agenda.places[s])
    if place == 0:
        agenda.size[0] += 1
        place = agenda.size[0]
    elif agenda.priorities[place] >= priority:
        return
    while agenda.priorities[place >> 1] < priority:
        _put(agenda, place, agenda.states[place >> 1], agenda.priorities[place >> 1])
        place >>= 1
    _put(agenda, place, s, priority)


@helper
def take_first(agenda: Agenda) -> int:
    first, size = int(agenda.states[1]), agenda.size[0]
    s, priority = agenda.states[size], agenda.priorities[size]
    agenda.size[0] = size - 1
    place = 1
    while 2 * place < size:
        child = 2 * place
        child += child + 1 < size and agenda.priorities[child + 1] > agenda.priorities[child]
        if agenda.priorities[child] <= priority:
            break
        _put(agenda, place, agenda.states[child], agenda.priorities[child])
        place = child
    _put(agenda, place, s, priority)
    agenda.places[first] = 0
    return first
