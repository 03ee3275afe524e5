"""With no settings, learners find the best ending; with any, they do just what the book says.

The benchmark's `defaults` section has many more worlds and seeds.
"""

import numpy as np
import pytest
from learner_checks import ACTIVE
from pytest import approx
from sketch import four_by_three, sketch

import gridlab
from gridlab import Cell
from gridlab.core.formats.episodes.given import as_rows
from gridlab.core.formats.worlds.builtin import gambler
from gridlab.core.registry import LEARNERS

GOAL = {"G": Cell(terminal=True, reward=10)}
HOLE = {"o": Cell(terminal=True, reward=0)}


def decoy():
    return sketch(".........G / " + ".......... / " * 5 + "S.+.......", GOAL, discount=0.99)


def long_lake():
    """Random steps reach the goal about once in a billion episodes."""
    rows = ["S..." + "...." * 6, "...." * 7, "...." * 7, ".o.o" * 6 + ".o.+"]
    rules = {"noise": 2 / 3, "living_reward": 0, "discount": 0.99, "reward_timing": "entry"}
    return sketch(" / ".join(rows), HOLE, **rules)


def gamble():
    """The far prize is not worth the pits, but a lucky first try says that it is."""
    cells = GOAL | {"x": Cell(terminal=True, reward=-10), "~": Cell(noise=2 / 3)}
    return sketch("+.....x# / ..S...~G / ......x#", cells, discount=1, living_reward=0, noise=0.2)


WORLDS = {
    "gamble beside free ground": gamble,
    "decoy": decoy,
    "lake at discount 1": lambda: gridlab.load("frozen-lake").replace(discount=1),
    "nearly free lake": lambda: gridlab.load("frozen-lake").replace(
        discount=1, living_reward=-1e-5
    ),
    "long lake": long_lake,
    "maze": lambda: gridlab.generate("maze", 15, 11, 1),
    "racing car": lambda: gridlab.load("racing-car"),
    **{name: lambda name=name: gridlab.load(name) for name in ("near-and-far", "cliff", "coins")},
}
STEPS = {"q-learning": 4_000_000, "dyna-q": 300_000, "active-adp": 100_000}
CLOSEST = ("q-learning", "dyna-q", "active-adp")
TABULAR = (*CLOSEST, "sarsa", "expected-sarsa", "active-td", "monte-carlo")


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("method", TABULAR)
def test_the_defaults_find_a_good_policy(method, name):
    world = WORLDS[name]()
    learned = gridlab.learn(world, method, steps=STEPS.get(method, 2_000_000))
    best = approx(gridlab.solve(world).start_utility, rel=0.05 if method in CLOSEST else 0.16)
    assert gridlab.evaluate(world, learned).start_utility == best


@pytest.mark.parametrize("method", ["q-learning", "dyna-q", "sarsa", "expected-sarsa"])
def test_many_noisy_actions_do_not_make_dawdling_look_best(method):
    table = gambler(goal=64)
    learned = gridlab.learn(table, method, steps=2_000_000 if method == "dyna-q" else 4_000_000)
    best = approx(gridlab.solve(table).start_utility, rel=0.05)
    assert gridlab.evaluate(table, learned).start_utility == best


@pytest.mark.parametrize("method", ["q-learning", "dyna-q"])
def test_a_gambler_whom_the_odds_favour_learns_to_be_patient(method):
    """Always staking 1 is best, and wins from a capital s with chance (1 − ρˢ) / (1 − ρ¹⁰⁰)."""
    table, rho = gambler(heads=0.55), 0.45 / 0.55
    best = np.mean((1 - rho ** np.arange(1, 100)) / (1 - rho**100))
    learned = gridlab.learn(table, method)
    assert gridlab.evaluate(table, learned).start_utility == approx(best, rel=0.05)


@pytest.mark.parametrize("method", [name for name in ACTIVE if name in TABULAR])
def test_the_first_hundred_episodes_show_progress(method):
    runs = [gridlab.learn(four_by_three(), method, 100, seed=seed) for seed in range(10)]
    returns = np.mean([run.returns for run in runs], axis=0)
    # A robot that acts at random earns −1.59.
    assert returns[:3].mean() < 0 < returns[50:].mean()


def test_no_optimism_shows_on_the_board():
    learned = gridlab.learn(gridlab.load("dyna-maze"), steps=10)
    assert np.nanmax(learned.utilities) == 0


@pytest.mark.parametrize(
    "chosen", [{"epsilon": 0.1}, {"exploration": "epsilon-greedy"}, {"initial": 0}, {"given": True}]
)
def test_whoever_chooses_gets_the_books_arithmetic(chosen):
    world = gridlab.load("frozen-lake").replace(discount=1)
    run = LEARNERS["q-learning"].start(world, {} if "given" in chosen else chosen)
    q, tries = np.zeros((2, 16, 4))
    given = as_rows("(3,1) right 1 (4,1)", world) * ("given" in chosen)
    for n in range(5000):
        move = run.feed(given[n]) if n < len(given) else run.step()
        at = world.index(move.origin), move.action
        tries[at] += 1
        q[at] += 60 / (59 + tries[at]) * (move.reward + q[world.index(move.arrived)].max() - q[at])
        assert not run.touring
    assert q.max() > 0 and run.note == ""
    np.testing.assert_array_equal(np.nan_to_num(run.result().q), q.reshape(4, 4, 4))


def test_the_defaults_say_what_they_do():
    lake = gridlab.load("frozen-lake")
    note = LEARNERS["sarsa"].start(lake).note
    assert "tour" in note and "discounted" not in note
    assert "discounted by 0.999" in LEARNERS["sarsa"].start(lake.replace(discount=1)).note


def test_a_run_that_has_seen_no_reward_says_so():
    assert "No reward above 0" in gridlab.learn(long_lake(), episodes=200, epsilon=0.1).notice
    assert gridlab.learn(long_lake(), steps=200_000).notice == ""


def test_with_no_length_a_run_goes_on_until_it_has_learned():
    easy, hard = gridlab.learn(gridlab.load("dyna-maze")), gridlab.learn(long_lake())
    assert easy.episodes == 1000 < hard.episodes
    for learned in (easy, hard):
        assert learned.conclusion.startswith(f"Learned after {learned.episodes:,} episodes")
        best = gridlab.solve(learned.world).start_utility
        assert gridlab.evaluate(learned.world, learned).start_utility == approx(best, rel=0.02)


def test_a_run_that_cannot_learn_stops_at_its_budget():
    learned = gridlab.learn(decoy(), epsilon=0)
    assert learned.conclusion.startswith("Not learned within the budget of 1,000,000 episodes")
    assert learned.episodes == 1_000_000 and learned.score < 0.2
    assert gridlab.learn(decoy(), episodes=5).conclusion == ""


@pytest.mark.parametrize("method", ["direct-utility", "passive-td", "passive-adp"])
def test_a_passive_run_goes_on_until_its_estimates_are_right(method):
    learned = gridlab.learn(four_by_three(), method)
    assert learned.conclusion.startswith("Learned")
    assert learned.start_utility == approx(0.705308, abs=0.03)
    endless = gridlab.learn(four_by_three(), method, policy="left")
    assert endless.episodes == 1000 and "infinite" in endless.conclusion
