"""Published figures, and faults that users of other tools have reported."""

import tracemalloc

import numpy as np
import pytest
from learner_checks import PASSIVE, every_learner, every_tabular_learner
from pytest import approx
from sketch import four_by_three, sketch

import gridlab
from gridlab import World
from gridlab.core.api import train
from gridlab.core.registry import LEARNERS


@pytest.mark.parametrize(
    ("method", "mean", "sd"), [("q-learning", -50.1, 3.4), ("sarsa", -28, 3.9)]
)
def test_the_returns_on_the_cliff(method, mean, sd):
    cliff = gridlab.load("cliff")
    runs = [gridlab.learn(cliff, method, 500, seed=s, alpha=0.5, epsilon=0.1) for s in range(50)]
    # Both figures are means of 50 seeds: allow three standard errors of their difference.
    assert np.mean([run.returns[100:] for run in runs]) == approx(mean, abs=3 * sd / 5)


@pytest.mark.parametrize(("planning", "about"), [(0, 25), (5, 6), (50, 3)])
def test_planning_settles_the_dyna_maze_sooner(planning, about):
    maze, chosen = gridlab.load("dyna-maze"), {"alpha": 0.1, "epsilon": 0.1}
    runs = [
        gridlab.learn(maze, "dyna-q", 50, seed=s, planning_steps=planning, **chosen)
        for s in range(30)
    ]
    lengths = np.mean([run.lengths for run in runs], axis=0)
    assert 1 + np.argmax(lengths < 2 * 14) == approx(about, rel=0.2, abs=1)


@every_learner
def test_a_cut_is_not_an_ending(method):
    lone = World.blank(1, 1, living_reward=1, discount=0.9)
    offers_alpha = "alpha" in [setting.name for setting in LEARNERS[method].settings]
    learned = gridlab.learn(
        lone, method, 3000, max_steps=5, **{"alpha": 0.1} if offers_alpha else {}
    )
    assert learned.start_utility == approx(10, abs=0.01)
    assert learned.returns == approx(np.full(3000, 4.0951))


@every_tabular_learner
def test_terminals_tend_to_their_rewards_and_never_pass_them(method):
    run = LEARNERS[method].start(four_by_three(), {})
    for episodes in (1, 1, 3, 10, 100, 5000):
        terminals = train(run, episodes).utilities[:2, 3]
        assert (np.abs(terminals) <= 1).all()
    assert terminals == approx([1, -1])


@every_learner
def test_a_terminal_out_of_reach_is_reported(method):
    learned = gridlab.learn(sketch("S#+", discount=1), method, 3)
    assert learned.lengths.tolist() == [1000] * 3
    assert "No terminal can be reached" in learned.notice
    assert np.isfinite(learned.start_utility)


@pytest.mark.parametrize(("living", "cause"), [(0.1, "gain for ever"), (0, "round in circles")])
def test_what_discount_1_does_to_an_active_learner_is_reported(living, cause):
    chosen = {"episodes": 300, "epsilon": 0.1}
    assert cause in gridlab.learn(four_by_three(living_reward=living), **chosen).notice
    assert gridlab.learn(four_by_three(), **chosen).notice == ""


@pytest.mark.parametrize(("name", "best"), [("frozen-lake", 0.823529), ("dyna-maze", 1)])
def test_active_adp_sees_through_loops_that_pay_nothing(name, best):
    world = gridlab.load(name).replace(discount=1)
    learned = gridlab.learn(world, "active-adp", 3000)
    assert learned.start_utility == approx(best, abs=0.03)
    assert gridlab.evaluate(world, learned.policy).start_utility == approx(best, abs=1e-5)


@every_learner
def test_memory_grows_with_the_cells(method):
    chosen = {"policy": "random"} if method in PASSIVE else {}
    gridlab.learn(four_by_three(), method, 1, **chosen)
    tracemalloc.start()
    gridlab.learn(World.blank(200, 200), method, steps=1000, **chosen)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 600 * 200 * 200
