"""The tables of a world, against the rules as the oracle has them."""

from collections import defaultdict

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from sketch import sketch
from strategies import rich_worlds

import gridlab
from gridlab import Cell, GridlabError, State, World
from gridlab.core.mdp.problem import Step
from gridlab.core.mdp.tables import outcomes_of
from gridlab.core.world.cell import LEFT, RIGHT, UP, UP_RIGHT


def drawn(mdp, node, a=0):
    """(chance, reward, state) for an action, followed through any chance nodes."""
    _, ks, successors = outcomes_of(mdp, np.array([node]), a)
    for k, successor in zip(ks, successors, strict=True):
        onward = drawn(mdp, successor) if successor > mdp.n_states else [(1, 0, successor)]
        yield from ((mdp.chance[k] * p, mdp.reward[k] + r, s) for p, r, s in onward)


def step(world, at, a):
    layout = world.layout
    return [(r, layout.show(s)) for _, r, s in drawn(world.mdp, layout.state(at), a)]


def assert_tables_follow_the_rules(world):
    mdp, layout = world.mdp, world.layout
    for state, actions in oracle.Model(world).table.items():
        s = layout.state(state)
        assert layout.name(s) == state
        for a in range(len(layout.action_names(s))):
            expected, found = defaultdict(float), defaultdict(float)
            for p, r, lands in actions[a]:
                expected[round(float(r), 9), lands] += float(p)
            for p, r, s_next in drawn(mdp, s, a):
                over = s_next == mdp.n_states
                over = over or layout.xy(s_next) in layout.situation(s_next // layout.size).ghosts
                found[round(r, 9), None if over else layout.name(s_next)] += p
            assert found == pytest.approx(expected), (state, a)
            k = outcomes_of(mdp, np.array([s]), a).k
            mean = sum(r * p for (r, _), p in expected.items())
            assert mdp.chance[k] @ mdp.mean_reward[k] == pytest.approx(mean, abs=1e-8)


@settings(max_examples=120)
@given(rich_worlds(max_states=150))
def test_every_step_follows_the_rules(world):
    assert_tables_follow_the_rules(world)


@pytest.mark.parametrize("actions", [("up", "right", "down", "left"), ("up-left", "down")])
@pytest.mark.parametrize("items", [[Cell(coin=2), Cell(coin=2), Cell(key="red")], [Cell(ghost=3)]])
def test_cells_that_look_alike_share_only_steps_that_are_alike(actions, items):
    rng = np.random.default_rng(len(items))
    palette = [
        *(Cell(), Cell(wall=True), Cell(cliff=True), Cell(door="red"), Cell(barred=["up"])),
        *(Cell(wind=(2, 0)), Cell(start=True), *items),
    ]
    tiles = rng.choice(7, (5, 7), p=[0.7, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05])
    tiles.flat[rng.choice(tiles.size, len(items), replace=False)] = range(7, len(palette))
    assert_tables_follow_the_rules(World(tiles, palette, actions=actions, reward_timing="entry"))


def test_two_ghosts_that_meet_the_robot_at_once_both_pay():
    world = sketch("aSb", {"a": Cell(ghost=-1), "b": Cell(ghost=-10)}, actions=["stay"])
    assert step(world, (2, 1), 0) == [(-11.04, "(2,1) [ghost (2,1), ghost (2,1)]")]
    assert_tables_follow_the_rules(world.resize(3, 2))


def test_a_large_plain_world_has_few_patterns():
    mdp = gridlab.generate("rooms", 300, 300).mdp
    assert len(mdp.role) < 60


def test_a_reward_for_every_cell_outgrows_the_first_tables():
    costs = np.random.default_rng(0).random(3000)
    world = World(np.arange(3000).reshape(50, 60), [Cell(reward=-c) for c in costs], noise=0)
    assert [step(world, world.xy(s), UP)[0][0] for s in range(0, 3000, 7)] == list(-costs[::7])


def test_wind_pushes_along_x_then_y_until_stopped_and_only_the_last_cell_counts():
    world = (
        World.blank(5, 3, living_reward=-1, bump_reward=-5, noise=0)
        .paint((1, 1), Cell(wind=(9, 9)))
        .paint((3, 1), Cell(cliff=True, reward=-100))
        .paint((5, 1), Cell(wall=True))
    )
    assert step(world, (1, 1), RIGHT) == [(-1, "(4,3)")]
    assert step(world, (1, 1), LEFT) == [(-6, "(4,3)")]
    assert step(world, (1, 1), UP) == [(-1, "(5,3)")]


def test_the_two_reward_timings():
    legend = {"C": Cell(cliff=True, reward=-100), "G": Cell(terminal=True, reward=7)}
    state = sketch("CSG", legend, living_reward=-1, noise=0)
    entry = state.replace(reward_timing="entry")
    assert step(state, (2, 1), LEFT) == [(-101, "(2,1)")]
    assert step(entry, (2, 1), LEFT) == [(-100, "(2,1)")]
    assert step(state, (2, 1), RIGHT) == [(-1, "(3,1)")]
    assert step(entry, (2, 1), RIGHT) == [(7, "(3,1)")]
    assert step(state, (3, 1), 0) == [(7, "end")]
    assert entry.layout.action_names(2) == ()


def test_a_move_tells_of_a_slip_and_a_fall():
    world = World.blank(2, 2).paint((2, 1), Cell(cliff=True))
    move = world.layout.move(Step(world.index((1, 1)), UP, RIGHT, -1.0, world.index((1, 2)), False))
    assert (move.fell, move.rested, move.arrived) == (True, (2, 1), (1, 2))
    assert move.mishap == "meant up, slipped right"


def test_a_move_tells_what_was_taken():
    world = sketch(".c / S.", {"c": Cell(coin=1)}, actions=["stay", "up-right"])
    after = world.layout.state(State(2, 2, coins=((2, 2),)))
    move = world.layout.move(Step(world.index((1, 1)), 1, UP_RIGHT, 0.96, after, False))
    assert (move.before.coins, move.after.coins, move.slipped) == ((), ((2, 2),), False)


@pytest.mark.parametrize(
    ("side", "item", "count", "message"),
    [
        (10, Cell(coin=1), 20, "104,857,600 states.*Remove 5 coins"),
        (2048, Cell(coin=1), 2000, r"about 10\^608 states"),
        (2048, Cell(ghost=1), 1, "over .* states.*Remove a ghost"),
        (10, Cell(ghost=1), 9, "can have 8 ghosts"),
    ],
)
def test_too_many_states_are_refused_with_the_remedy(side, item, count, message):
    world = World.blank(side, side)
    world = world.paint([world.xy(s) for s in range(count)], item)
    with pytest.raises(GridlabError, match=message):
        _ = world.mdp


def test_states_keep_their_meaning_when_a_coin_is_added():
    old = sketch("S.c.g", {"c": Cell(coin=1), "g": Cell(ghost=-1)})
    new = old.resize(5, 2).paint((1, 2), Cell(coin=2))
    state = State(2, 1, ((3, 1),), (), ((4, 1),))
    assert new.layout.name(new.layout.remap(old.layout)[old.layout.state(state)]) == state
