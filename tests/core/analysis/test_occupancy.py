"""Expected visits, held to utilities: each outcome's reward times how often it happens."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import rich_worlds, tables

import gridlab
from gridlab import Cell, World
from gridlab.core.analysis.occupancy import flows, route
from gridlab.core.exact.policies import as_policy
from gridlab.core.support.work import complete

DISCOUNTS = st.sampled_from([0.5, 0.99])
GOAL = Cell(terminal=True, reward=10)


def earnings(problem, policy):
    mdp = problem.mdp
    found = complete(flows(mdp, as_policy(problem, policy), problem.discount))
    return found.times @ mdp.mean_reward[found.k]


@settings(max_examples=60)
@given(
    st.one_of(rich_worlds(DISCOUNTS), tables(DISCOUNTS).map(lambda case: case[0])),
    st.sampled_from(["best", "random"]),
)
def test_the_rewards_of_the_flows_sum_to_the_start_utility(problem, policy):
    expected = gridlab.evaluate(problem, policy).start_utility
    assert earnings(problem, policy) == pytest.approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("policy", ["best", "random", "left"])
@pytest.mark.parametrize(("noise", "discount"), [(0.2, 0.95), (0, 0.9999)])
def test_so_they_do_to_three_digits_among_ghosts(policy, noise, discount):
    world = World.blank(9, 7, noise=noise, discount=discount).paint((9, 7), GOAL)
    world = world.paint((5, 4), Cell(ghost=-1)).paint((1, 1), Cell(start=True))
    expected = gridlab.evaluate(world, policy).start_utility
    assert earnings(world, policy) == pytest.approx(expected, rel=1e-3)


def test_a_sure_route_takes_each_step_once():
    world = World.blank(4, 1, noise=0).paint((4, 1), GOAL).paint((1, 1), Cell(start=True))
    found = complete(route(world, "best"))
    assert (found.origin.tolist(), found.destination.tolist()) == ([0, 1, 2], [1, 2, 3])
    np.testing.assert_allclose(found.traversals, 1, 0.03)
