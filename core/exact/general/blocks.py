"""Sweeps of any MDP's own tables, in blocks of 64 nodes: squares of a grid, or runs of a list."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.exact.general.graph import SLICE, Numbers
from gridlab.core.exact.general.moves import most_draws, row_rewards
from gridlab.core.exact.rounding import EPSILON, TIE, sum_rounding
from gridlab.core.exact.sweeps.base import (
    EVERY_BLOCK,
    EXIT,
    FACTS,
    FALL,
    GAVE_UP,
    LAG,
    LAST_STEP,
    LEAST,
    LEVEL,
    RISE,
    SIZE,
    STEP,
    TORN,
    Sweeps,
)
from gridlab.core.exact.sweeps.queue import VISIT, Queue, has_next, marked_down, take_next, tell
from gridlab.core.exact.sweeps.rules import LOST, RISKS_LOSS, SweepRules, resolution
from gridlab.core.exact.task import Task
from gridlab.core.mdp.policy import first_actions, pack_arrows
from gridlab.core.mdp.results import StateValues
from gridlab.core.mdp.tables import (
    ABSENT,
    CHANCE,
    CHOOSES,
    EXITS,
    Mdp,
    action_count,
    outcomes,
    row_of,
    successor,
)
from gridlab.core.support.arrays import Floats, Ints, Mask, grown, parts
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.work import Work

_SIDE = 8
_NODES = _SIDE * _SIDE
"""As many as an integer has bits."""


class Blocks(NamedTuple):
    u: Floats
    """By node."""
    slot: Numbers
    """By node: 64 times its block, plus its bit."""
    nodes: Numbers
    """(blocks, 64): those that are swept, best first."""
    length: Numbers
    """By block: how many they are."""
    reward: Floats
    """By row."""
    leaves: Floats
    """By row: the chance of getting out of the node."""
    first_reader: Numbers
    """By block: the head of a linked list of the blocks that can lead to it; 0 ends a list."""
    readers: NDArray[np.int64]
    """Three numbers an item: a block, the bits of the nodes that it leads to, and the next item."""


class BlockSweeps(Sweeps):
    def __init__(self, task: Task, rules: SweepRules) -> None:
        self._mdp = mdp = task.posed
        n, width = len(mdp.pattern), mdp.width or _SIDE
        across = -(-width // _SIDE)
        count = across * ((n - 1) // (width * _SIDE) + 1)
        self._blocks = Blocks(
            np.zeros(n),
            np.empty(n, np.int32),
            np.empty((count, _NODES), np.int32),
            np.zeros(count, np.int32),
            row_rewards(mdp)[0],
            np.zeros(len(mdp.first_outcome) - 1),
            np.zeros(count, np.int32),
            np.zeros(3, np.int64),
        )
        super().__init__(task, rules, self._blocks.u, np.zeros((FACTS, count)))
        per_pattern = np.diff(mdp.first_outcome[mdp.first_row])
        self._outcomes = int(np.bincount(mdp.pattern, minlength=len(per_pattern)) @ per_pattern)
        self.between_pauses = 2 * SLICE * count // (self._outcomes + n) + 1

    def lay_out(self) -> Work[None]:
        mdp = self._mdp
        for part in parts(len(self.u), SLICE // 4):
            _place(mdp, self._blocks, self.rules.start, part.start, part.stop)
            yield "laying out the states"
        self.draws, done, items = max(most_draws(mdp), 1), 0, 1
        while done < self.count:
            # One block leads to each block once at most.
            readers = grown(self._blocks.readers, 3 * items, 3 * 16 * self.count)
            self._blocks = self._blocks._replace(readers=readers)
            last = min(self.count, done + self.between_pauses // 4 + 1)
            done, items = _link(mdp, self._blocks, self.facts, done, last, items)
            yield "laying out the states"
        self.wake(EVERY_BLOCK, self.rules.start)

    def fix(self, nodes: Mask, utility: float) -> None:
        self.u[nodes] = utility
        _drop(self._blocks, nodes)

    def by_node(self) -> Floats:
        return self.u

    def _relax(self, budget: int) -> int:
        return _relax(self._mdp, self._blocks, self.rules, self.queue, self.threshold, budget)

    def _measure(self, blocks: Ints, findings: Floats) -> None:
        _measure(self._mdp, self._blocks, self.rules, self.facts, blocks, findings)

    def read(self, states: Ints | None) -> StateValues:
        mdp, policy = self.task.mdp, self.task.policy
        states = np.arange(mdp.n_states) if states is None else np.array(states, np.int64)
        utilities, q = np.empty(len(states)), np.empty((len(states), mdp.n_actions))
        tied = np.zeros(q.shape, bool)
        _read(mdp, self.u, self.rules, self.tie, self.on_floor, states, utilities, q, tied)
        arrows = pack_arrows(tied) if policy is None else policy.arrows[states]
        return StateValues(utilities, first_actions(arrows), arrows, q)


@kernel
def _place(mdp: Mdp, blocks: Blocks, start: float, begin: int, end: int) -> None:
    """Put each node in a block, with its first utility."""
    width = np.uint32(mdp.width or _SIDE)
    across = (width + _SIDE - 1) // _SIDE
    for s in range(begin, end):
        # Without the end, a grid's chance nodes line up as its states do.
        row, column = divmod(np.uint32(s - (s > mdp.n_states)), width)
        block, role = row // _SIDE * across + column // _SIDE, mdp.role[mdp.pattern[s]]
        blocks.slot[s] = _NODES * block + _SIDE * (row % _SIDE) + column % _SIDE
        if role == EXITS:
            blocks.u[s] = blocks.reward[row_of(mdp, s, 0)]
        elif role in (CHOOSES, CHANCE):
            blocks.u[s], blocks.nodes[block, blocks.length[block]] = start, s
            blocks.length[block] += 1


@kernel
def _link(
    mdp: Mdp, blocks: Blocks, facts: Floats, block: int, last: int, items: int
) -> tuple[int, int]:
    """Note who reads whom, what steps pay, and how often they leave. Stop if out of room."""
    readers, u = blocks.readers, blocks.u
    while block < last and 3 * (items + len(blocks.length)) <= len(readers):
        step, last_step, exit_, size = LOST, 0.0, 0.0, 0.0
        for s in blocks.nodes[block, : blocks.length[block]]:
            for row in range(row_of(mdp, s, 0), row_of(mdp, s, action_count(mdp, s))):
                leaves = 0.0
                for k in outcomes(mdp, row):
                    to, pay = np.uint64(successor(mdp, s, k)), mdp.mean_reward[k]
                    role, slot = mdp.role[np.uint64(mdp.pattern[to])], np.uint64(blocks.slot[to])
                    leaves, size = leaves + mdp.chance[k] * (to != s), max(size, abs(pay))
                    if role not in (CHOOSES, CHANCE):
                        last_step, exit_ = max(last_step, pay), max(exit_, u[to])
                        continue
                    step = max(step, pay) if s < mdp.n_states else step
                    item = np.uint64(3 * blocks.first_reader[slot >> np.uint64(6)])
                    if not item or readers[item] != block:
                        item, newest = np.uint64(3 * items), slot >> np.uint64(6)
                        readers[item], readers[item + np.uint64(2)] = (
                            block,
                            blocks.first_reader[newest],
                        )
                        blocks.first_reader[newest], items = items, items + 1
                    readers[item + np.uint64(1)] |= _bit(blocks, to)
                # Nodes that share a pattern can differ in this. Too much only slows the sweeps.
                blocks.leaves[row] = max(blocks.leaves[row], leaves)
        facts[STEP, block], facts[LAST_STEP, block] = step, last_step
        facts[EXIT, block], facts[SIZE, block] = exit_, size
        block += 1
    return block, items


@helper
def _bit(blocks: Blocks, s: int) -> int:
    return np.int64(1) << (int(blocks.slot[np.uint64(s)]) & _NODES - 1)  # type: ignore[return-value]


@kernel
def _drop(blocks: Blocks, dropped: Mask) -> None:
    for block, nodes in enumerate(blocks.nodes):
        kept = 0
        for s in nodes[: blocks.length[block]]:
            nodes[kept], kept = s, kept + (not dropped[s])
        blocks.length[block] = kept


@helper
def _drift(mdp: Mdp, u: Floats, s: int, row: int) -> float:
    """The expected U(s′) − U(s). Differences of utility round far less than Q would."""
    here, drift = u[np.uint64(s)], 0.0
    for k in outcomes(mdp, row):
        drift += mdp.chance[k] * (u[np.uint64(successor(mdp, s, k))] - here)
    return drift


@helper
def _backed_up(mdp: Mdp, blocks: Blocks, rules: SweepRules, s: int) -> float:
    """An action is tried until it gets the robot out of the state, which solves bumps at once."""
    here, first = float(blocks.u[np.uint64(s)]), row_of(mdp, s, 0)
    if s > mdp.n_states:
        return here + _drift(mdp, blocks.u, s, first)
    leak, best = 1.0 - rules.gamma, LOST
    for row in range(np.uint64(first), np.uint64(first + action_count(mdp, s))):
        gain = blocks.reward[row] + (rules.bonus - leak * here)
        gain += rules.gamma * _drift(mdp, blocks.u, s, row)
        best = max(best, gain / (leak + 1e-30 + rules.gamma * blocks.leaves[row]))
    return here + best


@kernel
def _relax(
    mdp: Mdp, blocks: Blocks, rules: SweepRules, queue: Queue, threshold: float, budget: int
) -> int:
    spent, u = 0, blocks.u
    while spent < budget and has_next(queue):
        block, news = take_next(queue)
        nodes = blocks.nodes[block, : blocks.length[block]]
        least = resolution(rules, threshold, news, 2 * EPSILON)
        news, largest, changed, latest = LOST, 0.0, 0, 0
        for _ in range(VISIT):
            latest, spent = 0, spent + 1
            for s in nodes:
                new = min(max(_backed_up(mdp, blocks, rules, s), rules.floor), rules.ceiling)
                change, u[np.uint64(s)] = abs(new - u[np.uint64(s)]), new
                if change > least:
                    latest |= _bit(blocks, s)
                    news, largest = max(news, new), max(largest, change)
            changed |= latest
            if not latest:
                break
            _sort(nodes, u)
        news, item = marked_down(rules, news, largest), blocks.first_reader[block]
        queue.stale[block] = True
        while item:
            reader, read, item = blocks.readers[3 * item : 3 * item + 3]
            tell(queue, reader, news if read & (latest if reader == block else changed) else LOST)
    return spent


@helper
def _sort(nodes: Numbers, u: Floats) -> None:
    """Best first, since good moves lead uphill. They are nearly in order already."""
    for i in range(1, len(nodes)):
        s, place = nodes[i], i
        while place and u[np.uint64(nodes[place - 1])] < u[np.uint64(s)]:
            nodes[place], place = nodes[place - 1], place - 1
        nodes[place] = s


@kernel
def _measure(
    mdp: Mdp, blocks: Blocks, rules: SweepRules, facts: Floats, numbers: Ints, findings: Floats
) -> None:
    u = blocks.u
    for block in numbers:
        found = findings[:, block]
        found[:] = LOST
        found[LAG], found[LEVEL] = 0.0, 1.0
        for s in blocks.nodes[block, : blocks.length[block]]:
            here, is_state, high, low, torn = u[s], s < mdp.n_states, LOST, LOST, False
            gamma, base = 1.0, 0.0
            if is_state:
                gamma, base = rules.gamma, rules.bonus - (1.0 - rules.gamma) * here
            for row in range(row_of(mdp, s, 0), row_of(mdp, s, action_count(mdp, s))):
                gain, size = base + blocks.reward[row], abs(base) + is_state * facts[SIZE, block]
                for k in outcomes(mdp, row):
                    there = u[np.uint64(successor(mdp, s, k))]
                    step = gamma * mdp.chance[k] * (there - here)
                    gain, size = gain + step, size + abs(step)
                    torn |= (there == rules.floor) != (here == rules.floor)
                size *= sum_rounding(mdp.first_outcome[row + 1] - mdp.first_outcome[row])
                high, low = max(high, gain + size), max(low, gain - size)
            found[TORN] = max(found[TORN], torn)
            if not is_state:
                found[LAG] = max(found[LAG], high, -low)
            elif here == rules.floor:
                found[RISE], found[GAVE_UP] = max(found[RISE], high), s + 1
            else:
                found[RISE], found[LEAST] = max(found[RISE], high), max(found[LEAST], -abs(here))
                found[FALL] = max(found[FALL], TIE * abs(here) - low)


@kernel
def _read(
    mdp: Mdp,
    u: Floats,
    rules: SweepRules,
    tie: float,
    on_floor: float,
    states: Ints,
    utilities: Floats,
    q: Floats,
    tied: Mask,
) -> None:
    for i, s in enumerate(states):
        role, best = mdp.role[mdp.pattern[s]], -np.inf
        utilities[i] = np.nan if role == ABSENT else u[s] + 0.0 if u[s] > rules.floor else on_floor
        count = action_count(mdp, s) if role == CHOOSES else 0
        for a in range(count):
            gain = rules.gamma * _drift(mdp, u, s, row_of(mdp, s, a)) - (1.0 - rules.gamma) * u[s]
            for k in outcomes(mdp, row_of(mdp, s, a)):
                gain += mdp.chance[k] * mdp.mean_reward[k]
            q[i, a], best = gain, max(best, gain)
        bar = best - resolution(rules, tie, u[s], TIE) if best > RISKS_LOSS else -np.inf
        for a in range(q.shape[1]):
            tied[i, a] = a < count and q[i, a] >= bar
            gain = q[i, a] if q[i, a] > RISKS_LOSS else -np.inf
            q[i, a] = utilities[i] + gain if a < count else np.nan
