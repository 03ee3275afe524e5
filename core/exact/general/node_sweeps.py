"""What sweeps of an MDP's own tables need in any order: backups, residuals and reading."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.graph import SLICE, Numbers, span
from gridlab.core.exact.general.moves import most_draws
from gridlab.core.exact.rounding import TIE, sum_rounding
from gridlab.core.exact.sweeps.base import (
    EXIT,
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
    nothing_paid,
)
from gridlab.core.exact.sweeps.rules import LOST, NEVER, RISKS_LOSS, SLACK, SweepRules, resolution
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
    outcomes_of,
    roles,
    row_of,
    successor,
)
from gridlab.core.support.arrays import Floats, Ints, Mask, parts
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.support.work import Work

BLOCK = 64
"""Nodes: as many as an integer has bits."""


def is_tangled(mdp: Mdp) -> bool:
    """Whether it has ghosts or, by a sample, outcomes that are scattered over all its states."""
    if mdp.width:
        return len(mdp.pattern) > 2 * mdp.n_states
    sample = np.arange(mdp.n_states // 2, min(mdp.n_states // 2 + BLOCK, mdp.n_states))
    blocks = outcomes_of(mdp, sample[roles(mdp, sample) == CHOOSES]).successor // BLOCK
    return len(set(blocks.tolist())) > min(BLOCK, mdp.n_states // BLOCK) // 2


class SweptNodes(NamedTuple):
    u: Floats
    """By node."""
    blocks: Numbers
    """A row of nodes for each block, which begins with those that are swept."""
    length: Numbers
    """By block: how many those are."""
    reward: Floats
    """By row of the MDP."""
    tries: Floats
    """By row: the discounted number of steps that it takes to get out of the node."""


class NodeSweeps(Sweeps):
    def __init__(self, task: Task, rules: SweepRules, blocks: Ints) -> None:
        """Each row of `blocks` has numbers from `stages.without_end`, or -1 for no node."""
        self.mdp = mdp = task.posed
        n, rows, count = len(mdp.pattern), len(mdp.first_outcome) - 1, len(blocks)
        blocks, length = np.array(blocks, np.int32, order="C"), np.zeros(count, np.int32)
        self.nodes = SweptNodes(np.zeros(n), blocks, length, np.zeros(rows), np.full(rows, np.inf))
        super().__init__(task, rules, self.nodes.u, count, nothing_paid())
        total = np.diff(mdp.first_outcome[mdp.first_row]).take(mdp.pattern).sum()
        self.between_pauses = int(2 * SLICE * count // (total + n)) + 1
        # They are some eight times slower than the grid's. But eliminating a tangle fills in, so
        # that its time grows with the square of the nodes, or faster.
        self.speed = max(2.0, n / 1000) if is_tangled(mdp) else 1 / 8
        self.draws = max(most_draws(mdp), 1)

    def lay_out(self) -> Work[None]:
        highest = np.full(len(self.mdp.role), np.inf)
        for part in parts(self.count, self.between_pauses):
            _lay_out(self.mdp, self.nodes, self.rules, self.most, highest, part.start, part.stop)
            yield "laying out the states"

    def fix(self, nodes: Mask, utility: float) -> None:
        self.u[nodes] = utility
        _drop(self.nodes, nodes)

    def by_node(self) -> Floats:
        return self.u

    def _slots(self, blocks: Ints) -> tuple[Floats, Ints]:
        nodes = self.nodes.blocks[blocks]
        return self.u, nodes[np.arange(nodes.shape[1]) < self.nodes.length[blocks, None]]

    def _measure(self, blocks: Ints, findings: Floats) -> None:
        settings = self.rules, self.threshold, self.most[SIZE]
        _measure(self.mdp, self.nodes, *settings, blocks, findings)

    def read(self, states: Ints | None) -> StateValues:
        mdp, policy = self.task.mdp, self.task.policy
        states = np.arange(mdp.n_states) if states is None else np.array(states, np.int64)
        utilities, q = np.empty(len(states)), np.empty((len(states), mdp.n_actions))
        tied = np.zeros(q.shape, bool)
        _read(mdp, self.u, self.rules, self.tie, self.on_floor, states, utilities, q, tied)
        arrows = pack_arrows(tied) if policy is None else policy.arrows[states]
        return StateValues(utilities, first_actions(arrows), arrows, q)


@helper
def rows_of(mdp: Mdp, s: int) -> range:
    return span(mdp.first_row, mdp.pattern[unsigned(s)])


@kernel
def _lay_out(
    mdp: Mdp,
    nodes: SweptNodes,
    rules: SweepRules,
    most: Floats,
    highest: Floats,
    begin: int,
    end: int,
) -> None:
    """Give nodes their first utilities, keep those that are swept, and note the `most` paid.

    A pattern is looked at again only while its `highest` reward may be news.
    """
    for block in range(begin, end):
        for number in nodes.blocks[block]:
            s = int(number) + (number >= mdp.n_states)
            if not 0 <= s < len(nodes.u):
                continue
            p = unsigned(mdp.pattern[unsigned(s)])
            if highest[p] > most[STEP]:
                highest[p] = _weigh(mdp, nodes, rules, most, s)
            if mdp.role[p] == EXITS:
                nodes.u[s] = nodes.reward[row_of(mdp, s, 0)]
                most[EXIT] = max(most[EXIT], nodes.u[s])
            elif mdp.role[p] in (CHOOSES, CHANCE):
                nodes.u[s], nodes.blocks[block, nodes.length[block]] = rules.start, s
                nodes.length[block] += 1


@helper
def _weigh(mdp: Mdp, nodes: SweptNodes, rules: SweepRules, most: Floats, s: int) -> float:
    """Fill in a node's rows. Return its highest reward, or ∞ if its pattern's nodes can differ."""
    role, highest, size, alike = mdp.role[mdp.pattern[s]], LOST, 0.0, True
    gamma = 1.0 if role == CHANCE else rules.gamma
    for row in rows_of(mdp, s):
        reward = leaves = 0.0
        for k in outcomes(mdp, row):
            to, pay = successor(mdp, s, k), mdp.mean_reward[k]
            reward, leaves = reward + mdp.chance[k] * pay, leaves + mdp.chance[k] * (to != s)
            if role == CHOOSES:
                highest, size, alike = (
                    max(highest, pay),
                    max(size, abs(pay)),
                    alike & mdp.relative[k],
                )
                if pay > most[STEP] and mdp.role[mdp.pattern[to]] in (CHOOSES, CHANCE):
                    most[STEP] = pay
        # Nodes that share a pattern can differ in this. Too few only slows the sweeps.
        nodes.tries[row] = min(nodes.tries[row], 1 / (1.0 - gamma + NEVER + gamma * leaves))
        nodes.reward[row] = reward
    most[LAST_STEP], most[SIZE] = max(most[LAST_STEP], highest), max(most[SIZE], size)
    return highest if alike else np.inf


@kernel
def _drop(nodes: SweptNodes, dropped: Mask) -> None:
    for block in range(len(nodes.length)):
        kept = 0
        for s in nodes.blocks[block, : nodes.length[block]]:
            nodes.blocks[block, kept], kept = s, kept + (not dropped[s])
        nodes.length[block] = kept


@helper
def _drift(mdp: Mdp, u: Floats, s: int, row: int) -> float:
    """The expected U(s′) − U(s). Differences of utility round far less than Q would."""
    here, drift = u[unsigned(s)], 0.0
    for k in outcomes(mdp, row):
        drift += mdp.chance[k] * (u[unsigned(successor(mdp, s, k))] - here)
    return drift


@helper
def back_up(mdp: Mdp, nodes: SweptNodes, rules: SweepRules, s: int) -> tuple[float, int]:
    """The node's new utility, and the row that earns it.

    An action is tried until it gets the robot out of the state, which solves bumps at once.
    """
    here, gamma, base = float(nodes.u[unsigned(s)]), 1.0, 0.0
    if s < mdp.n_states:
        gamma, base = rules.gamma, rules.bonus - (1.0 - rules.gamma) * here
    best, best_row = -np.inf, unsigned(row_of(mdp, s, 0))
    for row in rows_of(mdp, s):
        gain = (nodes.reward[row] + base + gamma * _drift(mdp, nodes.u, s, row)) * nodes.tries[row]
        best, best_row = max(best, gain), unsigned(row) if gain > best else best_row
    return min(max(here + best, rules.floor), rules.ceiling), best_row


@kernel
def _measure(
    mdp: Mdp,
    nodes: SweptNodes,
    rules: SweepRules,
    threshold: float,
    paid: float,
    numbers: Ints,
    findings: Floats,
) -> None:
    """`paid` is the largest absolute reward of a step."""
    u = nodes.u
    for block in numbers:
        found = findings[:, block]
        found[:] = LOST
        found[LAG], found[LEVEL] = 0.0, 0.0
        for s in nodes.blocks[block, : nodes.length[block]]:
            here, is_state, high, low, torn = u[s], s < mdp.n_states, LOST, LOST, False
            gamma, base, highest, nearest = 1.0, 0.0, LOST, np.inf
            if is_state:
                gamma, base = rules.gamma, rules.bonus - (1.0 - rules.gamma) * here
            for row in rows_of(mdp, s):
                gain, size = base + nodes.reward[row], abs(base) + is_state * paid
                for k in outcomes(mdp, row):
                    there = u[unsigned(successor(mdp, s, k))]
                    step = gamma * mdp.chance[k] * (there - here)
                    gain, size = gain + step, size + abs(step)
                    highest = max(highest, there)
                    torn |= (there == rules.floor) != (here == rules.floor)
                nearest = min(nearest, abs(base + nodes.reward[row]))
                size *= sum_rounding(len(outcomes(mdp, row)))
                high, low = max(high, gain + size), max(low, gain - size)
            if (
                is_state
                and highest > here
                and nearest <= SLACK * resolution(rules, threshold, here, TIE)
            ):
                found[LEVEL] = 1.0
            if torn:
                found[TORN] = 1.0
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
            gain = (rules.gamma - 1.0) * u[s]
            for k in outcomes(mdp, row_of(mdp, s, a)):
                there = u[unsigned(successor(mdp, s, k))]
                gain += mdp.chance[k] * (mdp.mean_reward[k] + rules.gamma * (there - u[s]))
            q[i, a], best = gain, max(best, gain)
        bar = best - resolution(rules, tie, u[s], TIE) if best > RISKS_LOSS else -np.inf
        for a in range(q.shape[1]):
            tied[i, a] = a < count and q[i, a] >= bar
            gain = q[i, a] if q[i, a] > RISKS_LOSS else -np.inf
            q[i, a] = utilities[i] + gain if a < count else np.nan
