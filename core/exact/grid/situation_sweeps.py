"""Sweeps of a grid with ghosts, which back up one cell in all its situations at once.

The utilities are copied to *places*, where each cell's situations lie side by side, closest if they
differ only by ghosts. A robot's step is the same wherever the ghosts are, so the nodes there form
long *runs*: each has the outcomes of the one before it, a place further on. A run is backed up in
vector registers. Runs are found in the tables, and the answer is measured against those, so only
speed depends on this.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.graph import Numbers, firsts, span, spans
from gridlab.core.exact.general.moves import row_rewards
from gridlab.core.exact.general.node_sweeps import NodeSweeps, SweptNodes, rows_of
from gridlab.core.exact.grid import simd
from gridlab.core.exact.grid.simd import (
    LANES,
    Lanes,
    choose,
    filled,
    maximum,
    minimum,
    store,
    top,
    where_above,
)
from gridlab.core.exact.grid.tiles import FourLanes, load_four, times
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.sweeps.queue import Queue, has_next, marked_down, take_next, tell
from gridlab.core.exact.sweeps.rules import LOST, SweepRules, resolution
from gridlab.core.exact.sweeps.stages import without_end
from gridlab.core.exact.task import Task
from gridlab.core.mdp.tables import CHANCE, Mdp, action_count, outcomes, row_of, successor
from gridlab.core.support.arrays import Floats, Ints, Mask, parts
from gridlab.core.support.kernels import compiled_kernel, helper, kernel, unsigned
from gridlab.core.support.work import Work

_AT_ONCE = 4 * LANES
_WAYS = 4
"""The most outcomes of a ghost's move."""
_FEWEST = 8
"""With fewer situations than this, runs are too short to pay."""


class _Runs(NamedTuple):
    place: Numbers
    """By node."""
    u: Floats
    """By place, as are the next four."""
    length: Numbers
    """Of the run that begins here. Negative for a stretch of ghosts' moves."""
    pattern: Numbers
    reward: Floats
    """A row for each action."""
    share: Floats
    """Likewise, the chance that a given policy takes it. No rows if the best is wanted."""
    shift: Numbers
    """For the pattern of a ghost's move, how many places on each of its outcomes is."""
    chance: Floats
    """Of each of those. All 0 for any other pattern, and nan until it is met."""


def has_runs(task: Task) -> bool:
    mdp = task.mdp
    return len(mdp.pattern) > 2 * mdp.n_states and 0 < _FEWEST * task.board <= mdp.n_states


def _ghost_places(task: Task) -> int:
    """How many situations differ only by ghosts. Their moves change the number by a stride."""
    mdp, situations = task.mdp, task.mdp.n_states // task.board
    is_draw = (mdp.role == CHANCE).repeat(np.diff(mdp.first_outcome[mdp.first_row]))
    boards_on = (mdp.offset[is_draw & mdp.relative] + 1) // task.board  # 1 for passing the end
    return situations // int(np.gcd.reduce(boards_on, initial=situations))


