"""The steps that a viewer sees are the textbook's."""

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import rich_worlds, worlds, worlds_with_policies

import gridlab
from gridlab import Cell, GridlabError
from gridlab.core.planners.machinery import operators
from gridlab.core.registry import PLANNERS

UPDATES = st.sampled_from(["synchronous", "in-place"])


@settings(max_examples=60)
@given(worlds(), UPDATES, st.integers(0, 4), st.sampled_from([0, -3, 0.5]))
def test_value_iteration_has_the_textbook_numbers_after_k_sweeps(world, update, k, initial):
    got = gridlab.solve(world, "value-iteration", update=update, sweeps=k, initial=initial)
    expected = oracle.swept(world, k, None, update == "in-place", initial)
    oracle.assert_close(got.utilities, expected, 1e-12)


@settings(max_examples=60)
@given(worlds_with_policies(), UPDATES, st.integers(0, 4), st.sampled_from([0, -3]))
def test_evaluation_has_the_textbook_numbers_after_k_sweeps(case, update, k, initial):
    world, policy = case
    expected = oracle.swept(world, k, policy, update == "in-place", initial)
    for method in ("policy-evaluation", "modified-policy-iteration"):
        got = gridlab.solve(world, method, policy=policy, update=update, sweeps=k, initial=initial)
        oracle.assert_close(got.utilities, expected, 1e-12)


@settings(max_examples=30)
@given(worlds(discounts=st.sampled_from([0.5, 0.9, 0.99])), UPDATES, st.integers(1, 30))
def test_a_run_that_is_stopped_bounds_its_error(world, update, k):
    got = gridlab.solve(world, "value-iteration", update=update, sweeps=k)
    if got.verdict.error is not None:
        oracle.assert_close(got.utilities, oracle.best_utilities(world), got.verdict.error)


def test_policy_iteration_evaluates_and_improves_in_separate_steps():
    world = sketch("S..+", discount=0.5, noise=0, living_reward=0)
    run = PLANNERS["policy-iteration"].start(world, {"policy": "left"})

    def step():
        run.advance(1)
        seen = run.snapshot()
        return seen.utilities[0].tolist(), seen.arrows[0].tolist(), seen.changed[0].tolist()

    assert step() == ([0, 0, 0, 1], [8, 8, 8, 0], [False] * 4)
    assert step() == ([0, 0, 0, 1], [8, 8, 2, 0], [False, False, True, False])
    assert run.activity == "improved the policy: 1 arrow changed"
    assert step() == ([0, 0, 0.5, 1], [8, 8, 2, 0], [False] * 4)
    assert step() == ([0, 0, 0.5, 1], [8, 2, 2, 0], [False, True, False, False])
    run.advance(4)
    assert run.verdict.text.startswith("Converged after 4 improvements")


def test_modified_policy_iteration_improves_after_every_k_sweeps():
    run = PLANNERS["modified-policy-iteration"].start(four_by_three(), {"evaluation_sweeps": 2})
    steps = []
    for _ in range(6):
        run.advance(1)
        steps.append(run.activity.partition(":")[0])
    assert (
        steps == ["evaluation sweep 1 of 2", "evaluation sweep 2 of 2", "improved the policy"] * 2
    )


@pytest.mark.parametrize("method", [name for name in PLANNERS if name != "auto"])
def test_every_step_on_a_small_world_is_one_that_can_be_seen(method):
    run, steps = PLANNERS[method].start(four_by_three()), 0
    while run.verdict is None:
        run.advance(1)
        steps += 1
    assert run.sweeps == steps


