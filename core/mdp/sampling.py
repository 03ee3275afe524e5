"""Drawing a step from the tables, by the alias method (Walker 1977).

An action's chances are dealt into equal *slots*, each shared by two outcomes at most. One random
number picks a slot and a side of it, so a draw costs the same however many outcomes there are, and
has no branch for the processor to guess at.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.problem import Layout, Problem
from gridlab.core.mdp.tables import ENDED, Mdp
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, unsigned
from gridlab.core.support.rng import Rng, random_bits

_BITS = 31
_TICKETS = 1 << _BITS
"""Of a slot. In whole tickets the dealing is exact, and a chance is kept to within 5e-10."""

_PATTERN = np.dtype([("first", "u4"), ("slots", "u4"), ("actions", "u4"), ("ends", "u4")])
"""Its actions have equally many slots, interleaved, so that a draw can be under way before the
action is known: slot `i` of action `a` is `first + i * actions + a`."""
_SIDE = np.dtype([("k", "u4"), ("offset", "i4"), ("mask", "i4"), ("tickets", "u4")])
"""Outcome `k`, which leads from `s` to `offset + (s & mask)`."""


class Sampler(NamedTuple):
    """All that drawing needs of an `Mdp`."""

    n_states: int
    pattern: NDArray[np.uint32]
    """By node."""
    patterns: NDArray[Any]
    """Those of the `Mdp`, and a last whose one action leads to the starts."""
    sides: NDArray[Any]
    """Two for each slot."""
    reward: NDArray[np.float64]
    """By outcome."""


def sampler_of(problem: Problem) -> Sampler:
    """Kept for the last few problems, so that the runs of a comparison share one."""
    mdp, kept = problem.mdp, _kept_for(problem.layout)
    sampler: Sampler
    starts, sampler = kept[0]
    if starts is not mdp.starts:  # tables that differ only in their starts share a layout
        kept[0] = _, sampler = mdp.starts, new_sampler(mdp)
    return sampler


@lru_cache(maxsize=4)
def _kept_for(layout: Layout) -> list[Any]:
    return [(None, None)]


def new_sampler(mdp: Mdp) -> Sampler:
    """Takes time in proportion to the outcomes of the patterns, and compiles nothing."""
    actions = np.append(np.diff(mdp.first_row), 1)
    sizes = np.append(np.diff(mdp.first_outcome), len(mdp.starts))
    pattern_of = np.repeat(np.arange(len(actions)), actions)
    patterns = np.zeros(len(actions), _PATTERN)
    slots = np.zeros(len(actions), np.int64)
    np.maximum.at(slots, pattern_of, sizes)
    first = _beginnings(slots * actions)
    patterns["first"], patterns["slots"], patterns["actions"] = first, slots, actions
    patterns["ends"][:-1] = mdp.role == ENDED

    # Row by row, each slot begins with an outcome of its own. Those to spare begin empty.
    widths = slots[pattern_of]
    row = np.repeat(np.arange(len(sizes)), widths)
    i, pattern = np.arange(len(row)) - _beginnings(widths)[row], pattern_of[row]
    own = _beginnings(sizes)[row] + np.minimum(i, sizes[row] - 1)
    chance = np.append(mdp.chance, mdp.start_chances)[own] * (i < sizes[row])
    tickets = (chance / np.bincount(row, chance)[row] * widths[row] * _TICKETS).astype(np.int64)
    tickets[i == 0] -= np.add.reduceat(tickets - _TICKETS, np.flatnonzero(i == 0))
    kept, alias = _deal(tickets)

    a = row - _beginnings(actions)[pattern]
    order = np.empty(len(row), np.int64)
    order[first[pattern] + i * actions[pattern] + a] = np.arange(len(row))
    k = np.column_stack([own, own[alias]])[order].ravel()
    sides = np.zeros(len(k), _SIDE)
    sides["k"], sides["offset"] = k, np.append(mdp.offset, mdp.starts)[k]
    sides["mask"] = -np.append(mdp.relative, np.zeros(len(mdp.starts), np.int32))[k]
    sides["tickets"][::2] = kept[order]
    patterns.flags.writeable = sides.flags.writeable = False
    return Sampler(mdp.n_states, mdp.pattern.view(np.uint32), patterns, sides, mdp.reward)


def _beginnings(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes


def _deal(tickets: Ints) -> tuple[Ints, Ints]:
    """The tickets that each slot keeps, and the slot that fills it up.

    The poor are filled in order by the first rich slot with any to spare. One that gives too much
    is filled by the next. Each row's needs equal its surplus, so nothing passes between rows.
    """
    kept, alias = tickets.copy(), np.arange(len(tickets))
    poor, rich = np.flatnonzero(tickets < _TICKETS), np.flatnonzero(tickets > _TICKETS)
    need, surplus = _TICKETS - tickets[poor], np.cumsum(tickets[rich] - _TICKETS)
    given = np.cumsum(need)
    alias[poor] = rich[np.searchsorted(surplus, given - need, "right")]
    kept[rich] = _TICKETS + surplus - given[np.searchsorted(given, surplus)]
    alias[rich[:-1]] = rich[1:]
    return kept, alias


@helper
def _draw(sampler: Sampler, rng: Rng, pattern: Any, s: int, a: int) -> tuple[int, int]:
    """An outcome, and the node that it leads to."""
    slot, slots = pattern["first"] + a, pattern["slots"]
    if slots == 1:
        side = sampler.sides[unsigned(2 * slot)]
        return side["k"], side["offset"] + (s & side["mask"])
    luck = (random_bits(rng) >> 1 & _TICKETS - 1) * slots
    slot += (luck >> _BITS) * pattern["actions"]
    own, alias = sampler.sides[unsigned(2 * slot)], sampler.sides[unsigned(2 * slot + 1)]
    # Arithmetic in place of a branch: `kept` is all ones if the ticket is the slot's own, else 0.
    kept = (luck & _TICKETS - 1) - own["tickets"] >> 63
    one, other = own["offset"] + (s & own["mask"]), alias["offset"] + (s & alias["mask"])
    return alias["k"] ^ (alias["k"] ^ own["k"]) & kept, other ^ (other ^ one) & kept


@helper
def pattern_at(sampler: Sampler, s: int) -> Any:
    """A record that tells how many `actions` the node has, and whether reaching it `ends`."""
    return sampler.patterns[sampler.pattern[unsigned(s)]]


@helper
def sample_start(sampler: Sampler, rng: Rng) -> int:
    return _draw(sampler, rng, sampler.patterns[len(sampler.patterns) - 1], 0, 0)[1]


@helper
def sample_step(sampler: Sampler, rng: Rng, s: int, a: int) -> tuple[int, float, int, bool]:
    """Take action `a` in `s`, and then pass through any chance nodes.

    Returns the action's own outcome `k`, the whole reward, the next state (`end` after an exit),
    and whether the episode has ended.
    """
    k, s_next = _draw(sampler, rng, pattern_at(sampler, s), s, a)
    r = sampler.reward[k]
    while s_next > sampler.n_states:
        later, s_next = _draw(sampler, rng, pattern_at(sampler, s_next), s_next, 0)
        r += sampler.reward[later]
    return k, r, s_next, pattern_at(sampler, s_next)["ends"] != 0
