import csv
import json
import math
import random
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest

import gridlab
from gridlab.core.analysis.score import policy_score
from gridlab.core.experiment import batch, meter, short_runs
from gridlab.core.experiment.design import design
from gridlab.core.experiment.summary import estimate
from gridlab.core.registry import LEARNERS
from gridlab.core.support.assets import ASSETS

WORLD = gridlab.load("4x3")


def labels(*arguments, **settings):
    return [variant.label for variant in design(WORLD, *arguments, settings=settings).variants]


def test_the_cliff_comes_out_as_in_sutton_and_barto():
    result = gridlab.compare(gridlab.load("cliff"), seeds=50, alpha=0.5, epsilon=0.1)
    late = result.checkpoints > 100
    for name, published in (("q-learning", -50.1), ("sarsa", -28.0)):
        assert result[name].returns[:, late].mean() == pytest.approx(published, abs=2)
    assert result["Q-learning"].final("loss").mean == 0
    assert result["SARSA"].final("loss").mean >= 2
    assert result["Q-learning"].episodes_to_near_optimal < 100
    assert result["SARSA"].episodes_to_near_optimal == math.inf


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "passive-td"])
def test_a_run_is_the_one_that_learn_gives_for_its_seed(method):
    world = WORLD.replace(discount=0.9)
    summary = gridlab.compare(world, method, seeds=2, episodes=200, seed=4)[0]
    alone = gridlab.learn(world, method, episodes=200, seed=5)
    for name in ("returns", "undiscounted_returns", "lengths"):
        expected = getattr(alone, name).reshape(50, 4).mean(axis=1)
        assert getattr(summary, name)[1] == pytest.approx(expected)
    best = gridlab.solve(world)
    policy = best.policy if method == "passive-td" else alone.policy
    assert summary.losses[1, -1] == pytest.approx(gridlab.policy_loss(world, policy), abs=1e-5)
    error = abs(alone.start_utility - best.start_utility)
    assert summary.errors[1, -1] == pytest.approx(error, abs=1e-5)
    final = summary.trials[1].final.result(world)
    assert np.array_equal(final.utilities, alone.utilities, equal_nan=True)
    assert np.array_equal(final.policy, alone.policy)


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("most_waiting", [40, 10**6])
def test_each_checkpoint_measures_the_run_as_it_then_stood(method, most_waiting, monkeypatch):
    for module in (batch, meter):
        monkeypatch.setattr(module, "MOST_WAITING", most_waiting)
    world = WORLD.replace(discount=0.9).paint((3, 1), gridlab.Cell(start=True))
    result = gridlab.compare(world, method, seeds=16, episodes=6)
    for n, episodes in enumerate(result.checkpoints.tolist()):
        alone = gridlab.learn(world, method, episodes, seed=1)  # the second of its batch
        best = gridlab.solve(world)
        expected = {
            "error": abs(alone.start_utility - best.start_utility),
            "rms": np.sqrt(np.nanmean((alone.utilities - best.utilities) ** 2)),
            "loss": gridlab.policy_loss(world, alone),
            "score": policy_score(world, alone),
            "cumulative": alone.undiscounted_returns.sum(),
            "episodes": episodes,
        }
        found = {measure: result[0].values(measure)[1, n] for measure in expected}
        assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("episodes", [1, 2, 9, 57, 5001])
def test_the_final_return_covers_exactly_the_last_tenth(episodes):
    summary = gridlab.compare(WORLD, "q-learning", seeds=1, episodes=episodes)[0]
    returns = gridlab.learn(WORLD, episodes=episodes).returns
    assert summary.final().mean == pytest.approx(returns[-math.ceil(episodes / 10) :].mean())


def test_the_number_of_threads_changes_no_digit():
    results = []
    for threads in (1, 4):
        with ThreadPoolExecutor(threads) as pool:
            results.append(gridlab.compare(WORLD, seeds=4, episodes=3000, executor=pool))
    for one, other in zip(*(result.summaries for result in results), strict=True):
        assert np.array_equal(one.returns, other.returns)
        assert np.array_equal(one.losses, other.losses)


