"""Every built-in level can be won, is not won already, and resists the cheap tricks."""

import re

import pytest

import gridlab
from gridlab.app.play.levels.chapters import FOLDER, all_levels
from gridlab.app.play.levels.level import Attempt
from gridlab.app.play.levels.scoring import score_attempt
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import DIRECTION_ARROWS

LEVELS = {level.key: level for level in all_levels()}


def action(level, sign):
    return level.world.directions.index(DIRECTION_ARROWS.index(sign))


def moves(signs):
    return lambda level: Attempt(actions=tuple(action(level, sign) for sign in signs))


def arrows(drawing):
    return lambda level: Attempt(
        arrows={
            level.world.xy(s): 1 << action(level, sign)
            for s, sign in enumerate("".join(drawing.split()))
            if sign != "."
        }
    )


def sliders(**values):
    return lambda level: Attempt(sliders=values)


def pieces(*cells, kind=-1):
    return lambda level: Attempt(pieces=dict.fromkeys(cells, level.pieces[kind]))


def answers(*numbers):
    return lambda level: Attempt(answers=numbers)


def best_driving(level):
    """Where there is chance, the right keys depend on what happens."""
    best, attempt = gridlab.solve(level.world), Attempt()
    at = level.world.xy(level.world.starts[0])
    while True:
        attempt = Attempt(actions=(*attempt.actions, level.world.actions.index(best.action(at))))
        trial = score_attempt(level, attempt).trial
        if trial.over:
            return attempt
        at = gridlab.State(*trial.moves[-1].arrived, *trial.moves[-1].after)


# The numbers of the questions are worked out here from their equations.
SOLUTIONS = {
    "first-steps": moves("→→↑→→↑→→↓↓"),
    "butterfingers": best_driving,
    "eyes-shut": moves("↑↑↑↑→→↑→→↑→→"),
    "lost-property": arrows("→→→→. ↑.↑↑↑ ↑←←.↑ ↑←.→↑"),
    "thin-ice": arrows("→→→←.→ ↑↑→→↓→ ←.→→→."),
    "patience": sliders(discount=0.685),
    "goldilocks": sliders(discount=1, living_reward=-1),
    "rope-bridge": sliders(discount=1, noise=0.08),
    "long-way-home": sliders(living_reward=-0.01),
    "lotus-eater": sliders(discount=0.95, living_reward=0.055),
    "one-backup": answers(
        0.5 * 0.8 * 100,
        0.5 * (0.8 * 40 + 0.1 * -10 + 0.1 * 0),
        0.5 * (0.8 * 100 + 0.1 * 42 + 0.1 * 15.5),
    ),
    "sleepwalker": answers(-1 - 3 / 4, -1 + (0 - 1.75 - 2 - 2) / 4, -3.83),
    "second-opinion": answers(12 / 8, 80 / 4, 80 / 16),
    "word-of-mouth": sliders(update="in-place", sweeps=3),
    "roadworks": pieces((3, 3)),
    "no-trespassing": pieces((3, 2), (4, 2)),
    "breadcrumbs": pieces((5, 3)),
    "treats": pieces((4, 3), (5, 3), (6, 3)),
    "locksmith": moves("←←←←→→↑↑→→↑↑←←←←↓↓→→→→→→→→↑↑"),
    "small-change": moves("↑↑→←↓↓→→→↑↑→→→↓↓↓↓→←↑↑→"),
    "crosswind": arrows("....... →↘↘→→↘↓ →→→↗↗→. ......."),
    "after-you": best_driving,
    "spare-key": pieces((2, 5)),
    "hindsight": answers(6, (6 - 13) / 2, (8 + 6 + 8) / 3),
    "surprise": answers(6, (-1 + 0.9 * 6) / 2, (6 - 1 + 0.9 * 2.2) / 2),
    "cartographer": answers((12 - 6) / 2, 0.8 * (24 - 6) / 3, 0.8**2 * (24 - 12) / 4),
    "steady-hand": sliders(alpha=0.06),
    "long-memory": sliders(lam=0.95, alpha=0.33),
    "best-case": answers(6, (-1 + 0.9 * 6) / 2, (-0.5 - 1 + 0.9 * 2.2) / 2),
    "curiosity": sliders(epsilon=0.65),
    "optimist": sliders(initial=7),
    "daydreamer": sliders(planning_steps=7),
    "cliffhanger": sliders(method="expected-sarsa", alpha=0.95),
    "middle-way": sliders(n=4, alpha=0.5),
    "three-numbers": answers(1 + 1 + 1, 0.5 + 0 * 3 + 0.5 * 2, 1.4 + 2.7 + 1.4 * 2),
    "look-alikes": sliders(features="distances", alpha=0.03),
}

