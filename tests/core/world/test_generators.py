import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import label

import gridlab
from gridlab import GridlabError
from gridlab.core.world.cell import START, TERMINAL
from gridlab.core.world.generators import GENERATORS


def assert_one_region_from_start_to_goal(world):
    goal = world.layer(lambda cell: cell.terminal and cell.reward > 0, bool)
    assert (goal.sum(), (world.kinds == START).sum()) == (1, 1)
    assert label((world.kinds < TERMINAL) | goal)[1] == 1


@pytest.mark.parametrize("kind", GENERATORS)
@settings(max_examples=60)
@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 2**63 - 1))
def test_the_goal_can_be_reached_at_any_size(kind, width, height, seed):
    width += width * height == 1
    world = gridlab.generate(kind, width, height, seed)
    assert (world.width, world.height) == (width, height)
    assert_one_region_from_start_to_goal(world)


@pytest.mark.parametrize("kind", GENERATORS)
def test_the_longest_side_works(kind):
    assert_one_region_from_start_to_goal(gridlab.generate(kind, 2048, 50))


@pytest.mark.parametrize("kind", GENERATORS)
def test_the_seed_decides_the_world(kind):
    first, again, other = (gridlab.generate(kind, 30, 20, seed) for seed in (1, 1, 2))
    assert first == again
    assert not first.same_problem(other)


def test_a_maze_has_no_loops():
    open_ = ~gridlab.generate("maze", 31, 21).layer(lambda cell: cell.wall, bool)
    joins = (open_[1:] & open_[:-1]).sum() + (open_[:, 1:] & open_[:, :-1]).sum()
    assert joins == open_.sum() - 1


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize("side", [6, 25, 100])
def test_the_goal_is_worth_the_walk_and_no_cell_is_shut_in(kind, side):
    for seed in range(5):
        world = gridlab.generate(kind, side, side, seed)
        best = gridlab.solve(world)
        assert np.isfinite(
            best.utilities[world.layer(lambda c: c.kind < TERMINAL and not c.door, bool)]
        ).all()
        assert best.start_utility > 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("maze", 2049, 5), "2,048"),
        (("maze", 1, 1), "two cells"),
        (("mase", 5, 5), "'maze'"),
        (("maze", 5, 5, -1), "seed"),
    ],
)
def test_what_cannot_be_made_gets_a_message(arguments, words):
    with pytest.raises(GridlabError, match=words):
        gridlab.generate(*arguments)


@pytest.mark.parametrize("seed", range(5))
def test_a_dungeons_doors_cannot_be_walked_round(seed):
    world = gridlab.generate("dungeon", 23, 17, seed)
    for colour in world.layout.situations.keys:
        key = world.layer(lambda cell, colour=colour: cell.key == colour, bool)
        assert gridlab.solve(world.paint(key, gridlab.Cell())).start_utility < 0
    assert len(world.layout.situations.keys) == 2