def test_initial_values_can_differ_from_cell_to_cell():
    world = sketch("S.+", discount=0.5, noise=0, living_reward=0)
    got = gridlab.solve(world, "value-iteration", initial=[[8, 2, 6]], sweeps=1)
    assert got.utilities.tolist() == [[4, 4, 1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"initial": [[0, 0]]}, "for a 2×1 world"),
        ({"initial": [[0], [0, 1]]}, "rows of numbers"),
        ({"initial": np.full((3, 4), np.inf)}, r"initial value of \(1,3\)"),
        ({"sweeps": -1}, "sweeps must be a whole number"),
        ({"update": "inplace"}, "Did you mean 'in-place'"),
        ({"tolerance": 0}, "tolerance must be a number"),
        ({"policy": "up"}, "Unknown setting of value-iteration"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(GridlabError, match=message):
        gridlab.solve(four_by_three(), "value-iteration", **options)


@pytest.mark.parametrize("method", PLANNERS)
@pytest.mark.parametrize(("sign", "utility"), [("#", np.nan), ("+", 1), (".", -np.inf)])
def test_a_world_of_one_cell(method, sign, utility):
    got = gridlab.solve(sketch(sign, discount=1), method)
    oracle.assert_close(got.utilities, np.array([[utility]], float))


@settings(max_examples=40)
@given(rich_worlds(), UPDATES, st.integers(1, 4))
def test_sweeps_follow_every_rule(world, update, k):
    # The oracle knows only the states that can be reached, so in place its order would differ.
    update = update if world.layout.situations.count == 1 else "synchronous"
    for method, policy in (("value-iteration", None), ("policy-evaluation", "random")):
        got = gridlab.solve(world, method, update=update, sweeps=k)
        expected = oracle.swept(world, k, policy, update == "in-place")
        oracle.assert_close(got.utilities, expected, 1e-12)


def test_a_sweep_in_place_sees_new_utilities_through_a_ghosts_move():
    # The ghost is penned in, so this is the corridor: the goal's value reaches its end at once.
    world = sketch("+..S#g", {"g": Cell(ghost=-1)}, discount=0.5, noise=0, living_reward=0)
    got = gridlab.solve(world, "value-iteration", update="in-place", sweeps=1)
    assert got.utilities[0, :4].tolist() == [1, 0.5, 0.25, 0.125]


@pytest.mark.parametrize("method", ["value-iteration", "policy-evaluation"])
@pytest.mark.parametrize("rules", [{}, {"bump_reward": -0.5}, {"slip": (1, 2, 3, 4), "noise": 0.5}])
def test_the_accelerated_sweep_agrees_with_the_general_one(method, rules, monkeypatch):
    world = gridlab.generate("scattered", 60, 40).replace(**rules)
    painted = Cell(coin=3), Cell(wind=(0, 2)), Cell(cliff=True), Cell(barred=["up"]), Cell(noise=1)
    for x, cell in enumerate(painted, 3):
        world = world.paint((x, 2), cell)
    assert operators.plain_cells(world.mdp, np.zeros(world.mdp.n_states, bool))
    accelerated = gridlab.solve(world, method, sweeps=9).by_state.utilities
    monkeypatch.setattr(operators, "plain_cells", lambda mdp, left_out: None)
    general = gridlab.solve(world, method, sweeps=9).by_state.utilities
    oracle.assert_close(accelerated, general, 1e-13)


def test_theta_stops_at_the_first_sweep_that_changes_less():
    corners = gridlab.load("corners").replace(discount=0.9)
    got = gridlab.solve(corners, "policy-evaluation", theta=0.01)
    assert (got.sweeps, got.verdict.status) == (31, "stopped")
    oracle.assert_close(got.utilities, oracle.swept(corners, 31, "random"), 1e-12)


@pytest.mark.parametrize("method", ["value-iteration", "modified-policy-iteration"])
def test_theta_outlasts_the_tolerance_but_not_a_world_that_never_settles(method):
    world = four_by_three(discount=0.9)
    assert gridlab.solve(world, method, theta=1e-13).sweeps > gridlab.solve(world, method).sweeps
    assert (
        gridlab.solve(world.replace(discount=1, living_reward=1), method, theta=0.1).utility((1, 1))
        == np.inf
    )


def test_a_result_serves_as_initial_values():
    world = four_by_three()
    two = gridlab.solve(world, "value-iteration", sweeps=2)
    resumed = gridlab.solve(world, "value-iteration", initial=two, sweeps=3)
    oracle.assert_close(resumed.utilities, oracle.swept(world, 5), 1e-12)


def test_any_distribution_can_be_evaluated():
    world = sketch("-S+", discount=1, noise=0, living_reward=0, actions=["left", "right"])
    got = gridlab.solve(world, "policy-evaluation", policy=[[[0.3, 0.7]] * 3], sweeps=2)
    assert got.start_utility == pytest.approx(0.4)
