"""A run's whole state is plain arrays: it can be saved, resumed and copied."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from learner_checks import any_settings, assert_identical, every_learner
from sketch import four_by_three
from strategies import rich_worlds, tables

import gridlab
from gridlab.core.api import practise, train
from gridlab.core.formats.episodes.given import as_rows
from gridlab.core.registry import LEARNERS

problems = st.one_of(rich_worlds(), tables().map(lambda case: case[0]))


def through_a_file(state):
    file = io.BytesIO()
    np.savez(file, **state)
    file.seek(0)
    return dict(np.load(file, allow_pickle=False))


@every_learner
@settings(max_examples=12)
@given(problem=problems, before=st.integers(0, 300), data=st.data())
def test_a_resumed_or_copied_run_goes_on_bit_for_bit(method, problem, before, data):
    chosen = data.draw(any_settings(method))
    run, resumed = (LEARNERS[method].start(problem, chosen) for _ in range(2))
    run.advance(before)
    resumed.restore(through_a_file(run.state()))
    twin = run.copy()
    assert resumed.last_update == run.last_update
    whole = gridlab.learn(problem, method, steps=before + 400, **chosen)
    for each in (twin, run, resumed):
        assert_identical(train(each, steps=400), whole)


@every_learner
def test_a_run_that_was_given_episodes_and_changed_world_resumes(method):
    run = LEARNERS[method].start(four_by_three(), {})
    run.feed_all(as_rows("(3,3) right 0 (4,3)", run.world))
    run.advance(500)
    run.change_world(run.world.resize(5, 4))
    run.advance(50)
    resumed = LEARNERS[method].start(run.world, {})
    resumed.restore(run.state())
    assert_identical(train(resumed, steps=500), train(run, steps=500))


@every_learner
def test_a_state_of_another_world_or_with_a_part_missing_is_refused(method):
    run = LEARNERS[method].start(four_by_three(), {})
    run.advance(100)
    state = run.state()
    faults = [{name: state[name] for name in state if name != gone} for gone in state]
    faults += [state | {name: np.zeros((2, 2, 2))} for name in state]
    faults.append(LEARNERS[method].start(run.world.resize(5, 3), {}).state())
    for fault in faults:
        with pytest.raises(gridlab.GridlabError, match="saved run is damaged"):
            run.restore(fault)
    assert_identical(train(run, steps=100), gridlab.learn(run.world, method, steps=200))


@pytest.mark.parametrize(
    ("method", "name", "field", "value"),
    [
        ("q-learning", "now", "s", 5),  # the wall
        ("q-learning", "now", "a", 4),
        ("q-learning", "now", "logged", 10**6),
        ("q-learning", "memory.q", None, 0),  # which would give a terminal four actions
        ("q-learning", "learner.tours.novelty", None, 0),
        ("sarsa", "memory.traces.size", None, 10**6),
        ("passive-td", "memory.traces.s", None, 99),
        ("monte-carlo", "memory.episode.clock", None, 10**7),
        ("dyna-q", "memory.tried", None, 99),
        ("active-td", "memory.model.outcomes", "s_next", 99),
        ("active-adp", "memory.model.outcomes", "sibling", 1),  # a list that runs in a circle
        ("active-adp", "memory.model.way_in", None, 10**6),
        ("passive-adp", "memory.queue.places", None, 7),
    ],
)
def test_a_state_that_refers_to_what_does_not_exist_is_refused(method, name, field, value):
    run = LEARNERS[method].start(four_by_three(), {"lam": 0.5} if "traces" in name else {})
    run.advance(100)
    state = run.state()
    state[name][field or ...] = value
    with pytest.raises(gridlab.GridlabError, match="saved run is damaged"):
        run.restore(state)


def test_a_run_can_hold_only_its_latest_episodes():
    run = LEARNERS["q-learning"].start(four_by_three(), {})
    run.keep_latest(100)
    practise(run, 200_000)
    assert sum(part.nbytes for part in run.rollout.kept) < 3000
    latest, whole = run.result(), gridlab.learn(run.world, episodes=200_000)
    assert latest.episodes == 200_000
    np.testing.assert_array_equal(latest.returns, whole.returns[-100:])
