import numpy as np
import pytest
from hypothesis import assume, given, settings
from strategies import worlds_with_policies

import gridlab
from gridlab.core.experiment.policy_scoring import MOST_STATES, Judge
from gridlab.core.world.legacy_mdp import build_mdp
from gridlab.core.world.legacy_policy import as_arrows


def judged(world, policy):
    """With a finite best utility, so that the kernel gets its turn."""
    judge = Judge(world, build_mdp(world), np.zeros(len(world.starts)), lambda _: None)
    return judge(np.array([as_arrows(world, policy).ravel()] * 2))[0]


@settings(max_examples=300)
@given(worlds_with_policies())
def test_the_short_cut_agrees_with_the_exact_solver(case):
    exact = gridlab.evaluate(*case).start_utility
    assume(not np.isnan(exact))
    assert judged(*case) == pytest.approx([exact] * 2, rel=1e-5, abs=1e-5)


def test_published_values():
    world = gridlab.load("4x3")
    assert judged(world, "best") == pytest.approx(0.705308, abs=1e-6)
    assert list(judged(world, "left")) == [-np.inf] * 2
    assert list(judged(world.replace(living_reward=0.1), "left")) == [np.inf] * 2


@pytest.mark.parametrize("steps", [MOST_STATES - 2, MOST_STATES - 1, 2 * MOST_STATES])
def test_a_policy_may_reach_any_number_of_cells(steps):
    world = gridlab.parse("S" + "." * (steps - 1) + "+").replace(discount=1, noise=0)
    assert judged(world, "right") == pytest.approx(1 - 0.04 * steps)
