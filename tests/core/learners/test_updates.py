"""Each learner's update on a short trace, worked out from its equation."""

import math

import numpy as np
import pytest
from pytest import approx
from sketch import four_by_three, sketch

import gridlab
from gridlab.core.formats.episodes.given import as_rows
from gridlab.core.learners.machinery.models.model import Transition
from gridlab.core.registry import LEARNERS

UP, RIGHT, DOWN, LEFT = range(4)
# None of these rewards is the world's, and the leap from A to the goal is a move that it lacks.
WORLD = sketch("S.+", discount=0.5)
A, B, GOAL = (1, 1), (2, 1), (3, 1)
TRACE = """A = (1,1)  B = (2,1)  G = (3,1)
A right 2 B
B left -2 A
A right 4 G
G exit 8 end
"""
TRIALS = "11 12 13 12 13 23 33 43\n11 12 13 23 33 32 33 43\n11 21 31 32 42"


def fed(method, text=TRACE, world=WORLD, **settings):
    run = LEARNERS[method].start(world, settings)
    for row in as_rows(text, world):
        run.feed(row)
    return run


def utilities(method, text=TRACE, **settings):
    return fed(method, text, **settings).result().utilities[0].tolist()


def three_values(method, text=TRACE, **settings):
    """Q(A, right), Q(B, left) and the value of the exit."""
    learned = fed(method, text, **settings).result()
    return [learned.q[0, 0, RIGHT], learned.q[0, 1, LEFT], learned.utility(GOAL)]


def test_q_learning():
    # Q(A,→) = 2 + ½(2 + ½·2 − 2) = 2.5;  Q(B,←) = 2 + ½(−2 + ½·2.5 − 2) = 0.625
    # Q(A,→) = 2.5 + ½(4 + ½·2 − 2.5) = 3.75;  exit = 2 + ½(8 − 2) = 5
    assert three_values("q-learning", alpha=0.5, initial=2) == [3.75, 0.625, 5]


def test_alpha_decays_with_the_updates_of_each_estimate():
    # α = 1: Q(A,→) = 2, Q(B,←) = −2 + ½·2, exit = 8.  α = 60/61: Q(A,→) = 2 + α(4 − 2)
    assert three_values("q-learning") == approx([2 + 2 * 60 / 61, -1, 8])


def test_sarsa_uses_the_action_that_is_taken_next():
    # Q(A,→) = 1, Q(B,←) = ½(−2 + ½·1) = −0.75, Q(A,→) = 1 + ½(4 − 1) = 2.5, exit = 4. Then, where
    # Q-learning would look at 0: Q(A,→) = 2.5 + ½(2 + ½·(−0.75) − 2.5) = 2.0625, and
    # Q(B,←) = −0.75 + ½(−2 + ½·Q(A,↑) + 0.75) = −1.375
    assert three_values("sarsa", TRACE + "A right 2 B\nB left -2 A up", alpha=0.5) == [
        2.0625,
        -1.375,
        4,
    ]


# With α = ½ and γλ = ¼, where A stands for U(A) or Q(A,→):
#   δ = 2:                    A = 1
#   δ = −2 + ½·1 = −1.5:      B = −0.75, A = 1 − ⅛·1.5 = 0.8125
#   δ = 4 − 0.8125 = 3.1875:  B += ⅛δ, A += ½eδ, with e = 1 + 1/16, or 1 if traces are replaced
#   δ = 8:                    G = 4, B += δ/32, A += ⅛eδ
@pytest.mark.parametrize(("traces", "e"), [("accumulating", 17 / 16), ("replacing", 1)])
def test_traces_pass_each_surprise_back(traces, e):
    expected = [0.8125 + e * (3.1875 / 2 + 1), -0.75 + 3.1875 / 8 + 0.25, 4]
    settings = {"alpha": 0.5, "lam": 0.5, "traces": traces}
    assert three_values("sarsa", **settings) == expected
    assert utilities("passive-td", **settings) == expected
    assert utilities("active-td", **settings) == expected


def test_traces_do_not_reach_into_the_episode_before():
    first = utilities("passive-td", alpha=0.5, lam=1)
    assert utilities("passive-td", TRACE + "G exit 0 end", alpha=0.5, lam=1) == [*first[:2], 2]


@pytest.mark.parametrize("method", ["passive-td", "active-td"])
def test_td(method):
    # U(A) = ½·2 = 1;  U(B) = ½(−2 + ½·1) = −0.75;  U(A) = 1 + ½(4 − 1) = 2.5;  U(G) = ½·8
    assert utilities(method, alpha=0.5) == [2.5, -0.75, 4]


