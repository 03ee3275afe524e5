"""Each figure of the course shows what its sentence says. Published values are the books'."""

import numpy as np
import pytest

import gridlab
from gridlab.app.figures.sweeps import sweeps_figure
from gridlab.core.experiment.compare import run_design
from gridlab.core.experiment.figure_files import figure_names, load_figure
from gridlab.core.support.assets import ASSETS


def curves(name, **changes):
    figure = load_figure(name).edited({key: str(value) for key, value in changes.items()})
    return {curve.name: curve for curve in figure.chart(run_design(figure.design())).curves}


def at(curve, x):
    return np.interp(x, curve.x, curve.y)


def test_every_file_is_in_the_gallery_with_its_words():
    assert sorted(figure_names()) == sorted(p.stem for p in (ASSETS / "figures").glob("*.toml"))
    assert all(figure.see and figure.book for figure in map(load_figure, figure_names()))


def test_value_iteration_sinks_at_first_and_then_reaches_the_books_utilities():
    chart = sweeps_figure(load_figure("value-iteration")).chart
    found = {curve.name: curve for curve in chart.curves if curve.style == "line"}
    assert at(found["(1,1)"], np.arange(6)) == pytest.approx(-0.04 * np.arange(6))
    last = [curve.y[-1] for curve in found.values()]
    assert last == pytest.approx([1, 0.918, 0.705, 0.611, 0.388], abs=1e-3)


def test_adp_is_the_quickest_passive_learner_and_td_the_slowest():
    direct, td, adp = (at(curve, 100) for curve in curves("passive-learners", seeds=60).values())
    assert adp < direct < 0.1 < td < 0.25


def test_greedy_adp_stays_wrong_and_exploring_adp_does_not():
    found = curves("greedy-adp", seeds=30)
    greedy, exploring = found["Active ADP greedy"], found["Active ADP optimistic"]
    assert at(exploring, 4) > at(greedy, 4)
    assert at(exploring, 100) < 0.12 < 0.25 < at(greedy, 100)


def test_figure_4_1_has_the_books_numbers_and_a_best_policy_after_three_sweeps():
    figure = load_figure("policy-evaluation")
    shots = [panel.scene.snapshot for panel in sweeps_figure(figure).panels]
    assert shots[3].utilities[0] == pytest.approx([0, -2.4, -2.9, -3.0], abs=0.05)
    assert shots[4].utilities[0] == pytest.approx([0, -6.1, -8.4, -9.0], abs=0.05)
    assert shots[5].utilities[0] == pytest.approx([0, -14, -20, -22], abs=1e-3)
    losses = [gridlab.policy_loss(figure.world, gridlab.Policy(shot.arrows)) for shot in shots]
    assert min(losses[:3]) > 0 and losses[3:] == [0, 0, 0]


def test_example_6_2_falls_from_its_first_error_and_faster_for_td():
    found = curves("random-walk")
    td, monte_carlo = ([c for n, c in found.items() if word in n] for word in ("TD", "Direct"))
    assert [curve.y[0] for curve in found.values()] == pytest.approx([0.2357] * 7, abs=1e-4)
    assert max(at(curve, 50) for curve in td) < min(at(curve, 50) for curve in monte_carlo)
    assert at(td[2], 10) < at(td[0], 10) and at(td[2], 100) > at(td[0], 100)


def test_the_cliff_has_the_published_returns():
    found = curves("cliff")
    late = [found[name].y[10:].mean() for name in ("Q-learning", "SARSA")]
    assert late == pytest.approx([-50.1, -28.0], abs=1.5)


def test_figure_6_3_has_expected_sarsa_on_top_and_sarsa_falling_with_alpha():
    found = curves("td-control", seeds=8, alpha="0.1,0.5,0.9")
    expected, sarsa, q = (found[name].y for name in ("Expected SARSA", "SARSA", "Q-learning"))
    assert (expected > sarsa).all() and (expected > q).all()
    assert sarsa[0] > q[0] and sarsa[2] < q[2]
    first = found["Expected SARSA, first 100 episodes"].y
    assert first == pytest.approx([-135, -55, -45], abs=6)


def test_kings_moves_help_and_staying_adds_nothing():
    figure = load_figure("windy-king").edited({"seeds": "20"})
    result = run_design(figure.design())
    assert [best.start_utility for best in result.solutions] == pytest.approx([-15, -7, -7])
    four, king, stay = (summary.final("length").mean for summary in result.summaries)
    assert king < 15 < four and stay == pytest.approx(king, abs=1.5)


