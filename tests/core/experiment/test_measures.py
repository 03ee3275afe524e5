"""What is measured: the score, steps, a change of world, tables, and a setting on the x axis."""

import json
import math
import pickle

import numpy as np
import pytest

import gridlab
from gridlab.core.experiment.packing import pack_comparison, unpack_comparison

WORLD = gridlab.load("4x3")


def lane(row):
    return gridlab.parse(row).replace(noise=0, discount=1, living_reward=-1, reward_timing="entry")


def test_wandering_is_not_near_optimal_where_all_policies_earn_about_the_same():
    field = gridlab.parse("\n".join(["." * 39 + "+", *["." * 40] * 38, "S" + "." * 39]))
    summary = gridlab.compare(field.replace(discount=0.95), "q-learning", 2, 1, epsilon=0.1)[0]
    assert summary.losses.max() < 0.04 and summary.scores.max() < 0.01
    assert summary.episodes_to_near_optimal == math.inf


def test_a_remote_chance_of_circling_costs_the_score_little_though_the_loss_is_infinite():
    rows = {("go", "end"): 1 - 4e-10, ("go", "trap"): 4e-10}
    text = "".join(f"start,{a},{onward},{p!r},-1\n" for (a, onward), p in rows.items())
    table = gridlab.parse(
        f"s,a,s_next,p,r\n{text}start,safe,end,1,-1.1\nstart,wait,start,1,-1\ntrap,go,trap,1,-1"
    ).replace(discount=1)
    summary = gridlab.compare(table, "passive-td", 1, 1, policy="go")[0]
    assert summary.losses[0, -1] == math.inf and summary.scores[0, -1] > 0.99


def test_cut_episodes_have_a_column_only_where_there_are_some():
    cut = gridlab.compare(lane("S...+"), "passive-td", 3, 10, max_steps=[2, 9])
    assert [row[cut.table()[0].index("Episodes cut")] for row in cut.table()[1:]] == [
        "30 of 30",
        "0 of 30",
    ]
    assert "cut" not in repr(gridlab.compare(lane("S...+"), "passive-td", 3, 10))


def test_against_steps_the_reward_of_an_unfinished_episode_counts():
    result = gridlab.compare(lane("S..+"), "passive-td", 1, steps=7)
    assert result.checkpoints.tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert result[0].cumulative_rewards[0].tolist() == [-1, -2, -1, -2, -3, -2, -3]
    assert result[0].episodes[0].tolist() == [0, 0, 1, 1, 1, 2, 2]
    assert result[0].overall("length").mean == 3 and result.chart("cumulative").x_label == "step"


def test_after_a_change_runs_are_measured_against_the_new_world():
    asked = {"seeds": 1, "policy": "right", "alpha": 1, "change": (6, lane("S.+."))}
    by_step = gridlab.compare(lane("S..+"), "passive-td", steps=10, **asked)
    assert by_step[0].episodes[0].tolist() == [0, 0, 1, 1, 1, 2, 2, 3, 3, 4]
    # U is (−2, 0, 1) for the true (−1, 0, 1), and a step later (−1, 0) for the true (0, 1).
    assert by_step[0].rms_errors[0, 5:7] == pytest.approx([(1 / 3) ** 0.5, 1])
    chart = by_step.chart()
    assert chart.marks == (6,) and [curve.y[0] for curve in chart.curves[1:]] == [-1, 0]
    by_episode = gridlab.compare(lane("S..+"), "passive-td", episodes=4, **asked)
    assert by_episode[0].lengths[0].tolist() == [3, 3, 2, 2]


def test_a_change_may_wall_the_robot_in_or_come_too_late():
    walled = gridlab.compare(
        lane("S..+\n...."), "sarsa", 20, 3, change=(1, lane("S#.+\n#...")), max_steps=9
    )
    assert (walled[0].episodes[:, -1] == 3).all() and np.isfinite(walled[0].lengths).all()
    late = gridlab.compare(WORLD, "sarsa", 2, 5, change=(10**6, gridlab.load("bridge")))
    assert np.array_equal(late[0].scores, gridlab.compare(WORLD, "sarsa", 2, 5)[0].scores)


def test_a_setting_on_the_x_axis_has_a_curve_for_each_method():
    result = gridlab.compare(WORLD, seeds=3, episodes=20, alpha=[0.5, 0.1], epsilon=0.1)
    q_learning, early, sarsa, _ = result.chart("length", "alpha", early=5).curves
    runs = [gridlab.learn(WORLD, episodes=20, seed=s, alpha=0.5, epsilon=0.1) for s in range(3)]
    assert (q_learning.name, sarsa.name, sarsa.x.tolist()) == ("Q-learning", "SARSA", [0.1, 0.5])
    assert q_learning.y[1] == pytest.approx(np.mean([run.lengths for run in runs]))
    assert early.y[1] == pytest.approx(np.mean([run.lengths[:5] for run in runs]))
    with pytest.raises(gridlab.GridlabError, match="Choose from: alpha"):
        result.chart(against="epsilon")


@pytest.mark.parametrize("name", ["racing-car", "coins"])
def test_tables_and_worlds_with_items_are_learned(name):
    result = gridlab.compare(
        gridlab.load(name).replace(discount=0.9), "active-adp", 2, steps=20_000
    )
    assert result[0].final("score").mean > 0.9


def test_a_table_of_initial_values_is_one_value_and_a_list_is_swept():
    best = gridlab.solve(WORLD)
    for initial, variants in (
        (best.utilities, 1),
        (best, 1),
        ([best.utilities, 0], 2),
        ([0, 1, 2], 3),
    ):
        result = gridlab.compare(WORLD, "passive-td", 1, 1, initial=initial)
        assert len(result.summaries) == variants
        assert (result[0].trials[0].first_rms < 1e-5) == (variants < 3)


def test_a_method_that_diverges_costs_only_its_own_row():
    walk = gridlab.load("corners")
    result = gridlab.compare(walk, "passive-td", 2, 3000, policy="random", alpha=[0.01, 1], lam=1)
    assert len(result[0].trials) == 2 and "grown without bound" in result.table()[2][1]


@pytest.mark.parametrize(
    "asked",
    [
        {"world": WORLD, "methods": ["sarsa", "reinforce"], "episodes": 9, "alpha": [0.1, 0.2]},
        {"world": WORLD, "steps": 60, "change": (20, gridlab.load("bridge"))},
        {"world": [WORLD, gridlab.load("coins")], "episodes": 3},
        {"world": gridlab.load("gambler"), "methods": "passive-td", "episodes": 3},
    ],
)
def test_a_comparison_comes_back_from_plain_data_and_arrays(asked):
    result = gridlab.compare(seeds=3, **asked)
    document, arrays = pack_comparison(result)
    assert not any(array.dtype.hasobject for array in arrays.values())
    for again in (
        unpack_comparison(json.loads(json.dumps(document)), arrays),
        pickle.loads(pickle.dumps(result)),
    ):
        assert again.text("rms") == result.text("rms")
        for one, other in zip(result.summaries, again.summaries, strict=True):
            assert np.array_equal(one.returns, other.returns, equal_nan=True)
            assert np.array_equal(one.typical.final.choices, other.typical.final.choices, True)
    for name in arrays:
        with pytest.raises(gridlab.GridlabError):
            unpack_comparison(document, {k: v for k, v in arrays.items() if k != name})