TRICKS = [
    ("first-steps", moves("→→→→→→"), 1),
    ("butterfingers", moves("→↓" * 9), 0),
    ("butterfingers", moves("→" * 40), 1),
    ("after-you", moves("→↑→→→→↓→"), 0),
    ("after-you", moves("→↓→→→→↑→"), 0),
    ("butterfingers", moves("←" * 500), 0),
    ("eyes-shut", moves("↑↑→→→"), 1),
    ("eyes-shut", moves("↑" * 12 + "↑→" * 50), 0),
    ("lost-property", arrows("→→→→. ↑.→→→ →→→.→ →→.→→"), 0),
    ("thin-ice", arrows("→→→↓.↓ →→→→→↓ ↑.→→→."), 0),
    ("thin-ice", arrows("↑↑↑←.. ↑↑↑... ←....."), 2),
    ("patience", sliders(discount=1), 1),
    ("goldilocks", sliders(discount=1), 0),
    ("goldilocks", sliders(discount=1, living_reward=-2), 0),
    ("rope-bridge", sliders(noise=0), 1),
    ("rope-bridge", sliders(noise=0.3, discount=1), 0),
    ("long-way-home", sliders(living_reward=0.1), 1),
    ("lotus-eater", sliders(discount=0.95, living_reward=0.3), 1),
    ("one-backup", answers(0, 15.5, 42.875), 0),
    ("word-of-mouth", sliders(sweeps=40), 1),
    ("roadworks", pieces((4, 3), (6, 3), (5, 2)), 1),
    ("no-trespassing", pieces((1, 2), (2, 1)), 1),
    ("treats", pieces((3, 3), kind=0), 1),
    ("breadcrumbs", pieces((1, 3)), 0),
    ("breadcrumbs", pieces((5, 1)), 0),
    ("small-change", moves("→" * 7), 1),
    ("crosswind", arrows("....... →→→→→→↓ →→→→→→. ......."), 0),
    ("crosswind", arrows("....... ↓←←←←←← ↑←←←←←. ......."), 0),
    ("after-you", moves("•" * 500), 0),
    ("spare-key", pieces((1, 5)), 0),
    ("steady-hand", sliders(alpha=0), 0),
    ("long-memory", sliders(lam=1, alpha=1), 0),
    ("curiosity", sliders(epsilon=1), 2),
    ("optimist", sliders(initial=50), 1),
    ("daydreamer", sliders(planning_steps=50), 1),
    ("cliffhanger", sliders(alpha=0.5), 0),
    ("middle-way", sliders(alpha=0.9), 0),
    ("middle-way", sliders(n=64, alpha=0.05), 0),
    ("look-alikes", sliders(alpha=0.03), 0),
]


def test_every_file_is_on_the_map_and_every_kind_is_used():
    assert {path.stem for path in FOLDER.glob("*.toml")} == {*LEVELS, "chapters"}
    kinds = {level.kind for level in LEVELS.values()}
    assert kinds == {"drive", "plan", "paint", "rules", "build", "tune", "answer"}


@pytest.mark.parametrize("name", LEVELS)
def test_a_known_solution_earns_three_stars_and_doing_nothing_earns_none(name):
    level = LEVELS[name]
    assert score_attempt(level, Attempt()).stars == 0
    assert score_attempt(level, SOLUTIONS[name](level)).stars == 3
    assert len(re.findall(r"[.!?](?: |$)", level.why)) == 2


@pytest.mark.parametrize(("name", "trick", "most"), TRICKS)
def test_a_cheap_trick_does_not_master_a_level(name, trick, most):
    assert score_attempt(LEVELS[name], trick(LEVELS[name])).stars <= most


@pytest.mark.parametrize(
    ("name", "attempt"),
    [
        ("patience", sliders(discount=1.5)),
        ("curiosity", sliders(epsilon="decays")),
        ("cliffhanger", sliders(method="active-adp")),
        ("roadworks", pieces((5, 3))),
        ("roadworks", pieces((1, 1), (1, 2), (1, 4), (1, 5))),
        ("no-trespassing", pieces((4, 1))),
    ],
)
def test_what_a_level_does_not_allow_is_refused(name, attempt):
    with pytest.raises(GridlabError):
        score_attempt(LEVELS[name], attempt(LEVELS[name]))


def test_a_robot_that_is_paid_to_stay_never_goes_home():
    report = score_attempt(LEVELS["treats"], pieces((3, 3), kind=0)(LEVELS["treats"]))
    assert report.figures[:2] == (float("inf"), 0)


def test_the_same_attempt_has_the_same_figures():
    level, attempt = LEVELS["curiosity"], Attempt({"epsilon": 0.3})
    assert score_attempt(level, attempt).figures == score_attempt(level, attempt).figures


def test_the_drives_seed_shows_a_good_driver_some_slips_but_no_fall():
    level = LEVELS["butterfingers"]
    driven = score_attempt(level, best_driving(level)).trial.moves
    assert any(move.slipped for move in driven)
    assert driven[-1].arrived == (9, 2)
