"""Every planner on worlds with every rule, and on tables."""

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import rich_worlds, table_of, tables

import gridlab
from gridlab import Cell
from gridlab.core.registry import LEARNERS, PLANNERS

OPTIMISERS = [name for name in PLANNERS if name != "policy-evaluation"]
BOOK = {"discount": 1}
STEP = {"discount": 1, "noise": 0, "living_reward": -1, "reward_timing": "entry"}
FOUR_AND_STAY = ("up", "right", "down", "left", "stay")
LEGEND = {
    "G": Cell(terminal=True, reward=-1),
    "k": Cell(key="red"),
    "D": Cell(door="red"),
    "g": Cell(ghost=-1),
    "m": Cell(ghost=1),
    "c": Cell(coin=6),
    "h": Cell(coin=0.5),
    "|": Cell(start=True, barred=["right"]),
    "]": Cell(terminal=True, reward=-1, barred=["left"]),
    "s": Cell(start=True, wind=[(0, 0), (-1, 0)]),
    "~": Cell(wind=[(0, 0), (-1, 0)]),
}


def windy(gusty=False, **rules):
    def in_gusts(cell):
        up = cell.wind[1]
        return Cell(wind=[(0, up - 1), (0, up), (0, up + 1)]) if up else cell

    world = gridlab.load("windy").replace(**rules)
    return world.paint(np.ones(world.shape, bool), in_gusts) if gusty else world


def drawn(rows, rules, **changes):
    return sketch(rows, LEGEND, **rules | changes)


REFERENCE = [
    (windy(actions="king"), -7),
    (windy(actions=["king", "stay"]), -7),
    (windy(gusty=True), -20.628258),
    (windy(gusty=True, actions="king"), -11.819808),
    (four_by_three(actions="king"), 0.627083),
    (four_by_three(actions=FOUR_AND_STAY), 0.705308),
    (drawn("#G / S#", STEP, actions="king", discount=0.9), -10),
    (drawn(".. / |]", STEP, discount=0.9), -2.71),
    (drawn("s~G", STEP), -4),
    (drawn("cSG", STEP), 3),
    (drawn("...+ / .#.- / S..h", BOOK), 0.723970),
    (drawn("k.#.. / ..D.. / S.#.+", BOOK), 0.569902),
    (drawn("k.#.. / ..D.. / S.#.+", BOOK, noise=0), 0.68),
    (drawn("..g+ / .#.. / S...", BOOK), 0.429899),
    (drawn("..g+ / .#.. / S...", BOOK, actions=FOUR_AND_STAY), 0.436301),
    (drawn("..m / ... / S..", BOOK, noise=0), 0.866667),
]


@pytest.mark.parametrize("method", OPTIMISERS)
@pytest.mark.parametrize(("world", "start"), REFERENCE)
def test_known_start_utilities(method, world, start):
    best = gridlab.solve(world, method, tolerance=1e-8)
    assert best.start_utility == pytest.approx(start, abs=1e-6)
    assert gridlab.evaluate(world, best).start_utility == pytest.approx(start, abs=2e-5)


def assert_as_the_oracle(result, expected):
    """The oracle has a limit even where endless rewards cancel, and Gridlab then gives none."""
    if result.verdict.status == "imprecise":
        expected = {s: u for s, u in expected.items() if not np.isnan(result.utility(s))}
    oracle.assert_states_close(result, expected)


@settings(max_examples=60)
@given(rich_worlds(max_states=40), st.sampled_from(OPTIMISERS))
def test_every_planner_is_exact_on_any_world(world, method):
    assert_as_the_oracle(gridlab.solve(world, method), oracle.best_by_state(world))


@settings(max_examples=100)
@given(tables(), st.sampled_from(OPTIMISERS))
def test_every_planner_is_exact_on_any_table(case, method):
    table, rows = case
    assert_as_the_oracle(gridlab.solve(table, method), oracle.best_by_state(table, rows))


def study():
    rows = [
        ("fresh", "nap", "fresh", 1, 0),
        ("fresh", "read", "tired", 0.5, 1),
        ("fresh", "read", "ready", 0.5, 1),
        ("fresh", "sit", "done", 1, 2),
        ("tired", "nap", "fresh", 1, -1),
        ("tired", "sit", "done", 1, -4),
        ("ready", "sit", "done", 1, 10),
    ]
    return table_of(rows, discount=0.5)


@pytest.mark.parametrize("method", [*OPTIMISERS, *LEARNERS])
def test_every_method_takes_a_table_with_three_actions_and_named_states(method):
    # U(fresh) = 1 + ¼ U(tired) + ¼ × 10, and U(tired) = −1 + ½ U(fresh).
    if method in PLANNERS:
        result = gridlab.solve(study(), method)
    else:
        result = gridlab.learn(study(), method, steps=200_000)
    assert [result.action(s) for s in ("fresh", "ready", "done")] == ["read", "sit", None]
    if not np.isnan(result.utility("fresh")):
        assert result.utility("fresh") == pytest.approx(
            26 / 7, abs=0.4 * (method in LEARNERS) + 1e-5
        )
