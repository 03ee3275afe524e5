"""Saving and resuming runs, and opening the window set up."""

from dataclasses import replace
from pathlib import Path

import pytest

import gridlab
from gridlab.app.window import launch
from gridlab.core.formats.workspaces.files import Workspace, read_workspace, write_workspace
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.support.assets import ASSETS

BOOK = gridlab.load("4x3")


@pytest.mark.parametrize("source", ["cliff --method sarsa --alpha 0.5", "racing-car", "dungeon"])
def test_a_run_in_three_parts_is_the_run_in_one(shell, source):
    shell.text(f"learn {source} --steps 77 --save run.gridlab")
    shell.text("learn run.gridlab --steps 23 --save run.gridlab")
    parts, whole = (
        shell.json("learn run.gridlab --steps 400"),
        shell.json(f"learn {source} --steps 500"),
    )
    assert parts == whole


def test_episodes_are_counted_on_from_the_saved_ones(shell):
    shell.text("learn 4x3 --episodes 150 --save run.gridlab")
    report = shell.json("learn run.gridlab --episodes 50")
    assert report["returns"] == gridlab.learn(BOOK, episodes=200).returns.tolist()


def test_a_workspace_from_the_window_lends_its_world_and_is_not_replaced_by_chance(shell):
    write_workspace(Workspace(BOOK, "auto", window={"zoom": 2}), "demo.gridlab")
    assert shell.json("solve demo.gridlab")["start_utility"] == pytest.approx(0.705308, abs=1e-6)
    assert "sarsa: 3 episodes" in shell.text("learn demo.gridlab --method sarsa --episodes 3")
    assert "--force" in shell.refusal("learn cliff --episodes 1 --save demo.gridlab")
    write_workspace(
        replace(read_workspace("demo.gridlab"), method="sarsa", settings={}), "demo.gridlab"
    )
    shell.text("learn demo.gridlab --episodes 3 --save demo.gridlab")
    saved = read_workspace("demo.gridlab")
    assert (saved.window, saved.resume().episodes) == ({"zoom": 2}, 3)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("learn run.gridlab --alpha 0.1", "its own world"),
        ("learn run.gridlab --method sarsa", "its own world"),
        ("learn cut.gridlab", "damaged"),
        ("learn missing.gridlab", "Check the name"),
        ("learn 4x3 --save run.toml", ".gridlab"),
        ("learn 4x3 --save nowhere/run.gridlab", "folder"),
        ("learn 4x3 --agent a.py --save a.gridlab", "cannot be saved"),
        ("learn 4x3 --time-limit 5", "--agent"),
        ("run.gridlab --method sarsa", "Give no options"),
        ("cliff --alpha 0.5", "--method"),
        ("cliff --method sarsa --alpha 5", "from 0 to 1"),
        ("--noise 0", "Name the world"),
    ],
)
def test_what_cannot_be_done_gets_a_message(shell, line, words):
    shell.text("learn 4x3 --episodes 1 --save run.gridlab")
    Path("cut.gridlab").write_bytes(Path("run.gridlab").read_bytes()[:-30])
    assert words in shell.refusal(line)


def test_a_run_holds_only_the_returns_that_it_prints(shell, monkeypatch):
    held, result = [], LearnerRun.result
    monkeypatch.setattr(LearnerRun, "result", lambda run: held.append(result(run)) or held[-1])
    assert "200,000 episodes" in shell.text("learn 4x3 --episodes 2e5")
    assert len(held[-1].returns) == 100


def test_a_run_of_no_given_length_says_how_it_ended(shell):
    assert "Learned after" in shell.text("learn 4x3")
    text = shell.text("learn cliff --max-steps 5 --episodes 9")
    assert "9 cut short" in text and "Score: " in text


def test_an_agent_is_held_to_its_time_limit(shell):
    example = (ASSETS / "agents" / "example.py").read_text("utf-8")
    Path("stuck.py").write_text(f"{example}\nwhile True: pass\n", "utf-8")
    assert "time limit of 0.5 s" in shell.refusal("learn 4x3 --agent stuck.py --time-limit 1/2")


def test_options_set_the_window_up(shell, monkeypatch):
    calls = []
    monkeypatch.setattr(launch, "open_window", lambda *args, **setup: calls.append((args, setup)))
    shell.text("cliff --method sarsa --alpha 1/2")
    shell.text("4x3 --noise 0")
    assert calls == [
        (("cliff", None), {"world": None, "method": "sarsa", "settings": {"alpha": 0.5}}),
        (("4x3", None), {"world": BOOK.replace(noise=0)}),
    ]