def test_an_interval_is_students_and_infinite_runs_are_counted_apart():
    found = estimate(np.array([1.0, 2, 3, 4, 5, np.inf]))
    assert found == pytest.approx((3, 2.776445 * math.sqrt(2.5 / 5), 5, 1))
    assert str(found) == "∞ in 1 of 6, else 3.000 ± 1.963"


def test_a_chart_has_each_mean_within_its_band_under_the_best():
    result = gridlab.compare(WORLD, "sarsa", seeds=5, episodes=50)
    curve, best = result.chart().curves
    runs = np.array([gridlab.learn(WORLD, "sarsa", 50, seed=seed).returns for seed in range(5)])
    assert curve.y == pytest.approx(runs.mean(axis=0))
    assert curve.band[1] - curve.y == pytest.approx(2.776445 * runs.std(axis=0, ddof=1) / 5**0.5)
    assert best.y == pytest.approx(0.705308, abs=1e-6)


def test_a_shut_in_start_does_not_hide_the_loss_at_the_others():
    world = gridlab.parse("S#S.+").replace(discount=1, noise=0)
    result = gridlab.compare(world, "passive-td", 1, 2, policy=["best", "left"], max_steps=5)
    assert [summary.losses[0, -1] for summary in result.summaries] == [0, np.inf]


@pytest.mark.parametrize("alpha", [[0.1, 0.5], (0.1, 0.5), np.array([0.1, 0.5]), "0.1, 1/2"])
def test_a_list_is_swept(alpha):
    assert labels("sarsa", alpha=alpha, epsilon=0.1) == ["SARSA α=0.1", "SARSA α=0.5"]


def test_a_list_may_begin_with_zero():
    assert len(labels("dyna-q", planning_steps="0,5", initial="0,5,50", alpha="0,0.5")) == 12


def test_a_setting_goes_only_where_it_matters():
    assert labels(["expected-sarsa", "sarsa"], lam=[0, 0.9]) == [
        "Expected SARSA",
        "SARSA λ=0",
        "SARSA λ=0.9",
    ]
    assert labels("sarsa", epsilon=[0.1, 0.2], temperature=1) == [
        "SARSA ε=0.1 epsilon-greedy",
        "SARSA softmax",
        "SARSA ε=0.2 epsilon-greedy",
    ]
    assert labels(["sarsa", ("sarsa", {"alpha": 1})]) == ["SARSA α=decays", "SARSA α=1"]
    assert labels(["sarsa", "sarsa"]) == ["SARSA", "SARSA (2)"]
    assert len(labels(list(LEARNERS), alpha=0.1)) == len(LEARNERS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": []}, "nothing to compare"),
        ({"methods": "sarsaa"}, "Did you mean 'sarsa'"),
        ({"alfa": 0.1}, "Did you mean 'alpha'"),
        ({"alpha": [0.1, 2]}, "from 0 to 1"),
        ({"alpha": []}, "is empty"),
        ({"alpha": "0,1"}, "could be part of a number"),
        ({"max_steps": "1,000"}, "could be part of a number"),
        ({"max_steps": range(1, 10**9)}, "more than 1,000 combinations"),
        ({"seeds": 0}, "seeds must be a whole number"),
        ({"seed": [1, 2]}, "seed must be a whole number"),
        ({"executor": 4}, "must be a concurrent.futures.Executor"),
    ],
)
def test_bad_input_gets_a_message(arguments, message):
    with pytest.raises(gridlab.GridlabError, match=message):
        gridlab.compare(WORLD, **arguments)


def test_cancelling_keeps_the_finished_runs_and_no_thread():
    def cancel(so_far):
        if len(so_far.trials) >= 4:
            raise CancelledError

    threads = threading.active_count()
    result = gridlab.compare(WORLD, seeds=10_000, on_progress=cancel)
    assert 4 <= len(result.trials) < 20_000 and not result.complete
    assert f"{len(result.trials):,} of 20,000 runs finished" in repr(result)
    assert threading.active_count() == threads


