import json
from pathlib import Path

import pytest
from commands import words_of
from PIL import Image

import gridlab
from gridlab.app.cli import COMMANDS
from gridlab.core.formats.worlds.files import BUILTIN_NAMES
from gridlab.core.registry import METHODS
from gridlab.core.support.assets import ASSETS

TRIALS = "11 12 13 12 13 23 33 43\n11 12 13 23 33 32 33 43\n11 21 31 32 42\n"


def test_solve_prints_plain_text_in_a_pipe(shell):
    text = shell.text("solve 4x3 --q --decimals 4")
    assert "1  ↑  ←  ←  ←\n" in text
    assert "1  0.7053  0.6553  0.6114   0.3879\n" in text
    assert "(1,1)   0.7053" in text
    assert "\x1b" not in text


def test_json_has_utilities_as_rows(shell):
    rows = shell.json("solve 4x3")["utilities"]
    assert rows[1] == pytest.approx([0.762, None, 0.660, -1], abs=1e-3)
    assert shell.json("solve 4x3 --living-reward 0.1")["utilities"][1] == ["inf", None, "inf", -1]


def test_rules_can_be_overridden(shell):
    line = "solve 4x3 --discount 9/10 --living-reward 0 --method value-iteration --sweeps 2"
    assert shell.json(line)["utilities"][0][2] == pytest.approx(0.72)
    entry = shell.json("solve 4x3 --reward-timing entry")
    assert entry["start_utility"] == pytest.approx(0.745308, abs=2e-6)


def test_start_and_goal_make_an_imported_map_usable(shell):
    Path("city.map").write_text("type octile\nheight 2\nwidth 3\nmap\n...\n.@.\n")
    assert "--goal X,Y" in shell.text("solve city.map")
    line = "solve city.map --start 1,1 --goal 3,1,10 --noise 0 --living-reward -1"
    assert shell.json(line)["start_utility"] == pytest.approx(6)


@pytest.mark.parametrize(
    ("text", "words"),
    [("#", "no cell"), ("+", "no cell"), (".", "-0.8"), ("S#+", "-0.8")],
)
def test_a_world_with_little_to_do_works_or_says_why(shell, text, words):
    Path("odd").write_text(text)
    for command in ("solve", "evaluate"):
        assert words in shell.text(f"{command} odd")


def test_evaluate_is_exact_unless_sweeps_are_asked_for(shell):
    assert shell.json("evaluate corners")["utilities"][0] == pytest.approx([0, -14, -20, -22])
    swept = shell.json("evaluate corners --sweeps 1 --update in-place")
    assert swept["utilities"][0] == [0, -1, -1.25, -1.3125]


def test_evaluate_reads_an_exported_policy_and_tells_its_quality(shell):
    shell.text("solve 4x3 --export best.csv")
    report = shell.json("evaluate 4x3 --policy best.csv")
    assert report["start_utility"] == pytest.approx(0.705308, abs=2e-6)
    assert report["quality"]["worst_cell"] is None
    text = shell.text("evaluate corners --policy random")
    assert "the best earns -2.000000" in text
    assert "(1,4) 0.5" in text


def test_a_list_of_actions_reaches_the_goal_with_the_published_chance(shell):
    line = "evaluate 4x3 --actions up,up,right,right,right"
    assert "Ended at (4,3): 0.32776\n" in shell.text(line)
    assert shell.json(line)["chances"][0][3] == pytest.approx(0.32776)


def test_breakpoints_lists_the_eight_of_4x3(shell):
    points = shell.json("breakpoints 4x3 --to 0")["breakpoints"]
    assert (len(points), points[0]["value"]) == (8, pytest.approx(-1.649707, abs=1e-6))
    assert "-0.022145: (4,1) ← to ↓" in shell.text("breakpoints 4x3 --from -0.025 --to 0")


def test_learn_gives_the_numbers_that_python_does(shell):
    run = gridlab.learn(gridlab.load("cliff"), "sarsa", episodes=30, seed=2**53 + 1, alpha=0.5)
    line = f"learn cliff --method sarsa --episodes 30 --seed {2**53 + 1} --alpha 1/2"
    assert shell.json(line)["returns"] == run.returns.tolist()


def test_given_episodes_are_all_that_a_learner_sees(shell):
    Path("trials.txt").write_text(TRIALS)
    report = shell.json("learn 4x3 --method direct-utility --given trials.txt")
    assert report["start_utility"] == pytest.approx(0.093333, abs=1e-6)
    assert report["steps"] == len(report["updates"]) == 21


def test_many_given_episodes_are_all_learned_from_as_in_python(shell):
    Path("many.txt").write_text(TRIALS * 50)
    report = shell.json("learn 4x3 --method passive-adp --given many.txt")
    run = gridlab.learn(gridlab.load("4x3"), "passive-adp", given=TRIALS * 50)
    assert (report["steps"], len(report["updates"])) == (1050, 1000)
    assert report["start_utility"] == run.start_utility


def test_given_episodes_show_their_arithmetic_and_their_model(shell):
    Path("exam.txt").write_text("(3,3), right, -2, (4,3)\n")
    assert "0 + 0.5 × (-2 - 0) = -1" in shell.text("learn 4x3 --given exam.txt --alpha 0.5")
    (row,) = shell.json("learn 4x3 --method passive-adp --given exam.txt")["model"]
    assert (row["s"], row["s_next"], row["probability"], row["reward"]) == ([3, 3], [4, 3], 1, -2)


