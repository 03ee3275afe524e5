"""Learning as a story: its pace, its events, its history, and what it says to a beginner."""

import threading

import numpy as np
import pytest
from pilot import until

import gridlab
from gridlab import Cell
from gridlab.app.state.document import new_world
from gridlab.app.worker import run_copies
from gridlab.app.worker.reference import References
from gridlab.app.worker.story.auto_pace import WALK, AutoPace
from gridlab.app.worker.story.lookahead import Lookahead
from gridlab.app.worker.story.measuring import Measurer
from gridlab.core.registry import METHODS


def looked_ahead(world, method, after=0, **settings):
    references, run = References(), METHODS[method].start(world, settings)
    run.advance(after)
    references.wants_scorer = True
    references.best.ask(world, None, 1e-9)
    if followed := getattr(run, "followed", None):
        references.followed.ask(world, followed, 1e-9)
    while references.pending:
        references.work()
    lookahead = Lookahead(run, Measurer(references), ahead=True, changed=False)
    while lookahead.ahead:
        lookahead.work()
    return lookahead


def played(lookahead, sweeps):
    """The seconds that the story takes, and the rate at each step, on a clock of our own."""
    pace, step, seconds, rates = AutoPace(lookahead, sweeps), 0, 0.0, {}
    while step < lookahead.story.end:
        rate = rates[step] = pace.rate_at(step)
        wait = max(1 / rate, 1 / 30)
        step += min(max(1, round(rate * wait)), pace.steps_allowed(step))
        pace.spend(wait)
        seconds += wait
    return seconds, rates


@pytest.mark.parametrize(
    ("world", "method"),
    [
        ("4x3", "q-learning"),
        ("random-walk", "passive-td"),
        ("frozen-lake", "dyna-q"),
        ("dungeon", "sarsa"),
        ("four-rooms", "value-iteration"),
        ("4x3", "policy-iteration"),
        (("maze", 20, 15, 3), "q-learning"),
        (("rooms", 60, 40, 2), "q-learning"),
    ],
)
def test_any_story_takes_twenty_to_forty_seconds_and_slows_for_its_events(world, method):
    world = gridlab.load(world) if isinstance(world, str) else gridlab.generate(*world)
    lookahead = looked_ahead(world, method)
    seconds, rates = played(lookahead, METHODS[method].kind == "planner")
    assert 20 <= seconds <= 32  # the closing walk takes up to 8 more
    told = [event.step for event in lookahead.story.events if event.step < lookahead.story.end]
    assert len(told) > 1
    assert all(rates[step] <= WALK for step in told)


def test_the_events_are_those_of_the_run_itself():
    world = gridlab.load("dyna-maze")
    events = {event.label: event for event in looked_ahead(world, "q-learning").story.events}
    assert events["first arrival"].step == gridlab.learn(world, episodes=1).lengths[0]
    learned = gridlab.learn(world, steps=events["learned"].step)
    assert gridlab.evaluate(world, learned).start_utility == pytest.approx(0.95**13)


def test_a_run_that_had_learned_when_it_was_saved_has_no_story_left():
    assert looked_ahead(gridlab.load("cliff"), "q-learning", after=100_000).story.end == 100_000


def test_a_learner_that_cannot_get_there_is_not_said_to_have_learned():
    story = looked_ahead(gridlab.load("cliff"), "sarsa", epsilon=0.3, alpha=0.1).story
    assert "levelled off" in story.events[-1].sentence
    assert story.events[-1].step == story.end


def test_saved_runs_stay_within_their_memory_and_spread_over_the_run(monkeypatch):
    run = METHODS["q-learning"].start(gridlab.load("cliff"))
    monkeypatch.setattr(run_copies, "MOST_BYTES", 8 * run.nbytes)
    saved = run_copies.RunCopies(run)
    for _ in range(200):
        run.advance(5000)
        run.take_episodes()
        saved.keep(run)
    assert len(saved) <= 8
    gaps = [step - saved.latest_until(step).steps for step in range(0, run.steps, 5000)]
    assert max(gaps) < run.steps / 3


def test_the_first_screen_is_one_click_from_a_story_that_ends_in_a_walk(pilot, monkeypatch):
    quickly = {
        "STORY_SECONDS": 1,
        "RECOVERY_SECONDS": 0.5,
        "WALK": 300,
        "AT_THE_GOAL_SECONDS": 0.01,
    }
    for name, value in quickly.items():
        monkeypatch.setattr(f"gridlab.app.worker.story.auto_pace.{name}", value)
    monkeypatch.setattr("gridlab.app.worker.walker.CLOSING_SECONDS", 0.1)
    pilot.window.turn_to(pilot.window.welcome)
    pilot.click(pilot.window.welcome.cards["watch"])
    walk = until(lambda: pilot.frame and pilot.frame.closing and pilot.frame.robot.moves)
    assert (pilot.world[walk[0].origin].start, pilot.world[walk[-1].arrived].reward) == (True, 1)
    until(lambda: not pilot.app_state.simulation.playing)
    assert "It has learned" in pilot.notice
    assert pilot.window.workbench.gauge.score >= 0.98
    assert pilot.board.scene.route.traversals.max() > 0.7
    marked = [mark.text for mark in pilot.window.plots.cards["episodes"].chart.milestones]
    assert (marked[0], marked[-1]) == ("first arrival", "learned")

    pilot.paint("wall", (7, 3))
    pilot.keys("Space")
    until(lambda: "It has adapted" in pilot.notice)


