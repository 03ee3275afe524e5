"""The exact solver beside the oracle, and the corners of discount 1."""

import numpy as np
import oracle
import pytest
from hypothesis import assume, given, settings
from sketch import four_by_three, sketch
from strategies import worlds, worlds_with_policies

import gridlab
from gridlab import Cell, GridlabError, Policy, Slip, World

INF = np.inf


def rounding(world):
    """The oracle reads 0.999999 as a decimal, and Gridlab as the nearest float."""
    return 1e-13 / (1 - world.discount or 1)


@settings(max_examples=200)
@given(worlds())
def test_the_best_utilities_are_within_the_stated_error_and_every_arrow_earns_them(world):
    best = gridlab.solve(world)
    assume("cancel" not in best.verdict.text)
    assert best.verdict.error <= 1e-6
    exact = oracle.best_utilities(world)
    oracle.assert_close(best.utilities, exact, best.verdict.error + rounding(world))
    oracle.assert_close(oracle.policy_utilities(world, best.policy), exact)
    oracle.assert_close(oracle.policy_utilities(world, Policy(best.arrows)), exact)
    oracle.assert_close(best.q, oracle.best_q(world), 1e-5)
    assert (best.verdict.status == "unbounded") == np.isinf(exact).any()


@settings(max_examples=200)
@given(worlds_with_policies())
def test_evaluation_is_within_the_stated_error(case):
    world, policy = case
    found = gridlab.evaluate(world, policy)
    assume("cancel" not in found.verdict.text)
    exact = oracle.policy_utilities(world, policy)
    oracle.assert_close(found.utilities, exact, found.verdict.error + rounding(world))


@pytest.mark.parametrize("discount", [0, 0.5, 0.999999, 1])
@pytest.mark.parametrize("scale", [1e-11, 1e12])
def test_huge_and_tiny_rewards_give_the_same_policy(scale, discount):
    legend = {"+": Cell(terminal=True, reward=scale), "-": Cell(terminal=True, reward=-scale)}
    world = sketch("...+ / .#.- / S...", legend, discount=discount, living_reward=-0.04 * scale)
    best, plain = gridlab.solve(world), gridlab.solve(four_by_three(discount=discount))
    np.testing.assert_allclose(best.utilities / scale, plain.utilities, rtol=1e-6)
    assert np.array_equal(best.arrows, plain.arrows)


@pytest.mark.parametrize("discount", [0, 0.9, 1])
@pytest.mark.parametrize("rows", ["#", "## / ##", "C#"])
def test_a_world_with_nowhere_to_stand(rows, discount):
    best = gridlab.solve(sketch(rows, {"C": Cell(cliff=True)}, discount=discount))
    assert best.verdict.status == "converged"
    assert np.isnan(best.utilities).all() and (best.policy == -1).all()


def test_the_verdict_names_the_cell_that_pays_and_the_one_that_is_shut_in():
    best = gridlab.solve(sketch("..c#. / ...##", {"c": Cell(reward=1)}, discount=1))
    assert (best.verdict.status, best.verdict.cell) == ("unbounded", (3, 2))
    assert "(3,2)" in best.verdict.text and "(5,2)" in best.verdict.text
    assert best.utilities[0].tolist()[::4] == [INF, -INF]


def test_the_verdict_names_the_trap_and_not_a_cell_that_only_risks_it():
    legend = {"P": Cell(portal=(5, 1)), "i": Cell(noise=0.5)}
    best = gridlab.solve(sketch("+iP#.", legend, discount=1, slip=Slip(1, 1, 1, 1)))
    assert best.utility((2, 1)) == -INF
    assert best.verdict.cell in {(3, 1), (5, 1)}
    assert best.policy[0, 1] == 3, "it should still make for the terminal"


def test_a_loop_whose_rewards_cancel_gets_a_message_and_the_rest_numbers():
    legend = {"a": Cell(portal=(2, 1), reward=1), "b": Cell(portal=(1, 1), reward=-1)}
    best = gridlab.solve(sketch("ab#.+", legend, discount=1, noise=0))
    assert best.verdict.status == "imprecise" and "cancel" in best.verdict.text
    assert best.verdict.cell == (1, 1)
    np.testing.assert_allclose(best.utilities[0], [np.nan, np.nan, np.nan, 0.96, 1])


@pytest.mark.parametrize(("gain", "utility"), [(3, INF), (0.5, -INF)])
def test_a_gamble_between_endless_gain_and_loss_goes_to_the_larger(gain, utility):
    legend = {
        "a": Cell(portal=(1, 1), reward=gain),
        "b": Cell(portal=(3, 1), reward=-1),
        "i": Cell(noise=0.5),
    }
    world = sketch("aib", legend, discount=1, slip=Slip(0, 0, 1, 0))
    assert gridlab.solve(world).utility((2, 1)) == utility
    assert gridlab.evaluate(world, "left").utility((2, 1)) == utility


def test_free_moves_tie_only_along_the_shortest_ways():
    best = gridlab.solve(sketch("..+ / ... / S..", discount=1, noise=0, living_reward=0))
    up, right = 1, 2
    assert best.arrows.tolist() == [[right, right, 0], *[[up | right, up | right, up]] * 2]


def test_a_mirrored_world_has_mirrored_ties():
    best = gridlab.solve(World.blank(9, 9).paint((9, 9), Cell(terminal=True, reward=1)))
    assert [best.arrows[9 - i, i - 1] for i in range(1, 9)] == [0b0011] * 8


@pytest.mark.parametrize("living_reward", [-0.04, 0])
def test_a_wait_too_long_for_floating_point_gets_a_message_and_no_number(living_reward):
    world = sketch("+# / " + " / ".join([".."] * 400), discount=1, living_reward=living_reward)
    found = gridlab.evaluate(world, np.tile([1, 2], (401, 1)))
    assert found.verdict.status == "imprecise" and "floating point" in found.verdict.text
    assert np.isnan(found.utility((1, 1)))


def test_a_step_to_a_huge_reward_counts_for_nothing_at_discount_zero():
    legend = {"P": Cell(portal=(1, 2), reward=0.001), "+": Cell(terminal=True, reward=1e6)}
    best = gridlab.solve(sketch("P / + / .", legend, discount=0), tolerance=1e-9)
    np.testing.assert_allclose(best.utilities.ravel(), [0.001, 1e6, -0.04], rtol=1e-9)


@pytest.mark.parametrize("tolerance", [0, -1, 2, float("nan"), "tight"])
def test_a_bad_tolerance_is_named(tolerance):
    with pytest.raises(GridlabError, match="tolerance"):
        gridlab.evaluate(four_by_three(), "random", tolerance)


def test_a_tile_that_pays_for_as_long_as_a_ghost_is_dodged_is_worth_a_finite_sum():
    world = World.blank(6, 5, discount=1).paint((3, 3), Cell(reward=1))
    best = gridlab.solve(world.paint((6, 5), Cell(ghost=-1)))
    assert best.verdict.status == "converged" and best.utility((3, 3)) > 100
    oracle.assert_close(gridlab.evaluate(best.world, best).utilities, best.utilities, 2e-6)