def test_cancelling_stops_a_run_that_would_take_hours():
    def cancel(_):
        raise CancelledError

    result = gridlab.compare(gridlab.parse("S#+"), seeds=2, episodes=10**9, on_progress=cancel)
    assert result.table()[1] == ["Q-learning", "0", "–", "–", "–", "–"]
    assert result.chart("loss").empty


def test_a_users_agent_is_compared_and_swept_like_any_method():
    agent = gridlab.load_agent(ASSETS / "agents" / "example.py")
    result = gridlab.compare(WORLD, [(agent, {"alpha": [0.1, 0.3]})], seeds=2, episodes=50)
    alone = gridlab.learn(WORLD, agent, episodes=50, seed=1, alpha=0.3)
    assert result["MyAgent alpha=0.3"].returns[1] == pytest.approx(alone.returns)


def test_an_agent_that_seeds_the_global_generator_is_repeatable_on_threads():
    class Wanderer:
        def __init__(self, seed):
            random.seed(seed)

        def act(self, s):
            return random.randrange(4)

        def learn(self, s, a, r, s_next, ended):
            time.sleep(0)

    with ThreadPoolExecutor(4) as pool:
        result = gridlab.compare(WORLD, Wanderer, seeds=4, episodes=10, executor=pool)
    alone = [gridlab.learn(WORLD, Wanderer, 10, seed=seed).lengths for seed in range(4)]
    assert np.array_equal(result[0].lengths, alone)


def test_a_fault_in_an_agent_names_the_run():
    class Broken:
        def act(self, s):
            return 1 // 0

        def learn(self, s, a, r, s_next, ended):
            pass

    with pytest.raises(gridlab.AgentError, match=r"(?s)Broken, seed 0: Traceback.*ZeroDivision"):
        gridlab.compare(WORLD, Broken, seeds=1)


def test_exports_hold_the_numbers_and_the_command(tmp_path):
    result = gridlab.compare(WORLD, "sarsa", seeds=3, episodes=20, alpha=[0.1, None])
    for name in ("a.csv", "a.json"):
        gridlab.export_comparison(result, tmp_path / name, "4x3")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    document = json.loads((tmp_path / "a.json").read_text())
    assert [float(row["final_return"]) for row in rows] == [result[n].final().mean for n in (0, 1)]
    assert document["variants"][1]["returns"] == result[1].returns.tolist()
    assert json.loads(rows[0]["recipe"]) == document["recipe"]
    assert document["recipe"]["command"] == (
        "gridlab compare 4x3 sarsa:alpha=0.1 sarsa:alpha=decays --seeds 3 --episodes 20"
    )


@pytest.mark.parametrize(
    ("method", "settings"),
    [("q-learning", {}), ("q-learning", {"epsilon": 0.1, "max_steps": 150}), ("passive-td", {})],
)
def test_short_runs_in_one_call_give_the_same_bits(method, settings, monkeypatch):
    world, counts = WORLD.paint((3, 1), gridlab.Cell(start=True)), []
    run_short = short_runs.run_short

    def counting(*arguments):
        counts.append((found := run_short(*arguments))[0])
        return found

    monkeypatch.setattr(short_runs, "run_short", counting)
    apart = gridlab.compare(world, method, 80, 120, **settings)[0]
    monkeypatch.setattr(short_runs, "FEWEST_SEEDS", 2)
    together = gridlab.compare(world, method, 80, 120, **settings)[0]
    # A run that is cut is left, with those after it, to be made one by one.
    assert (sum(counts) == 76) if not settings else (0 < sum(counts) < 76 and apart.cuts)
    for one, other in zip(apart.trials, together.trials, strict=True):
        assert (one.seed, one.steps, one.cuts) == (other.seed, other.steps, other.cuts)
        assert np.array_equal(one.values, other.values)
        assert all(map(np.array_equal, one.final, other.final))
