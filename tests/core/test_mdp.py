import numpy as np

from gridlab.core.world.cell import LEFT, RIGHT, UP, Cell
from gridlab.core.world.legacy_mdp import build_mdp
from gridlab.core.world.move import describe_move
from gridlab.core.world.world import World


def outcome(world, at, direction):
    mdp = build_mdp(world)
    s = world.index(at)
    lands = mdp.lands[s, direction]
    place = {world.tiles.size: "restart", world.tiles.size + 1: "end"}.get(lands)
    return place or world.xy(lands), mdp.pays[s, direction]


def test_a_bump_stays_put_and_adds_the_bump_reward():
    world = World.blank(2, 1, living_reward=-1, bump_reward=-5)
    assert outcome(world, (1, 1), LEFT) == ((1, 1), -6)
    assert outcome(world, (1, 1), RIGHT) == ((2, 1), -1)


def test_wind_pushes_along_x_then_y_until_stopped_and_only_the_last_cell_counts():
    world = (
        World.blank(5, 3, living_reward=-1, bump_reward=-5)
        .paint((1, 1), Cell(wind=(9, 9)))
        .paint((3, 1), Cell(cliff=True, reward=-100))
        .paint((5, 1), Cell(wall=True))
    )
    assert outcome(world, (1, 1), RIGHT) == ((4, 3), -1)
    assert outcome(world, (1, 1), LEFT) == ((4, 3), -6)
    assert outcome(world, (1, 1), UP) == ((5, 3), -1)


def test_the_two_reward_timings():
    state = (
        World.blank(3, 1, living_reward=-1)
        .paint((1, 1), Cell(cliff=True, reward=-100))
        .paint((3, 1), Cell(terminal=True, reward=7))
    )
    entry = state.replace(reward_timing="entry")
    assert outcome(state, (2, 1), LEFT) == ("restart", -101)
    assert outcome(entry, (2, 1), LEFT) == ("restart", -100)
    assert outcome(state, (2, 1), RIGHT) == ((3, 1), -1)
    assert outcome(entry, (2, 1), RIGHT) == ((3, 1), 7)
    assert outcome(state, (3, 1), UP) == ("end", 7)
    assert outcome(entry, (3, 1), UP) == ("end", 0)


def test_a_portal_ignores_walls_wind_and_noise():
    world = World.blank(3, 1, bump_reward=-5).paint((1, 1), Cell(portal=(2, 1), wind=(1, 0)))
    assert outcome(world, (1, 1), LEFT) == ((2, 1), -0.04)
    assert np.array_equal(build_mdp(world).noise, [0, 0.2, 0.2])


def test_a_move_tells_of_a_slip_and_a_fall():
    world = World.blank(2, 2).paint((2, 1), Cell(cliff=True))
    move = describe_move(world, world.index((1, 1)), UP, RIGHT, -1.0, world.index((1, 2)), False)
    assert (move.fell, move.rested, move.arrived) == (True, (2, 1), (1, 2))
    assert move.mishap == "meant up, slipped right"
