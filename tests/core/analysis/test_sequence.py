from collections import Counter

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import worlds

import gridlab
from gridlab import GridlabError, follow_actions, parse_actions


def test_the_books_plan_reaches_the_goal_a_third_of_the_time():
    spreads = follow_actions(four_by_three(), "up,up,right,right,right")
    assert [spread.action for spread in spreads] == [None, 0, 0, 1, 1, 1]
    assert spreads[0].chance((1, 1)) == 1
    assert spreads[1].grid[1:, :2] == pytest.approx(np.array([[0.8, 0], [0.1, 0.1]]))
    assert spreads[5].chance((4, 3)) == pytest.approx(0.32776, abs=1e-15)


@settings(max_examples=60)
@given(worlds(), st.lists(st.integers(0, 3), max_size=4))
def test_the_spread_and_the_return_follow_the_oracles_outcomes(world, actions):
    starts = oracle.start_cells(world)
    going, ended, earned = Counter(dict.fromkeys(starts, 1 / len(starts))), Counter(), 0.0
    for t, action in enumerate(actions):
        before, going = going, Counter()
        for at, chance in before.items():
            for p, reward, lands in oracle.outcomes(world, at, action):
                flow = chance * float(p)
                earned += flow * world.discount**t * float(reward)
                (ended if world[lands].terminal else going)[lands] += flow
                if world[lands].terminal:
                    (last,) = oracle.outcomes(world, lands, 0)
                    earned += flow * world.discount ** (t + 1) * float(last.reward)
    spread = follow_actions(world, actions)[-1]
    for at in oracle.all_cells(world):
        assert spread.chance(at) == pytest.approx(going[at] + ended[at], abs=1e-12)
    assert (spread.ended, spread.mean_return) == pytest.approx((ended.total(), earned), abs=1e-9)


def test_a_plan_can_begin_anywhere_that_the_robot_can_stand():
    assert follow_actions(four_by_three(), ["right"], (3, 3))[1].ended == pytest.approx(0.8)
    assert follow_actions(four_by_three(), ["left"], (4, 2))[1].mean_return == -1
    with pytest.raises(GridlabError, match=r"cannot begin at \(2,2\)"):
        follow_actions(four_by_three(), "up", (2, 2))
    with pytest.raises(GridlabError, match="cannot begin anywhere"):
        follow_actions(sketch("#+"), "up")


@pytest.mark.parametrize(
    "text",
    [
        "up,up,right,down,left",
        "[Up, Up, Right, Down, Left]",
        " U U R D L\r\n",
        "uurdl",
        "↑↑→↓←",
        "^ ^ > v <",
        "north; north; east; south; west.",
        "up × 2, right*1, 'down', 'left',",
    ],
)
def test_actions_as_people_type_them(text):
    assert parse_actions(text) == [0, 0, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" , ", "no actions"),
        ("up, rihgt", "Did you mean 'right'"),
        ("up*x", "not a repeat"),
        ("up*0", "not a repeat"),
        ("ur*2", "not a repeat"),
        ("up*9999 up*2", "10,000 actions at most"),
    ],
)
def test_what_is_not_a_list_of_actions(text, message):
    with pytest.raises(GridlabError, match=message):
        parse_actions(text)


@pytest.mark.parametrize("text", ["NE", "north-east", "up_right", "↗"])
def test_a_diagonal_is_one_move_or_an_error_and_never_two(text):
    assert gridlab.parse_actions(text, ("stay", "up-right")) == [1]
    with pytest.raises(gridlab.GridlabError, match="means up-right, which is not among"):
        gridlab.parse_actions(text)


def test_a_run_of_letters_that_could_hold_a_diagonal_is_refused():
    with pytest.raises(gridlab.GridlabError, match="one diagonal move or two"):
        gridlab.parse_actions("uur", ("up", "right", "up-right"))


def test_a_list_takes_a_coin_once_and_can_meet_a_ghost():
    legend = {"c": gridlab.Cell(coin=5), "g": gridlab.Cell(ghost=-8)}
    world = sketch("cS...g.", legend, noise=0, living_reward=0, discount=1)
    assert gridlab.follow_actions(world, "l l r l")[-1].chance((1, 1)) == 1
    assert gridlab.follow_actions(world, "l l")[-1].mean_return == 5
    last = gridlab.follow_actions(world, "r r")[-1]
    assert (last.ended, last.mean_return) == (0.25, -2)
