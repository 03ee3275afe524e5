"""Arrays by state from the fields of JSON and NPZ, which hold boards, lists or dicts of names."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gridlab.core.formats.policies.sources import ANOTHER_WORLD, state_named
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World


def listed(named: Mapping[Any, Any], problem: Problem, missing: object) -> list[Any]:
    """An entry for each cell of the board or, if a name goes beyond that, for each state."""
    states = {state_named(problem, str(name)): entry for name, entry in named.items()}
    beyond = max(states, default=0) >= problem.layout.size
    count = problem.mdp.n_states if beyond else problem.layout.size
    return [states.get(s, missing) for s in range(count)]


def state_values(field: Any, problem: Problem) -> Floats:
    return _flat(listed(field, problem, None) if isinstance(field, dict) else field, problem, ())


def action_values(field: Any, problem: Problem) -> Floats:
    """(states, actions)"""
    n, layout = problem.mdp.n_actions, problem.layout
    if isinstance(field, dict):
        rows, field = listed(field, problem, {}), []
        for s, row in enumerate(rows):
            named = row if isinstance(row, dict) else {}
            values = {layout.action(s, name): value for name, value in named.items()}
            field.append([values.get(a) for a in range(n)])
    return _flat(field, problem, (n,))


def _flat(field: Any, problem: Problem, each: tuple[int, ...]) -> Floats:
    try:
        values = np.array(field, np.float64)
    except (ValueError, TypeError, OverflowError):
        raise GridlabError("Its values are not rows of numbers. Export it again.") from None
    layout, n = problem.layout, problem.mdp.n_states
    shapes = layout.shape, (n // layout.size, *layout.shape), (layout.size,), (n,)
    if values.shape not in [shape + each for shape in shapes]:
        raise GridlabError(f"Values of shape {values.shape} do not fit. {ANOTHER_WORLD}")
    return values.reshape(-1, *each)


def in_own_order(by_action: Any, problem: Problem, order: Any) -> Any:
    """From columns for the actions named in `order`, if there is one."""
    if order is None or not isinstance(problem, World):
        return by_action
    names = [*map(str, np.ravel(order))]
    if sorted(names) != sorted(problem.actions):
        raise GridlabError(f"Its actions are not those of this world. {ANOTHER_WORLD}")
    return by_action[:, [names.index(name) for name in problem.actions]]
