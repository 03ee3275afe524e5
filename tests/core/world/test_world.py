from dataclasses import replace

import numpy as np
import pytest
from sketch import four_by_three, sketch

import gridlab
from gridlab import Cell, GridlabError, Slip, World
from gridlab.core.world.edits import mark_cells, marks_between

WALL = Cell(wall=True)


def test_cells_count_from_the_bottom_left():
    world = four_by_three()
    assert (world[1, 1].start, world[4, 3].reward, world[2, 2].wall) == (True, 1, True)
    assert (world.index((1, 3)), world.index((4, 1)), world.xy(7)) == (0, 11, (4, 2))


def test_the_4x3_world_can_be_built_in_code():
    world = (
        World.blank(4, 3, discount=1)
        .paint((2, 2), WALL)
        .paint((4, 3), Cell(terminal=True, reward=1))
        .paint((4, 2), Cell(terminal=True, reward=-1))
        .paint((1, 1), Cell(start=True))
    )
    assert world.same_problem(gridlab.load("4x3"))
    assert world != gridlab.load("4x3")


@pytest.mark.parametrize(
    "where", [[(1, 1), (3, 1)], np.array([[1, 1], [3, 1]]), np.array([[True, False, True]])]
)
def test_painting_takes_cells_or_a_mask_and_leaves_the_old_world(where):
    world = sketch("...")
    assert world.paint(where, WALL) == sketch("#.#")
    assert world == sketch("...")


def test_painting_with_a_function_changes_each_cell():
    world = sketch("S.").paint([(1, 1), (2, 1)], lambda cell: replace(cell, noise=0.5))
    assert (world[1, 1], world[2, 1]) == (Cell(start=True, noise=0.5), Cell(noise=0.5))


def test_resizing_keeps_every_cell_at_its_x_and_y():
    assert sketch(".+ / S#").resize(3, 3) == sketch("... / .+. / S#.")
    assert four_by_three().resize(2, 2) == sketch(".# / S.", discount=1)


def test_a_portal_becomes_floor_when_its_target_goes():
    world = sketch("P..", {"P": Cell(portal=(3, 1), reward=2)})
    assert world.paint((3, 1), WALL)[1, 1] == world.resize(2, 1)[1, 1] == Cell(reward=2)


def test_episodes_begin_on_start_cells_or_else_wherever_the_robot_acts():
    assert sketch("S.S+").starts.tolist() == [0, 2]
    assert sketch(".#C+.", {"C": Cell(cliff=True)}).starts.tolist() == [0, 4]


def test_a_world_does_not_share_the_array_that_it_was_made_from():
    tiles = np.zeros((1, 2), np.int32)
    world = World(tiles, (Cell(), WALL))
    tiles[0, 0] = 1
    assert world == sketch("..")
    assert not world.tiles.flags.writeable


def test_another_discount_keeps_the_tables_and_another_rule_does_not():
    world = World.blank(3, 1, discount=0.5, living_reward=1)
    assert world.replace(discount=0.9).mdp.chance is world.mdp.chance
    assert gridlab.solve(world.replace(discount=0.9)).start_utility == pytest.approx(10)
    both = world.replace(discount=0.9, living_reward=2)
    assert gridlab.solve(both).start_utility == pytest.approx(20)


def test_slip_takes_weights_in_order_or_by_name():
    assert four_by_three(slip=[1, 1, 2, 0]).slip == four_by_three(slip={"back": 2}).slip
    assert four_by_three(slip={"back": 2}).slip == Slip(1, 1, 2, 0)


def test_worlds_and_cells_print_readably():
    world = gridlab.load("4x3")
    assert repr(world) == "<World '4×3', 4×3, discount 1>"
    assert "...+\n.#.-\nS...\n" in str(world)
    assert (repr(world[4, 2]), repr(Cell())) == ("Cell(terminal=True, reward=-1.0)", "Cell()")


MISTAKES = {
    "2,048": lambda w: World.blank(10**9, 10**9),
    "height": lambda w: w.resize(2, 0),
    "off the 4×3 grid": lambda w: w.paint((0, 1), WALL),
    "whole number": lambda w: w[1.5, 1],
    "gridlab.Cell": lambda w: w.paint((1, 1), "#"),
    "mask": lambda w: w.paint(np.ones((4, 3), bool), WALL),
    "which is a wall": lambda w: w.paint((1, 1), Cell(portal=(2, 2))),
    "'discount'": lambda w: w.replace(discont=1),
    "from 0 to 1": lambda w: w.replace(noise=np.nan),
    "weight above 0": lambda w: w.replace(slip=(0, 0, 0, 0)),
    "both wall and start": lambda w: Cell(wall=True, start=True),
    "no reward": lambda w: Cell(wall=True, reward=1),
    "palette": lambda w: World([[0, 1]], [Cell()]),
    "all as long": lambda w: World([[0, 0], [0]], [Cell()]),
    "Give a World": lambda w: gridlab.solve("4x3"),
    "World, such as": lambda w: gridlab.save("world.toml", w),
    "Name a file": lambda w: gridlab.save(w, None),
    "what solve": lambda w: gridlab.export_policy(w, "policy.csv"),
    r"nearest floor is at \(2,3\)": lambda w: mark_cells(w, [(2, 2)], []),
    "cannot start": lambda w: mark_cells(w, [(3, 1)], [(3, 1, 1)]),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_gets_a_message(words):
    with pytest.raises(GridlabError, match=words):
        MISTAKES[words](four_by_three())


def test_marks_move_the_start_and_add_goals_and_can_be_found_again():
    old, marks = sketch("S..-"), ([(2, 1)], [(3, 1, 1.0)])
    assert mark_cells(old, *marks) == sketch(".S+-")
    assert marks_between(old, sketch(".S+-")) == marks


@pytest.mark.parametrize("y", [1, 250, 500])
def test_one_cell_anywhere_sets_a_large_world_apart(y):
    blank = World.blank(300, 500)
    walled = blank.paint((7, y), Cell(wall=True))
    assert walled != blank and walled.paint((7, y), Cell()) == blank
    assert np.argwhere(walled.layer(lambda cell: cell.wall, bool)).tolist() == [[500 - y, 6]]
