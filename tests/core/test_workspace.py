"""Workspaces: what is saved comes back, and what is damaged gets a message."""

import io
import json
import pickle
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import rich_worlds, table_of, tables

import gridlab
from gridlab.core.api import train
from gridlab.core.formats.workspaces import files as workspace
from gridlab.core.formats.workspaces.files import (
    Workspace,
    is_workspace,
    read_workspace,
    write_workspace,
)
from gridlab.core.registry import LEARNERS

SAMPLE = Path(__file__).parents[1] / "data" / "format-1.gridlab"
BOOK = gridlab.load("4x3")


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace") / "run.gridlab"


def assert_resumes(file, problem, method, **given):
    run = LEARNERS[method].start(problem, given)
    run.advance(333)
    write_workspace(Workspace.of(run), file)
    resumed = read_workspace(file).resume()
    assert resumed.world.same_problem(problem)
    ours, theirs = train(resumed, steps=500), train(run, steps=500)
    np.testing.assert_equal(tuple(ours.by_state), tuple(theirs.by_state))
    assert (ours.steps, ours.returns.tolist()) == (833, theirs.returns.tolist())


@pytest.mark.parametrize("method", LEARNERS)
def test_every_learner_goes_on_bit_for_bit(file, method):
    assert_resumes(file, BOOK, method, seed=2**62 + 1)


@settings(max_examples=25)
@given(st.one_of(rich_worlds(), tables().map(lambda drawn: drawn[0])))
def test_a_run_on_any_problem_goes_on_bit_for_bit(file, problem):
    assert_resumes(file, problem, "q-learning")


def test_a_table_keeps_the_last_bits_of_its_chances(file):
    rng = np.random.default_rng(0)
    rows = [(s, "go", t, p, 1) for s in range(9) for t, p in enumerate(rng.dirichlet([1] * 9))]
    table = table_of(rows, starts=dict(enumerate(rng.random(9))))
    assert_resumes(file, table, "q-learning")
    assert read_workspace(file).problem.states == list(range(9))


def test_settings_that_are_tables_come_back(file):
    best, car = gridlab.solve(BOOK), gridlab.load("racing-car")
    assert_resumes(file, BOOK, "passive-td", policy=best, initial=np.ones((3, 4)))
    assert_resumes(file, BOOK, "passive-td", policy=np.full((3, 4, 4), 0.25))
    assert_resumes(file, BOOK, "sarsa", initial=best)
    assert_resumes(file, car, "passive-td", policy={"cool": "fast", "warm": "slow"})
    wide = table_of([("s", f"a{a:02}", "end", 1, a) for a in range(70)])
    assert_resumes(file, wide, "passive-td", policy={"s": "a69"})


@pytest.mark.parametrize("method", ["sarsa", "passive-td"])
def test_a_run_whose_world_has_outgrown_its_settings_goes_on(file, method):
    best = gridlab.solve(BOOK)
    given = {"initial": best} | ({"policy": best} if method == "passive-td" else {})
    run = LEARNERS[method].start(BOOK, given)
    run.advance(99)
    run.change_world(BOOK.resize(6, 5))
    write_workspace(Workspace.of(run), file)
    resumed = read_workspace(file).resume()
    np.testing.assert_array_equal(train(resumed, 5).utilities, train(run, 5).utilities)


def test_the_windows_part_comes_back_and_a_planner_needs_no_run(file):
    window, arrays = {"zoom": 1.5, "picks": [[1, 2]]}, {"plots/error": np.arange(3.0)}
    write_workspace(
        Workspace(BOOK, "value-iteration", {"sweeps": 2}, None, "4x3", window, arrays), file
    )
    found = read_workspace(file)
    assert (found.problem, found.source, found.window, found.state) == (BOOK, "4x3", window, None)
    assert (found.settings["sweeps"], found.arrays["plots/error"].tolist()) == (2, [0, 1, 2])
    with pytest.raises(gridlab.GridlabError, match="not a learner"):
        found.resume()


def test_a_file_of_format_1_goes_on():
    run = read_workspace(SAMPLE).resume()
    assert (run.world, run.method, run.settings["alpha"], run.episodes) == (BOOK, "sarsa", 0.5, 20)
    with zipfile.ZipFile(SAMPLE) as archive:
        q, log = (np.load(archive.open(f"state/{name}.npy")) for name in ("memory.q", "log"))
    assert run.result().q[2, 0].tolist() == q[BOOK.index((1, 1))].tolist() != [0] * 4
    returns = train(run, 30).returns
    assert (len(returns), returns[:20].tolist()) == (50, log[:, 0].tolist())


def test_a_workspace_is_known_by_its_name_or_its_content(tmp_path):
    (tmp_path / "renamed.zip").write_bytes(SAMPLE.read_bytes())
    (tmp_path / "world").write_text("S.+")
    names = "renamed.zip", "missing.gridlab", "world", "missing"
    assert [is_workspace(tmp_path / name) for name in names] == [True, True, False, False]


def test_damaged_bytes_get_a_message_or_change_nothing(file):
    whole, rng = SAMPLE.read_bytes(), random.Random(0)
    expected, refusals = read_workspace(SAMPLE).resume().result().q, 0
    for trial in range(300):
        data, at = bytearray(whole), rng.randrange(len(whole))
        data[at] ^= 1 << rng.randrange(8)
        file.write_bytes(data[:at] if trial % 10 == 0 else data)
        try:
            np.testing.assert_array_equal(read_workspace(file).resume().result().q, expected)
        except gridlab.GridlabError:
            refusals += 1
    assert refusals > 150


def rewritten(file, change):
    with zipfile.ZipFile(SAMPLE) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["workspace.json"])
    change(document, members)
    members["workspace.json"] = json.dumps(document)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file


def array_bytes(array):
    np.save(data := io.BytesIO(), array)
    return data.getvalue()


@pytest.mark.parametrize(
    ("document", "members", "cause"),
    [
        ({"format": 2}, {}, "Update Gridlab"),
        ({"method": "my_agent.py"}, {}, "Unknown method"),
        ({"settings": {"alpha": 7}}, {}, "alpha"),
        ({"settings": []}, {}, "damaged"),
        ({"window": 3}, {}, "damaged"),
        ({"problem": {"world": "map = 'S.+'"}}, {}, "damaged"),
        ({}, {"state/now.npy": array_bytes(np.array([{}]))}, "damaged"),
        ({}, {"state/now.npy": pickle.dumps([])}, "damaged"),
        ({}, {"state/memory.q.npy": array_bytes(np.zeros((2, 4)))}, "damaged"),
    ],
)
def test_content_that_cannot_be_used_gets_a_message(file, document, members, cause):
    rewritten(file, lambda old, packed: (old.update(document), packed.update(members)))
    with pytest.raises(gridlab.GridlabError, match=cause):
        read_workspace(file).resume()


def test_a_workspace_past_the_limit_is_neither_read_nor_written(file, monkeypatch):
    saved = read_workspace(SAMPLE)
    monkeypatch.setattr(workspace, "MAX_BYTES", 100)
    for attempt in (lambda: read_workspace(SAMPLE), lambda: write_workspace(saved, file)):
        with pytest.raises(gridlab.GridlabError, match="the limit is"):
            attempt()