def test_a_story_ends_though_the_robot_has_passed_its_end_by_the_time_that_is_known(
    pilot, monkeypatch
):
    def work(lookahead):
        lookahead.step += 1
        if ample.is_set() and lookahead.story.end is None:
            lookahead.story.end_at_plateau()  # which dates back to the last real gain

    ample = threading.Event()
    monkeypatch.setattr(Lookahead, "work", work)
    monkeypatch.setattr("gridlab.app.worker.walker.CLOSING_SECONDS", 0.1)
    pilot.method("q-learning")
    pilot.keys("Space")
    until(lambda: pilot.frame.progress.steps)
    ample.set()
    until(lambda: not pilot.app_state.simulation.playing)
    assert "levelled off" in pilot.notice

    steps = pilot.frame.progress.steps
    pilot.keys("Space")
    until(lambda: pilot.frame.progress.steps > steps + 1)


def test_the_first_screen_also_leads_to_building_and_to_playing(pilot):
    window = pilot.window
    window.turn_to(window.welcome)
    pilot.click(window.welcome.cards["build"])
    pilot.drag((3, 3))
    assert (pilot.world[3, 3].wall, pilot.settle().best.start_utility > 0) == (True, True)
    window.turn_to(window.welcome)
    pilot.click(window.welcome.cards["play"])
    pilot.keys("Ctrl+Z")
    assert (window.workbench.isVisible(), pilot.world[3, 3].wall) == (False, True)


@pytest.mark.parametrize("size", [(2, 1), (10, 7), (60, 40), (300, 2)])
def test_a_new_worlds_goal_is_worth_walking_to(size):
    assert gridlab.solve(new_world(*size)).start_utility > 0.2


def test_dragging_back_shows_the_learner_as_it_was_and_loses_nothing(pilot):
    pilot.method("sarsa")
    last = pilot.run_until(lambda frame: frame.progress.steps > 100_000).progress.steps
    slider = pilot.window.workbench.timeline.slider
    for share in (0.7, 0.2):
        pilot.slide(slider, share)
        step = pilot.frame.timeline.step_at(slider.value() / slider.maximum())
        frame = until(lambda step=step: pilot.settle().progress.steps == step and pilot.frame)
        then = gridlab.learn(pilot.world, "sarsa", steps=step)
        np.testing.assert_array_equal(frame.snapshot.q, then.q)
    assert pilot.window.plots.cards["utility"].chart.cursor < then.episodes + 1
    pilot.keys("N")
    assert pilot.settle().progress.steps == step + 1
    pilot.set("noise", "0.1")
    assert pilot.settle().progress.steps == last


def test_a_run_stops_at_the_episode_asked_for_and_counts_its_cuts(pilot):
    pilot.open("cliff")
    pilot.method("q-learning", max_steps="5")
    pilot.type(pilot.window.workbench.timeline.stop_after, "1234")
    pilot.keys("M", "Space")
    until(lambda: not pilot.app_state.simulation.playing)
    assert pilot.settle().progress.episodes == 1234
    assert "1,234 cut short" in pilot.window.workbench.timeline.counts.text()


def test_at_full_speed_the_error_plot_has_no_gap(pilot):
    pilot.open("four-rooms")
    pilot.method("q-learning")
    pilot.keys("7")
    pilot.run_until(lambda frame: frame.progress.episodes > 60_000)
    x = pilot.curves("error")["largest error"].x
    assert (x[1:] <= 1.3 * x[:-1] + 2).all()


def test_a_tile_that_keeps_the_robot_becomes_a_coin_with_one_click(pilot):
    pilot.window.files.show(new_world(6, 4).paint((3, 2), Cell(reward=0.5)))
    until(lambda: "stays on the tile at (3,2) and never finishes" in pilot.notice)
    pilot.click(pilot.window.notice.remedy)
    until(lambda: pilot.notice.startswith("Solved."))
    assert pilot.world[3, 2] == Cell(coin=0.5)
    assert "max(1, |U|)" in pilot.window.notice.message.toolTip()


def test_a_goal_too_far_for_the_discount_is_mended_with_one_click(pilot):
    pilot.window.files.show(gridlab.generate("maze", 41, 29).replace(discount=0.9))
    until(lambda: "too far away to matter" in pilot.notice)
    pilot.click(pilot.window.notice.remedy)
    until(lambda: pilot.notice.startswith("Solved."))
    assert pilot.world.discount > 0.9


def test_the_panel_says_what_the_default_exploration_does(pilot):
    pilot.method("q-learning")
    assert "tried least" in pilot.window.side.method.note.text()
    pilot.method("q-learning", epsilon="0.1")
    assert not pilot.window.side.method.note.text()