def test_a_learner_is_told_that_no_terminal_can_be_reached(shell):
    Path("shut").write_text("S#+")
    assert "No terminal can be reached" in shell.text("learn shut --episodes 2")


def test_what_an_agent_prints_stays_out_of_the_json(shell):
    example = (ASSETS / "agents" / "example.py").read_text("utf-8")
    Path("chatty.py").write_text(f"{example}\nprint('hello')\n", "utf-8")
    report = shell.json("learn 4x3 --agent chatty.py --episodes 5 --set alpha=0.5 --epsilon 0.3")
    assert {"alpha": 0.5, "epsilon": 0.3}.items() <= report["recipe"]["settings"].items()


def test_a_fault_in_an_agent_shows_its_traceback(shell):
    Path("a.py").write_text("class A:\n def act(self, s): 1 / 0\n def learn(self, *step): pass")
    message = shell.refusal("learn 4x3 --agent a.py")
    assert 'a.py", line 2' in message
    assert "ZeroDivisionError" in message


def test_worlds_and_methods_are_listed(shell):
    assert [world["name"] for world in shell.json("worlds")] == list(BUILTIN_NAMES)
    assert gridlab.parse(shell.text("worlds cliff")) == gridlab.load("cliff")
    assert [method["name"] for method in shell.json("methods")] == list(METHODS)
    assert all(name in shell.text("methods") for name in METHODS)
    assert "--alpha" in shell.text("methods sarsa")


def test_generate_prints_or_saves_the_world(shell):
    shell.text("generate maze 9x5 --seed 3 --output maze.toml")
    printed = gridlab.parse(shell.text("generate maze 9x5 --seed 3"))
    assert printed == gridlab.load("maze.toml") == gridlab.generate("maze", 9, 5, 3)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_examples(shell, command):
    assert f"Examples:\n    gridlab {command}" in shell.text(f"{command} --help")
    assert shell.text(f"help {command}") == shell.text(f"{command} -h")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("slove 4x3", "'solve'?"),
        ("solve", "WORLD"),
        ("solve 4x4", "'4x3'?"),
        ("solve missing.toml", "missing.toml"),
        ("solve 4x3 --discont 1", "--discount"),
        ("solve 4x3 --discount 1.5", "from 0 to 1"),
        ("solve 4x3 --noise nan", "--noise"),
        ("solve 4x3 --slip 1,2", "left, right, back and stay"),
        ("solve 4x3 --goal 2,2", "is a wall"),
        ("solve 4x3 --start 0,0", "bottom left"),
        ("solve 4x3 --start 3", "X,Y"),
        ("solve 4x3 --sweeps 2", "value-iteration"),
        ("solve 4x3 --method sarsa", "gridlab learn"),
        ("solve 4x3 --export policy.xlsx", ".csv"),
        ("solve 4x3 --export nowhere/policy.csv", "folder"),
        ("evaluate 4x3 --policy bets", "best"),
        ("evaluate 4x3 --actions up,rihgt", "'right'?"),
        ("evaluate 4x3 --actions up --policy best", "Leave one out"),
        ("breakpoints 4x3 --vary wind", "noise"),
        ("learn 4x3 --method value-iteration", "gridlab solve"),
        ("learn 4x3 --episodes 1.5", "--episodes"),
        ("learn 4x3 --alpha 2", "alpha"),
        ("learn 4x3 --policy best", "passive-td"),
        ("learn 4x3 --epsilon 0.1 --temperature 1", "Leave one out"),
        ("learn 4x3 --given missing.csv", "missing.csv"),
        ("learn 4x3 --agent missing.py", "missing.py"),
        ("learn 4x3 --set alpha=1", "--alpha"),
        ("generate maze 5000", "2,048"),
    ],
)
def test_bad_input_exits_2_with_one_message(shell, line, words):
    message = shell.refusal(line)
    assert words in message
    assert message.count("\n") == 1


@pytest.mark.parametrize(
    "line", ["solve mine.txt --export ./mine.txt", "learn 4x3 --given mine.txt --export mine.txt"]
)
def test_an_export_never_replaces_what_the_command_reads(shell, line):
    Path("mine.txt").write_text("S.+")
    assert "another name" in shell.refusal(line)
    assert Path("mine.txt").read_text() == "S.+"


def test_pictures_come_from_every_kind_of_run(shell, qapp):
    shell.text("evaluate 4x3 --actions up,up --board chances.png")
    shell.text("evaluate corners --sweeps 3 --cell 2,4 --plot sweeps.csv")
    shell.text("learn 4x3 --episodes 5 --board visits=visits.svg")
    with Image.open("chances.png") as image:
        command = json.loads(image.info["Description"])["command"]
    assert " ".join(words_of(command)) == (
        "gridlab evaluate 4x3 --method policy-evaluation --actions up,up"
    )
    assert "-1.75" in Path("sweeps.csv").read_text("utf-8")
    assert "gridlab learn 4x3" in Path("visits.svg").read_text("utf-8")


def test_a_name_cannot_steer_the_terminal(shell):
    gridlab.save(gridlab.load("4x3").replace(name="a\x1b]0;b\x07\rc"), "w.toml")
    text = shell.text("solve w.toml") + shell.refusal("solve 'x\x1b[2J.toml'")
    assert text.replace("\n", "").isprintable()