def test_active_td_heads_for_the_best_neighbour_by_its_model():
    # U(B) = −0.75 and U(G) = 4, so going up from B, which led to G and paid −1, is worth 1.
    policy = fed("active-td", TRACE + "B up -1 G", alpha=0.5).result().policy
    assert policy.tolist() == [[RIGHT, UP, -1]]


@pytest.mark.parametrize(
    ("settings", "share"),
    [
        ({"epsilon": 0.2}, 0.8 + 0.2 / 4),
        ({"exploration": "softmax", "temperature": 2}, math.exp(0.5) / (math.exp(0.5) + 3)),
        ({"exploration": "optimistic", "n_e": 1}, 0),
        ({"exploration": "optimistic", "n_e": 2}, 1 / 4),
    ],
)
def test_expected_sarsa_weighs_the_next_actions_by_their_chances(settings, share):
    # Q(A,·) = (0, 1, 0, 0) when B is left, and `share` is the chance of going right from A.
    expected = [2.5, (-2 + share / 2) / 2, 4]
    assert three_values("expected-sarsa", alpha=0.5, **settings) == approx(expected)


# The returns, from the last step back: 8, 4 + ½·8 = 8, −2 + ½·8 = 2, 2 + ½·2 = 3.
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"visits": "first"}, [3, 2, 8]),
        ({"visits": "every"}, [5.5, 2, 8]),
        ({"visits": "every", "alpha": 0.5}, [4.75, 1, 4]),
    ],
)
def test_returns_are_averaged(settings, expected):
    assert three_values("monte-carlo", **settings) == expected
    assert utilities("direct-utility", **settings) == expected


def test_a_cut_episode_is_completed_with_the_estimate():
    # The second return from B is 1 + ½·3, and its mean with the first, 2, is 2.25.
    assert three_values("monte-carlo", TRACE + "B left 1 A")[1] == 2.25
    assert utilities("direct-utility", TRACE + "B left 1 A", visits="first")[1] == 2.25


def test_direct_utility_on_the_books_trials():
    cells, first = [(1, 1), (1, 2), (1, 3)], TRIALS.splitlines()[0]

    def means(text, **settings):
        learned = gridlab.learn(four_by_three(), "direct-utility", given=text, **settings)
        return [learned.utility(at) for at in cells]

    assert means(first, visits="first") == approx([0.72, 0.76, 0.80])
    assert means(first) == approx([0.72, (0.76 + 0.84) / 2, (0.80 + 0.88) / 2])
    assert means(TRIALS) == approx([0.093333, 0.786667, 0.826667], abs=1e-6)


def test_dyna_q_replays_what_it_has_seen():
    assert three_values("dyna-q", alpha=0.5, initial=2, planning_steps=0) == [3.75, 0.625, 5]
    # One real update and two replays, each half of the way to 2.
    one_step = "(1,1) right 2 (2,1)"
    assert three_values("dyna-q", one_step, alpha=0.5, planning_steps=2)[0] == 1.75


def test_dyna_q_replays_outcomes_as_often_as_they_happened():
    text = "(1,1) right 1 (2,1)\n" * 3 + "(1,1) right 5 (3,1)"
    assert three_values("dyna-q", text, planning_steps=10_000)[0] == approx(2, abs=0.15)


def test_adp_solves_its_model():
    # U(A) = ½(2 + ½ U(B)) + ½(4 + ½·8) and U(B) = −2 + ½ U(A), so U(A) = 36/7 and U(B) = 4/7.
    assert utilities("passive-adp") == approx([36 / 7, 4 / 7, 8], abs=1e-11)
    assert three_values("active-adp") == approx([36 / 7, 4 / 7, 8], abs=1e-11)
    # Once B is seen to lead up to the goal, worth 0 + ½·8, active ADP takes that way alone.
    assert utilities("active-adp", TRACE + "B up 0 G") == approx([6, 4, 8])


@pytest.mark.parametrize("method", ["passive-adp", "active-adp", "active-td", "dyna-q"])
def test_the_estimated_table_holds_what_was_counted(method):
    run = fed(method, TRACE + "A right 3 B")
    assert run.transitions() == (
        Transition(A, RIGHT, B, 2, 2 / 3, 2.5),
        Transition(A, RIGHT, GOAL, 1, 1 / 3, 4),
        Transition(B, LEFT, A, 1, 1, -2),
        Transition(GOAL, None, None, 1, 1, 8),
    )
    assert run.transitions(B) == run.transitions()[2:3]


