"""The commands on tables, and on worlds with items and other actions."""

from pathlib import Path

import pytest
from pytest import approx
from rich.text import Text

import gridlab
from gridlab.app.cli.terminal import show_grid

CAR = """s,a,s_next,p,r
cool,slow,cool,1,1
cool,fast,cool,0.5,2
cool,fast,warm,0.5,2
warm,slow,cool,0.5,1
warm,slow,warm,0.5,1
warm,fast,overheated,1,-10
"""
KEYED = gridlab.parse("k.D+\nS.##", signs={"k": "key", "D": "door"}).replace(noise=0, discount=1)


@pytest.fixture(autouse=True)
def files(shell):
    Path("car.csv").write_text(CAR)
    gridlab.save(KEYED, "keyed.toml")


def test_a_table_is_solved_under_its_own_names(shell):
    report = shell.json("solve car.csv --discount 0.5 --start warm")
    assert report["utilities"] == approx({"cool": 3.5, "warm": 2.5, "overheated": 0})
    assert (report["policy"]["cool"], report["start_utility"]) == ("fast", approx(2.5))
    assert shell.json(report["recipe"]["command"])["start_utility"] == approx(2.5)
    assert "warm        slow      2.500" in shell.text("solve car.csv --discount 0.5")


def test_a_table_is_evaluated_learned_and_followed(shell):
    assert shell.json("evaluate car.csv --discount 0.5 --policy slow")["start_utility"] == approx(2)
    assert shell.json("learn car.csv --discount 0.5 --steps 2e4")["quality"]["score"] == approx(1)
    chances = shell.json("evaluate car.csv --actions fast,fast")["chances"]
    assert chances == approx({"cool": 0.25, "warm": 0.25, "overheated": 0.5})
    Path("trip.txt").write_text("cool, fast, 2, warm\nwarm, fast, -10, overheated\n")
    text = shell.text("learn car.csv --method active-adp --given trip.txt")
    assert "warm  fast  overheated" in text


def test_explain_gives_the_next_sweeps_value(shell):
    line = "explain car.csv cool --discount 0.5 --sweeps 1"
    assert "U(cool) = 2.750" in shell.text(line)
    assert [action["q"] for action in shell.json(line)["actions"]] == approx([2, 2.75])
    random = shell.json("explain corners 2,4 --policy random --sweeps 2")
    assert random["backup"] == approx(-2.4375)
    assert shell.json("explain keyed.toml '2,2 [red key]'")["backup"] == approx(0.92)


def test_a_world_written_as_a_table_has_the_same_value(shell):
    shell.text("worlds 4x3 --action-set king --output king.csv")
    assert shell.json("solve king.csv")["start_utility"] == approx(0.627083, abs=1e-6)
    assert shell.text("worlds 4x3 --table").startswith("s,a,s_next,p,r")


def test_the_board_is_printed_for_the_situation_asked_for(shell):
    assert "12 states" in (first := shell.text("solve keyed.toml"))
    later = shell.text("solve keyed.toml --situation 'red key'")
    assert "Policy as an episode begins" in first
    assert "Policy [red key]\n2   →  →  →  *" in later


def test_signs_numbering_and_initial_values_come_from_options(shell):
    Path("codes.txt").write_text("4 0 3\n1 1 0\n")
    assert "--sign" in shell.refusal("solve codes.txt")
    line = "solve codes.txt --sign 1=wall --sign 0=floor --sign 4=start --sign 3=goal:10"
    assert shell.json(f"{line} --noise 0 --gamma 1")["start_utility"] == approx(9.92)
    ours = shell.json("solve frozen-lake")
    theirs = shell.json("solve frozen-lake --numbering frozen-lake --export lake.json")
    assert (ours["policy"][0][0], theirs["policy"][0][0]) == (3, 0)  # left
    report = shell.json("evaluate frozen-lake --policy lake.json")
    assert report["start_utility"] == approx(ours["start_utility"])
    warm = shell.json("learn frozen-lake --initial lake.json --steps 0")
    assert warm["start_utility"] == approx(ours["start_utility"])
    assert "--initial lake.json" in warm["recipe"]["command"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("car.csv", "gridlab solve car.csv"),
        ("solve car.csv --noise 0", "for grids"),
        ("solve car.csv --goal 1,1", "for grids"),
        ("solve car.csv --start hot", "cool"),
        ("solve car.csv --situation 'red key'", "whole"),
        ("evaluate car.csv --actions fast --board a.png", "no board"),
        ("solve keyed.toml --situation 'blue key'", "no blue key"),
        ("solve 4x3 --action-set left,rihgt", "'right'?"),
        ("solve 4x3 --numbering lake", "frozen-lake"),
        ("solve 4x3 --method value-iteration --initial missing.csv", "missing.csv"),
        ("explain 4x3 9,9", "(9,9)"),
        ("worlds --output all.toml", "one world"),
    ],
)
def test_what_does_not_apply_gets_a_message(shell, line, words):
    assert words in shell.refusal(line)


def test_a_map_with_too_many_coins_is_told_which_sign_to_make_floor(shell):
    Path("pac.lay").write_text(f"%P{'.' * 30}G%\n")
    assert ".=floor" in shell.refusal("solve pac.lay")
    assert "Solved" in shell.text("solve pac.lay --sign .=floor")


def test_the_terminal_shows_items_thin_walls_and_diagonals(capsys):
    world = KEYED.replace(actions="king").paint((2, 1), gridlab.Cell(barred=["left"]))
    best = gridlab.solve(world)
    show_grid(world, best.utilities, best.arrows, 2)
    text = Text.from_ansi(capsys.readouterr().out).plain
    assert all(part in text for part in ("k ", "D", "S ↑", "▏", "↖", "k key, D door"))
