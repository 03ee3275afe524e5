"""A recipe's command repeats its run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from commands import words_of

import gridlab
from gridlab.core.registry import METHODS
from gridlab.core.support.assets import ASSETS

# On Windows, a name with $( or ` is refused.
AWKWARD_NAME = "-rf (x) & y; it's.toml" if sys.platform == "win32" else "-rf $(x) `y`; it's.toml"
TRIALS = "11 12 13 12 13 23 33 43\n11 21 31 32 42\n"


def assert_same_numbers(report, result):
    for name in ("utilities", "q", "returns"):
        if (values := getattr(result, name, None)) is not None:
            np.testing.assert_array_equal(np.array(report[name], float), values)
    assert report["policy"] == result.policy.tolist()


def other_value(setting):
    """Something other than the default, with more digits than a rounded command would keep."""
    if hasattr(setting, "options"):
        return next(option for option in setting.options if option != setting.default)
    if not hasattr(setting, "whole"):
        return "right"
    return 7 if setting.whole else 1 / 7


@pytest.mark.parametrize("changed", [False, True], ids=["defaults", "every setting"])
@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_recipes_command_repeats_any_method_bit_for_bit(shell, method, changed):
    world = gridlab.load("4x3").replace(discount=0.1 + 0.8, slip=(1, 1 / 3, 0, 0.5))
    settings = {s.name: other_value(s) for s in method.settings} if changed else {}
    if "n" in settings:  # which excludes λ, and λ is tried with Q-learning
        del settings["lam"]
    if method.kind == "planner":
        result = gridlab.solve(world, method.name, **settings)
    else:
        result = gridlab.learn(world, method.name, steps=333, **settings)
    assert_same_numbers(shell.json(gridlab.Recipe.of(result).command()), result)


@pytest.mark.parametrize(
    "line",
    [
        "evaluate corners",
        "evaluate corners --sweeps 3",
        "evaluate 4x3 --policy ./best --start 3,1 --goal 4,2,-0.25",
        "learn 4x3 --temperature 0.5 --episodes 9",
        "learn 4x3 --exploration epsilon-greedy --temperature 0.5 --episodes 9",
        "learn 4x3 --method passive-td --given trials.txt",
        "learn 4x3 --method passive-td --given trials.txt --episodes 3 --policy ./best",
        "learn 4x3 --agent agent.py --set alpha=0.3 --max-steps 9 --seed 4 --episodes 9",
    ],
)
def test_the_command_in_a_report_gives_the_same_report(shell, line):
    Path("trials.txt").write_text(TRIALS)
    Path("best").write_text("[[0, 1, 1, -1], [0, -1, 3, -1], [0, 3, 3, 2]]")
    shutil.copy(ASSETS / "agents" / "example.py", "agent.py")
    report = shell.json(line)
    assert shell.json(report["recipe"]["command"]) == report


@pytest.mark.parametrize("name", [AWKWARD_NAME, "cliff"])
def test_a_files_name_stays_one_word_of_a_command(shell, name):
    gridlab.save(gridlab.load("4x3"), name)
    result = gridlab.solve(gridlab.load(Path(name)))
    command = gridlab.Recipe.of(result, Path(name)).command()
    assert words_of(command)[2] == f"./{name}"
    assert_same_numbers(shell.json(command), result)


def test_a_command_runs_in_this_computers_own_shell(shell):
    """That is sh or cmd.exe."""
    folder = Path("My work (a & b), é").absolute()
    folder.mkdir()
    gridlab.save(gridlab.load("4x3"), folder / "it's mine.toml")
    shutil.copy(ASSETS / "agents" / "example.py", folder / "my agent.py")
    report = shell.json(
        f'learn "{folder}/it\'s mine.toml" --agent "{folder}/my agent.py" --set alpha=0.3 '
        "--start 3,1 --living-reward -0.5 --episodes 9"
    )
    program = f'"{sys.executable}" -c "from gridlab.app.cli import main; main()"'
    command = report["recipe"]["command"].replace("gridlab", program, 1)
    assert json.loads(subprocess.check_output(f"{command} --json", shell=True)) == report


def test_a_run_that_no_command_repeats_says_why():
    world = gridlab.load("4x3")
    painted = gridlab.solve(world.paint((3, 1), gridlab.Cell(wall=True)))
    for result, source, words in [
        (painted, None, "Save it"),
        (painted, "4x3", "cells differ"),
        (gridlab.evaluate(world, gridlab.solve(world).policy), "4x3", "--policy"),
        (gridlab.learn(world, "passive-td", given=TRIALS), "4x3", "--given"),
    ]:
        with pytest.raises(gridlab.GridlabError, match=words):
            gridlab.Recipe.of(result, source).command()