class SituationSweeps(NodeSweeps):
    """A block is a cell in every situation. A last one holds the nodes that draw a start."""

    def __init__(self, task: Task, rules: SweepRules) -> None:
        simd.install()
        n, cells, total = task.mdp.n_states, task.board, len(task.mdp.pattern)
        on_boards = (total - 1) // n * n
        # By layer, cell, what is taken and where the ghosts are.
        shape = -1, (places := _ghost_places(task)), n // cells // places
        boards = np.arange(on_boards, dtype=np.int32).reshape(*shape, cells).swapaxes(1, 3)
        restarts = np.arange(on_boards, total - 1, dtype=np.int32).reshape(shape).swapaxes(1, 2)
        blocks = np.full((cells + 1, on_boards // cells), -1, np.int32)
        blocks[:-1] = boards.swapaxes(0, 1).reshape(cells, -1)
        blocks[-1, : restarts.size] = restarts.ravel()
        super().__init__(task, rules, blocks)
        # The chance nodes come after the end, whose place is its own number.
        in_order = np.concatenate([boards[0], [n], boards[1:] + 1, restarts + 1], axis=None)
        place = np.empty(total, np.int32)
        place[in_order] = np.arange(total, dtype=np.int32)
        self._place, self._on_boards = place, on_boards
        self._runs: _Runs | None = None

    def lay_out(self) -> Work[None]:
        yield from super().lay_out()
        self.wake_all(self.rules.start)

    def fix(self, nodes: Mask, utility: float) -> None:
        super().fix(nodes, utility)
        self._runs = None

    def settle(self, threshold: float, limit: float) -> Work[bool]:
        runs = self._runs = self._runs or (yield from self._find_runs())
        runs.u[runs.place] = self.u
        settled = yield from super().settle(threshold, limit)
        runs.u.take(runs.place, out=self.u, mode="clip")
        return settled

    def _find_runs(self) -> Work[_Runs]:
        """In the problem's own tables: following a policy would make each state's step its own."""
        mdp, policy, room, heads = self.task.mdp, self.task.policy, len(self.u) + _AT_ONCE, []
        rewards, by_action = row_rewards(mdp)[0], (mdp.n_actions, mdp.n_states + _AT_ONCE)
        runs = _Runs(
            self._place,
            np.zeros(room),
            np.zeros(room, np.int32),
            np.zeros(room, np.int32),
            np.zeros(by_action),
            np.zeros(by_action if policy else (0, 0)),
            np.zeros((len(mdp.role), _WAYS), np.int32),
            np.full((len(mdp.role), _WAYS), np.nan),
        )
        if policy:
            row, chances = policy.table(mdp.n_actions)
            runs.share[:, self._place[: mdp.n_states]] = chances[row].T
        for part in parts(self.count, self.between_pauses):
            blocks, lengths = self.nodes.blocks[part], self.nodes.length[part]
            found = np.empty(blocks.size, np.int32)
            count = _find_runs(mdp, rewards, runs, self.task.board, blocks, lengths, found)
            heads.append(found[:count].copy())
            yield "laying out the states"
        self._first_reader, self._readers = self._find_readers(np.concatenate(heads))
        return runs

    def _find_readers(self, heads: Ints) -> tuple[Numbers, Ints]:
        """The blocks that lead to each block, from the first node of each run."""
        mdp, pattern = self.task.mdp, self.task.mdp.pattern[heads]
        begin, end = mdp.first_outcome[mdp.first_row[[pattern, pattern + 1]]]
        k, source = spans(begin, end), heads.repeat(end - begin)
        nodes = np.array([mdp.offset[k] + source * mdp.relative[k], source], np.int64)
        cell = (nodes - (nodes > mdp.n_states)) % self.task.board
        to, reader = np.where(nodes > self._on_boards, self.task.board, cell)
        to, reader = np.divmod(np.unique(to * self.count + reader), self.count)
        return firsts(np.bincount(to, minlength=self.count)), reader

    def _slots(self, blocks: Ints) -> tuple[Floats, Ints]:
        assert self._runs
        return self._runs.u, self._place[super()._slots(blocks)[1]]

    def _relax(self, budget: int) -> int:
        assert self._runs
        tables = self.task.mdp, self.nodes, self._runs, self._first_reader, self._readers
        return _relax(*tables, self.rules, self.queue, self.threshold, budget)


@kernel
def _find_runs(
    mdp: Mdp,
    rewards: Floats,
    runs: _Runs,
    board: int,
    blocks: Numbers,
    lengths: Numbers,
    heads: Numbers,
) -> int:
    """Fill in `runs` for some blocks, and list the first node of each. Return how many."""
    count = 0
    for block, length in enumerate(lengths):
        before = first = last = steady = -2
        for s in blocks[block, :length]:
            at, p = runs.place[unsigned(s)], mdp.pattern[unsigned(s)]
            is_move = s > mdp.n_states and _is_ghost_move(mdp, runs, board, s)
            goes_on = at == last + 1 and (runs.length[unsigned(first)] < 0) == is_move
            if goes_on and not is_move and not p == runs.pattern[unsigned(last)] == steady:
                goes_on = _continues(mdp, runs, before, s)
                # A pattern that has followed itself once will do so again.
                steady = p if goes_on and p == runs.pattern[unsigned(last)] else steady
            if not goes_on:
                first, heads[count], count = at, s, count + (not is_move)
            runs.length[unsigned(first)] += -1 if is_move else 1
            runs.pattern[unsigned(at)], before, last = p, s, at
            for a in range(action_count(mdp, s) if s < mdp.n_states else 0):
                runs.reward[unsigned(a), unsigned(at)] = rewards[unsigned(row_of(mdp, s, a))]
    return count


@helper
def _is_ghost_move(mdp: Mdp, runs: _Runs, board: int, s: int) -> bool:
    """Whether a chance node leads only to its own cell. The first of a pattern fills it in."""
    p = unsigned(mdp.pattern[unsigned(s)])
    if np.isnan(runs.chance[p, 0]):
        ways = outcomes(mdp, row_of(mdp, s, 0))
        fits, runs.chance[p] = len(ways) <= _WAYS, 0.0
        for k in ways:
            fits &= (without_end(mdp, successor(mdp, s, k)) - without_end(mdp, s)) % board == 0
        for j, k in enumerate(ways):
            if fits:
                runs.shift[p, j] = runs.place[successor(mdp, s, k)] - runs.place[s]
                runs.chance[p, j] = mdp.chance[k]
    return bool(runs.chance[p, 0] > 0)


@helper
def _continues(mdp: Mdp, runs: _Runs, before: int, s: int) -> bool:
    """Whether node `s` does what the one `before` it does, a place further on."""
    same = action_count(mdp, s) == action_count(mdp, before)
    for a in range(action_count(mdp, s) * same):
        ways, twins = outcomes(mdp, row_of(mdp, s, a)), outcomes(mdp, row_of(mdp, before, a))
        same &= len(ways) == len(twins)
        for k, twin in zip(ways, twins):  # noqa: B905 (Numba's takes no options)
            to = runs.place[unsigned(successor(mdp, before, twin))] + 1
            same &= to == runs.place[unsigned(successor(mdp, s, k))]
            same &= mdp.chance[k] == mdp.chance[twin]
    return same


@compiled_kernel
def _relax(
    mdp: Mdp,
    nodes: SweptNodes,
    runs: _Runs,
    first_reader: Numbers,
    readers: Ints,
    rules: SweepRules,
    queue: Queue,
    threshold: float,
    budget: int,
) -> int:
    spent = 0
    while spent < budget and has_next(queue, False):
        block, news = take_next(queue)
        least = resolution(rules, threshold, news, 4 * EPSILON)
        highest, change, done, spent = LOST, 0.0, 0, spent + 1
        while done < nodes.length[block]:
            s = nodes.blocks[block, done]
            at = runs.place[s]
            length = runs.length[at]
            if length < 0:
                _move_ghosts(runs, at, -length)
            for skipped in range(0, length, _AT_ONCE):
                found = _back_up(mdp, runs, rules, s, skipped, length - skipped, least)
                highest, change = max(highest, found[0]), max(change, found[1])
            done += abs(length)
        news = marked_down(rules, highest, change) if highest > LOST else LOST
        for k in span(first_reader, block):
            tell(queue, readers[k], news)
        queue.stale[block] = True
    return spent


@helper
def _move_ghosts(runs: _Runs, begin: int, length: int) -> None:
    """These are means of the block's own states, and so have no news of their own."""
    u = runs.u
    for at in range(begin, begin + length):
        p, new = _WAYS * np.int64(runs.pattern[unsigned(at)]), 0.0
        for j in range(_WAYS):
            way = unsigned(p + j)
            new += runs.chance.flat[way] * u[unsigned(at + runs.shift.flat[way])]
        u[unsigned(at)] = new


@helper
def _back_up(
    mdp: Mdp, runs: _Runs, rules: SweepRules, head: int, skipped: int, left: int, least: float
) -> tuple[float, float]:
    """Some of the nodes that are `left` of a run.

    Return the highest utility that changed by over `least`, and the largest change.
    """
    at, is_state = runs.place[head] + skipped, head < mdp.n_states
    gamma, bonus = (rules.gamma, rules.bonus) if is_state else (1.0, 0.0)
    old, zero = load_four(runs.u, at), filled(0.0)
    is_given, zeros = is_state and len(runs.share) > 0, (zero, zero, zero, zero)
    best = zeros if is_given else (filled(LOST), filled(LOST), filled(LOST), filled(LOST))
    for a, row in enumerate(rows_of(mdp, head)):
        gain = load_four(runs.reward[a], at) if is_state else zeros
        for k in outcomes(mdp, row):
            there = load_four(runs.u, runs.place[unsigned(successor(mdp, head, k))] + skipped)
            gain = _add_drift(gain, gamma * mdp.chance[k], there, old)
        if is_given:
            best = _add_drift(best, 1.0, times(gain, load_four(runs.share[a], at)), zeros)
        else:
            best = _larger(best, gain)
    highest, change, lanes = filled(LOST), zero, (1 << min(left, _AT_ONCE)) - 1
    for i in range(4):
        new: Lanes = old[i] + (best[i] + (bonus - (1.0 - gamma) * old[i]))
        new = minimum(maximum(new, rules.floor), rules.ceiling)
        new = choose(lanes >> LANES * i, new, old[i])
        store(runs.u, at + LANES * i, new)
        highest = maximum(highest, where_above(abs(new - old[i]), least, new, highest))
        change = maximum(change, abs(new - old[i]))
    return top(highest), top(change)


@helper
def _add_drift(gain: FourLanes, weight: float, there: FourLanes, here: FourLanes) -> FourLanes:
    return (
        gain[0] + weight * (there[0] - here[0]),
        gain[1] + weight * (there[1] - here[1]),
        gain[2] + weight * (there[2] - here[2]),
        gain[3] + weight * (there[3] - here[3]),
    )


@helper
def _larger(a: FourLanes, b: FourLanes) -> FourLanes:
    return maximum(a[0], b[0]), maximum(a[1], b[1]), maximum(a[2], b[2]), maximum(a[3], b[3])
