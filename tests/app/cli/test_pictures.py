import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import gridlab
from gridlab.app.cli import run


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plotted(line, kind):
    assert run([*line.split(), "--plot", f"{kind}=data.csv"]) == 0
    curves = {}
    for name, x, y, _ in list(csv.reader(Path("data.csv").read_text("utf-8-sig").splitlines()))[1:]:
        curves.setdefault(name, {})[float(x)] = float(y)
    return curves


def test_pictures_need_no_display():
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    line = "learn 4x3 --episodes 99 --plot a.svg --board q=b.pdf --board c.png --gif d.gif"
    command = [sys.executable, "-c", "from gridlab.app.cli import main; main()", *line.split()]
    subprocess.run([*command, "--size", "400x300"], env=bare, check=True, capture_output=True)
    assert "moving mean" in Path("a.svg").read_text("utf-8")
    assert Path("b.pdf").read_bytes().startswith(b"%PDF")
    assert Image.open("c.png").size == (400, 300) and Image.open("d.gif").n_frames > 8


def test_a_planners_plot_has_every_sweep():
    line = "solve 4x3 --method value-iteration --discount 0.9 --living-reward 0 --cell 3,3"
    curves = plotted(line, "utility")
    assert [curves["(3,3)"][n] for n in (1, 2, 3)] == pytest.approx([0, 0.72, 0.7848])
    assert curves["exact (3,3)"][0] == pytest.approx(0.85, abs=0.005)
    assert plotted(line, "residual")["largest change"][2] == pytest.approx(0.72)


def test_a_learners_plots_are_of_the_run_that_it_prints():
    world, line = gridlab.load("4x3"), "learn 4x3 --episodes 3000 --seed 2"
    early, whole = (gridlab.learn(world, episodes=n, seed=2) for n in (8, 3000))
    utilities = plotted(line, "utility")["(1,1)"]
    assert (utilities[8], utilities[3000]) == (early.start_utility, whole.start_utility)
    assert all(whole.lengths[int(x) - 1] == y for x, y in plotted(line, "length")["steps"].items())
    loss = plotted(line, "error")["policy loss"][3000]
    assert loss == pytest.approx(gridlab.policy_loss(world, whole.policy))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve 4x3 --gif sweeps=a.gif", "this run has none"),
        ("learn 4x3 --plot residual=a.png", "this run has none"),
        ("solve 4x3 --board visits=a.png", "Only a learner"),
        ("learn 4x3 --plot a.csv --cell 2,2", "is a wall"),
        ("learn 4x3 --board a.png --strip 1,2", "this run has none"),
        ("solve 4x3 --method value-iteration --strip 1,2", "Add --board"),
        ("solve 4x3 --method value-iteration --board a.png --strip 1,-2", "is not a sweep"),
        ("learn 4x3 --plot a.jpg", "End its name with"),
        ("learn 4x3 --plot a.png --size big", "like 1600x1000"),
        ("learn 4x3 --gif a.gif --size 4000x4000", "from 100 to 1,600"),
    ],
)
def test_what_cannot_be_drawn_is_refused_before_the_run(capsys, line, message):
    assert run(line.split()) == 2
    assert message in capsys.readouterr().err and not list(Path().iterdir())


def test_one_command_makes_a_question_and_its_key():
    line = "evaluate corners --strip 2,end --caption --board empty=sheet.svg --board key.svg"
    assert run(line.split()) == 0
    sheet, key = (Path(name).read_text("utf-8") for name in ("sheet.svg", "key.svg"))
    assert all(">Sweep 2<" in page and ">Policy evaluation<" in page for page in (sheet, key))
    assert all(number in key and number not in sheet for number in ("−1.750", "−22.000"))


def test_given_episodes_are_plotted_one_by_one():
    Path("exam.txt").write_text("33, right, -0.04, 43\n43, exit, 1, end\n" * 2)
    curves = plotted("learn 4x3 --given exam.txt --alpha 0.5 --cell 3,3", "utility")
    assert curves["(3,3)"] == {0: 0, 1: 0, 2: pytest.approx(0.22)}


def test_a_tables_states_are_plotted_by_name():
    curves = plotted(
        "solve racing-car --discount 0.5 --method value-iteration --cell warm", "utility"
    )
    assert [curves["warm"][n] for n in (0, 1, 2)] == [0, 1, 1.75]
    assert curves["exact warm"][0] == pytest.approx(2.5)
    line = "learn racing-car --discount 0.5 --steps 3000"
    assert plotted(line, "utility").keys() == {"cool", "warm", "exact cool", "exact warm"}
    assert plotted(line, "error").keys() == {"largest error", "policy loss"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--board a.png", "A table has no board"),
        ("--gif a.gif", "A table has no board"),
        ("--plot a.png --cell wram", "Did you mean 'warm'"),
    ],
)
def test_what_a_table_cannot_show_gets_a_message(capsys, options, message):
    assert run(f"solve racing-car --method value-iteration {options}".split()) == 2
    assert message in capsys.readouterr().err
