"""One pass over the states, synchronous or in place."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from gridlab.core.mdp.policy import PolicyTable
from gridlab.core.mdp.tables import CHANCE, Mdp, outcomes_of, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper

Update: TypeAlias = Callable[[Mdp, Floats, int, PolicyTable], float]


class Order(NamedTuple):
    """The states to update and, for a sweep in place, the chance nodes that lead to each node."""

    states: Ints
    first_parent: Ints
    """By node, and one more. Empty if chance nodes can wait until the sweep is over."""
    parent: Ints
    chance: Floats
    waiting: Ints
    """Room for the nodes whose change has yet to be passed on, and in `changes` for that."""
    changes: Floats


def order_of(mdp: Mdp, states: Ints, in_place: bool) -> Order:
    nodes = np.arange(mdp.n_states + 1, len(mdp.pattern) if in_place else 0)
    nodes = nodes[roles(mdp, nodes) == CHANCE]
    source, k, child = outcomes_of(mdp, nodes)
    by_child = np.argsort(child, kind="stable")
    first = np.searchsorted(child[by_child], np.arange(len(mdp.pattern) + 1 if len(k) else 0))
    room = len(k) + 1
    parents = first, nodes[source][by_child], mdp.chance[k][by_child]
    return Order(states, *parents, np.empty(room, np.int64), np.empty(room))


@helper
def sweep(
    update: Update, mdp: Mdp, order: Order, policy: PolicyTable, u: Floats, u_new: Floats
) -> float:
    """Write each state's `update` to `u_new`, which is `u` in place. Return the largest change."""
    delta = 0.0
    for s in order.states:
        value = update(mdp, u, s, policy)
        change = value - u[s]
        u_new[s], delta = value, max(delta, abs(change))
        if len(order.first_parent):
            _pass_on(order, u, s, change)
    return delta


@helper
def _pass_on(order: Order, u: Floats, s: int, change: float) -> None:
    """In place, a fall must see the new utility of a start as soon as there is one."""
    order.waiting[0], order.changes[0], count = s, change, 1
    while count:
        count -= 1
        node, change = order.waiting[count], order.changes[count]
        for i in range(order.first_parent[node], order.first_parent[node + 1]):
            u[order.parent[i]] += order.chance[i] * change
            order.waiting[count], order.changes[count] = order.parent[i], order.chance[i] * change
            count += 1
