"""Episodes that are sure to end are let end, and all others are cut short and counted."""

import numpy as np
from pytest import approx
from sketch import sketch

import gridlab
from gridlab import Cell, World


def walked(crowd):
    while not crowd.done:
        crowd.step()
    return crowd


def test_a_random_walk_along_the_cliff_is_never_cut():
    learned = gridlab.learn(gridlab.load("cliff"), "direct-utility", 1000, policy="random")
    assert learned.cuts == 0
    assert learned.start_utility == approx(-65_375, rel=0.1)


def test_a_crowd_that_is_sure_to_end_is_never_cut():
    # A random walk from the closed end of a corridor n cells long takes 2 n (n + 1) steps.
    corridor = sketch("S" + "." * 19 + "+", discount=1, living_reward=-1, noise=0)
    crowd = walked(gridlab.Crowd(corridor, "random", 500))
    assert crowd.cuts == 0 and crowd.steps > 1000
    assert crowd.returns.mean() == approx(1 - 2 * 20 * 21, rel=0.12)


def trap():
    """Half of all random walks pass the one-way gate on the left, and never come back."""
    return sketch("TS+", {"T": Cell(barred=("right",))}, noise=0)


def test_only_the_episodes_that_can_no_longer_end_are_cut():
    learned = gridlab.learn(trap(), "passive-td", 400, policy="random")
    assert learned.lengths.max() == 1000
    assert learned.cuts == np.count_nonzero(learned.lengths == 1000) == approx(200, abs=35)
    crowd = walked(gridlab.Crowd(trap(), "random", 400))
    assert crowd.steps == 1000
    assert crowd.cuts == np.count_nonzero(crowd.cells == 0) == approx(200, abs=35)


def test_a_robot_that_is_paid_to_stay_is_cut_at_the_usual_limit():
    world = sketch("$S.......+", {"$": Cell(reward=5)})
    learned = gridlab.learn(world, episodes=50, epsilon=0.1)
    assert learned.lengths.max() == 1000 and learned.cuts > 40


def test_a_coin_is_no_reason_to_cut_a_long_episode():
    world = sketch("Sc" + "." * 60 + "+", {"c": Cell(coin=1)})
    learned = gridlab.learn(world, episodes=20, epsilon=1)
    assert learned.cuts == 0 and learned.lengths.max() > 3000


def test_patience_runs_out_where_an_ending_is_only_possible():
    world = World.blank(2, 40, noise=0.3, slip=(1, 1, 0.01, 0))
    world = world.paint((1, 1), Cell(terminal=True)).paint((1, 40), Cell(start=True))
    learned = gridlab.learn(world, "passive-td", 50, policy="up")
    assert learned.lengths.tolist() == [1_000_000] * 2 + [1000] * 48
    assert learned.cuts == 50


def test_a_chosen_limit_is_kept_to():
    learned = gridlab.learn(gridlab.load("cliff"), episodes=30, max_steps=7)
    assert learned.cuts == 30 and set(learned.lengths) == {7}