def test_gusts_cost_steps_and_slow_the_learning():
    found = curves("windy-gusts", seeds=10)
    assert found["best on average"].y[0] == pytest.approx(-11.819808)
    assert at(found["SARSA, gusts"], 500) < -25 and at(found["SARSA, steady wind"], 500) > -13


def test_figure_7_2_is_best_at_four_steps():
    found = curves("n-step", n="1,2,4,16", alpha="0.1,0.4,0.6,0.8")
    assert min(found, key=lambda name: found[name].y.min()) == "Passive TD n=4"
    assert found["Passive TD n=4"].y.min() == pytest.approx(0.27, abs=0.015)
    assert at(found["Passive TD n=1"], 0.8) == pytest.approx(0.347, abs=0.01)


def test_figure_8_2_needs_three_episodes_with_planning_and_many_without():
    none, _, fifty = curves("dyna-maze").values()
    assert at(fifty, [2, 3]) == pytest.approx([38, 18], rel=0.15)
    assert at(none, 10) > 80 and at(none, 30) < 25


def test_figure_8_4_stalls_at_the_change_and_dyna_q_plus_collects_more():
    figure = load_figure("blocking-maze")
    ways = [
        1 + np.log(gridlab.solve(w).start_utility) / np.log(0.95) for w in figure.design().worlds
    ]
    assert ways == pytest.approx([10, 16], abs=1e-3)
    plain, plus = curves("blocking-maze", seeds=20).values()
    assert all(at(curve, 1200) - at(curve, 1000) < 2 for curve in (plain, plus))
    assert at(plus, 3000) - at(plus, 1000) > 1.3 * (at(plain, 3000) - at(plain, 1000))


def test_figure_8_5_has_only_dyna_q_plus_on_the_short_cut():
    plain, plus = (
        1000 / (c.y[-1] - at(c, 5000)) for c in curves("shortcut-maze", seeds=10).values()
    )
    assert 10 < plus < 14 and plain > 16


def test_a_teachers_file_may_name_a_world_beside_it_and_change_it(tmp_path):
    gridlab.save(gridlab.parse("S..+"), tmp_path / "lane.toml")
    text = 'world = "lane.toml"\nmethods = ["sarsa"]\nsteps = 20\n[rules]\nnoise = 0\n'
    text += '[change]\nstep = 5\nmap = "S.+."\n'
    (tmp_path / "mine.toml").write_text(text.replace("\n", "\r\n"), "utf-8-sig", newline="")
    figure = load_figure(tmp_path / "mine.toml").edited({"discount": "1", "alpha": "0.1, 0.5"})
    result = run_design(figure.design())
    assert [best.start_utility for best in result.solutions] == pytest.approx([0.88, 0.92])
    assert figure.title == "mine" and len(result.summaries) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('map = "S+"', "not a figure"),
        ('methods = ["sarsa"]', "world must be text in quotes, and is missing"),
        ('methods = "sarsa"', "methods must be a list"),
        ('methods = ["mine.py"]\nworld = "4x3"', "Unknown method"),
        ('methods = ["sarsa"]\nworld = "4x3"\nseed_count = 3', "Unknown key"),
        ('methods = ["sarsa"]\nworld = "4x3"\nformat = 2', "Update it"),
        ('methods = ["sarsa"]\nworld = "4x3"\nagainst = "alpha"', "needs a setting with several"),
        ('methods = ["sarsa"]\nworld = "4x3"\ny_range = [1]', "a lower and a higher"),
        ('methods = ["sarsa"]\nworld = "4x3"\nsettings.sarsa = 1', "sarsa must be a table"),
        ('methods = ["sarsa"]\nworld = "4x3"\nsettings.alpha = {a = 1}', "alpha must be a number"),
        ('methods = ["sarsa"]\nworld = "4x3"\nrules.gravity = 1', "gravity"),
        ('methods = ["sarsa"]\nworld = "4x3"\nchange.map = "S+"', "step must be"),
        ('methods = ["value-iteration"]\nworld = "4x3"', "either cells or a strip"),
        ('methods = ["value-iteration"]\nworld = "4x3"\ncells = [[9, 9]]', "cells"),
    ],
)
def test_a_faulty_file_gets_a_message(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(gridlab.GridlabError, match=message):
        load_figure(tmp_path / "bad.toml")