def test_passive_adp_on_the_books_trials():
    run = fed("passive-adp", TRIALS, four_by_three())
    from_13 = [(t.a, t.s_next, t.probability) for t in run.transitions((1, 3))]
    assert from_13 == [(RIGHT, (2, 3), 2 / 3), (RIGHT, (1, 2), 1 / 3)]
    # U(3,3) = −0.04 + ⅔ + ⅓ U(3,2) and U(3,2) = −0.04 + ½ U(3,3) − ½.
    assert run.result().utility((3, 3)) == approx(0.536)
    at_once = gridlab.learn(four_by_three(), "passive-adp", given=TRIALS)
    np.testing.assert_array_equal(at_once.utilities, run.result().utilities)


def test_adp_names_a_given_loop_with_no_way_out_and_solves_the_rest():
    learned = gridlab.learn(four_by_three(), "passive-adp", given="11 12 11\n33 33 43")
    assert "no way out from (1,2)" in learned.notice
    assert [learned.utility(at) for at in ((1, 1), (3, 3))] == approx([0, 0.92])


def test_adp_says_when_a_given_loop_gains_for_ever():
    learned = gridlab.learn(four_by_three(), "active-adp", given="(1,1) left 1 (1,1)")
    assert "gains for ever" in learned.notice


def test_a_free_given_loop_does_not_keep_up_a_value_that_has_gone():
    text = "11 left 0 11\n11 right 0 43\n43 exit 1 end\n43 exit -0.5 end"
    assert fed("active-adp", text, four_by_three()).result().utility((1, 1)) == 0.25


def test_active_learners_need_actions_in_given_episodes():
    with pytest.raises(gridlab.GridlabError, match="a list of cells names none"):
        gridlab.learn(four_by_three(), "sarsa", given=TRIALS)


TWO_STEPS = "(1,1) right 2 (2,1)\n(2,1) left -2 (1,1) right"
HALFWAY = "← 0 + 0.5 × (−1.5 − 0) = −0.75"


@pytest.mark.parametrize(
    ("method", "settings", "onward", "estimate", "more"),
    [
        ("q-learning", {}, "max Q(s′,·)", "Q((2,1), left)", ()),
        ("expected-sarsa", {"epsilon": 0}, "Σ π(a′|s′) Q(s′,a′)", "Q((2,1), left)", ()),
        (
            "sarsa",
            {"lam": 1},
            "Q(s′, right)",
            "Q((2,1), left)",
            ("and 1 more update along the traces",),
        ),
        ("dyna-q", {"planning_steps": 0}, "max Q(s′,·)", "Q((2,1), left)", ()),
        ("passive-td", {}, "U(s′)", "U(2,1)", ()),
        ("active-td", {}, "U(s′)", "U(2,1)", ()),
    ],
)
def test_the_arithmetic_of_a_step(method, settings, onward, estimate, more):
    update = fed(method, TWO_STEPS, alpha=0.5, **settings).last_update
    assert update.experience == "s = (2,1), a = left, r = −2, s′ = (1,1)"
    target = f"target = r + γ {onward} = −2 + 0.5 × 1 = −1.5"
    assert update.lines == (target, f"{estimate} {HALFWAY}", *more)


def test_the_arithmetic_of_an_episode():
    assert fed("direct-utility").last_update.lines == (
        "G = 3: U(1,1) ← 0 + 1 × (3 − 0) = 3",
        "G = 2: U(2,1) ← 0 + 1 × (2 − 0) = 2",
        "G = 8: U(1,1) ← 3 + 0.5 × (8 − 3) = 5.5",
        "G = 8: U(3,1) ← 0 + 1 × (8 − 0) = 8",
    )
    assert fed("monte-carlo").last_update.lines[2] == "G = 8: Q((3,1), exit) ← 0 + 1 × (8 − 0) = 8"


@pytest.mark.parametrize("method", ["passive-adp", "active-adp"])
def test_the_arithmetic_of_a_model(method):
    counts, backup, utility = fed(method, TRACE + "A right 2 B").last_update.lines
    # U(A) = ⅔(2 + ½(−2 + ½ U(A))) + ⅓·8 = 4
    assert counts == "P(s′|s,a) is now: (2,1) 2/3, (3,1) 1/3"
    assert backup == "Σ P(s′|s,a) [r + γ U(s′)] = 4"
    assert utility.startswith("U(1,1) goes from 5.1429 to 4, after ")
