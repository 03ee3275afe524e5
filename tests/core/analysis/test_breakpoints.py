from itertools import pairwise

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import worlds

from gridlab import Cell, GridlabError, World, breakpoints, solve
from gridlab.core.analysis.breakpoints import RANGES


def test_four_by_three_has_exactly_eight_negative_living_rewards():
    assert [str(point) for point in breakpoints(four_by_three(), "living_reward", -100, 0)] == [
        "−1.649707: (3,2) → to ↑",
        "−1.564259: (3,1) → to ↑",
        "−0.731138: (1,1) → to ↑",
        "−0.452624: (4,1) ↑ to ←",
        "−0.084989: (2,1) → to ←",
        "−0.044833: (3,1) ↑ to ←",
        "−0.027357: (3,2) ↑ to ←",
        "−0.022145: (4,1) ← to ↓",
    ]


def test_the_two_actions_tie_at_a_living_reward_that_is_found():
    for point in breakpoints(four_by_three(), "living_reward", -2, 0):
        (change,) = point.changes
        world = four_by_three(living_reward=point.value)
        q = oracle.best_q(world)[oracle.place(world, change.at)]
        before, after = (q[bits.bit_length() - 1] for bits in (change.before, change.after))
        assert before == pytest.approx(after, abs=1e-11)


def test_above_zero_the_robot_never_leaves():
    point = breakpoints(four_by_three(), "living_reward", -0.01, 1)[0]
    assert (point.value, len(point.changes)) == (0, 9)
    assert str(point.changes[0]) == "(1,3) → to +∞"


def test_a_loop_that_begins_to_gain_is_found_though_no_action_gains_on_the_best():
    legend = {"P": Cell(portal=(2, 1), reward=0.7), "B": Cell(terminal=True, reward=5)}
    world = sketch("B.P", legend, discount=1, noise=0)
    assert breakpoints(world, "living_reward", -2, 0)[0].value == pytest.approx(-0.7, abs=1e-9)


def test_the_discount_at_which_a_far_prize_beats_a_near_one():
    world = sketch("+S..B", {"B": Cell(terminal=True, reward=4)}, noise=0, living_reward=0)
    (point,) = breakpoints(world, "discount", 0.3, 1)
    assert point.value == pytest.approx(0.5, abs=1e-8)  # γ = 4 γ³
    assert str(point.changes[0]) == "(2,1) ← to →"


def test_the_noise_at_which_it_pays_to_aim_backwards():
    world = sketch("-S+", slip={"left": 0, "right": 0, "back": 1}, living_reward=-2)
    (point,) = breakpoints(world, "noise")
    assert point.value == pytest.approx(0.5, abs=1e-8)


def test_a_change_is_placed_rightly_when_the_two_policies_then_differ_little():
    legend = {"C": Cell(cliff=True), "T": Cell(terminal=True, reward=0)}
    world = sketch("C.. / T.#", legend, discount=0.99, noise=0, bump_reward=0.25)
    (point,) = breakpoints(world, "living_reward", 0, 0.4)
    assert str(point) == "0.250000: (2,2) ↑ to ←"


def test_a_slight_change_on_a_point_of_the_scan_is_placed_there():
    legend = {"S": Cell(start=True, reward=-3), "T": Cell(terminal=True, reward=1e-3)}
    world = sketch("#T / #S / #O", {**legend, "O": Cell(terminal=True, reward=0)}, discount=0.5)
    (point,) = breakpoints(world.replace(slip=(0, 0, 1, 0)), "noise")
    assert point.value == pytest.approx(0.5, abs=1e-5)


@pytest.mark.parametrize("rule", RANGES)
@settings(max_examples=10)
@given(worlds(discounts=st.sampled_from([0.9, 1.0]), max_side=3))
def test_one_policy_is_best_from_each_breakpoint_to_the_next(rule, world):
    edges = [RANGES[rule][0], *(point.value for point in breakpoints(world, rule)), RANGES[rule][1]]
    for low, high in pairwise(edges):
        assert low < high
        if high - low > 1e-3:
            middle = solve(world.replace(**{rule: (low + high) / 2}), tolerance=1e-9)
            for x in (low + 1e-4, high - 1e-4):
                best = solve(world.replace(**{rule: x}), tolerance=1e-9).utilities
                earned = oracle.policy_utilities(world.replace(**{rule: x}), middle.policy)
                finite = np.isfinite(middle.utilities)
                assert np.array_equal(finite, np.isfinite(best))
                oracle.assert_close(earned[finite], best[finite], 1e-8)


def test_progress_is_reported_and_can_cancel():
    shares = []

    def on_step(share):
        shares.append(share)
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        breakpoints(four_by_three(), "noise", on_step=on_step)
    assert shares == sorted(shares) and shares[0] == 0


@pytest.mark.parametrize(
    ("world", "arguments", "message"),
    [
        (World.blank(1024, 1024), (), "too large.* 1,048,576 states"),
        (four_by_three(), ("wind",), "Unknown rule 'wind'"),
        (four_by_three(), ("discount", 0, 1.5), "discount must be a number from 0 to 1"),
        (four_by_three(), ("noise", 0.5, 0.5), "must run upwards"),
    ],
)
def test_refusals(world, arguments, message):
    with pytest.raises(GridlabError, match=message):
        breakpoints(world, *arguments)
