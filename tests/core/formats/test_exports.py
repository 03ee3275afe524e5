import csv
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import words_of
from sketch import sketch

import gridlab
from gridlab import GridlabError, Policy, World
from gridlab.app.cli import run
from gridlab.core.formats.display.frames import Frames, text_frame
from gridlab.core.formats.exports.files import POLICY_FORMATS
from gridlab.core.support import shell

NAME = '=1+1 </text><b>&amp; $x^2$ 50% \\input{x} "é ą 迷 γ"\n\x1b[31m `id`'


@pytest.fixture(scope="module")
def best():
    return gridlab.solve(gridlab.load("4x3"))


def exported(result, path):
    gridlab.export_policy(result, path)
    return path.read_text("utf-8")


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def recipe_in(path):
    if path.suffix == ".npz":
        return json.loads(str(np.load(path)["recipe"]))
    if path.suffix == ".csv":
        return json.loads(table(path)[0]["recipe"])
    if path.suffix == ".json":
        return json.loads(path.read_bytes())["recipe"]
    return json.loads(re.search("Recipe: (.*)", path.read_text("utf-8"))[1])


def test_csv_has_a_row_for_each_cell_with_every_digit(best, tmp_path):
    gridlab.export_policy(best, tmp_path / "p.csv")
    rows = {(int(row["x"]), int(row["y"])): row for row in table(tmp_path / "p.csv")}
    start, wall, pit = rows[1, 1], rows[2, 2], rows[4, 2]
    assert (len(rows), start["cell"], start["action"]) == (12, "start", "up")
    assert [float(start[key]) for key in ("utility", "q_left")] == [
        best.utilities[2, 0],
        best.q[2, 0, 3],
    ]
    assert (wall["utility"], pit["action"], float(pit["utility"])) == ("", "", -1)


def test_json_is_strict_and_spells_out_infinities(tmp_path):
    world = sketch(".#$#+", {"$": gridlab.Cell(reward=1)}, discount=1)
    text = exported(gridlab.solve(world), tmp_path / "p.json")
    document = json.loads(text, parse_constant=pytest.fail)
    assert document["utilities"] == [["-inf", None, "inf", None, 1]]
    assert document["start_utility"] is None


def test_minus_infinity_is_no_formula_in_csv_and_still_a_number(tmp_path):
    gridlab.export_policy(gridlab.solve(sketch(".#+", discount=1)), tmp_path / "p.csv")
    utility = table(tmp_path / "p.csv")[0]["utility"]
    assert (utility[0], float(utility)) == (" ", -np.inf)


@pytest.mark.parametrize("suffix", [".txt", ".tex"])
def test_a_key_for_two_sweeps_says_so_and_tells_its_q_values_apart(tmp_path, suffix):
    result = gridlab.solve(gridlab.load("4x3"), "value-iteration", sweeps=2)
    text = exported(result, tmp_path / f"key{suffix}")
    assert "Utilities after 2 sweeps" in text
    assert "Q-values that look one step ahead to the utilities after 2 sweeps" in text


def test_a_command_made_on_windows_suits_both_of_its_shells(monkeypatch):
    monkeypatch.setattr(shell.sys, "platform", "win32")
    words = ["solve", r"C:\My files\a&b.toml", "--goal", "4,3", "--living-reward", "-0.04", "a (1)"]
    typed = r'solve "C:\My files\a&b.toml" --goal "4,3" --living-reward -0.04 "a (1)"'
    assert shell.runnable_command(words) == typed
    for name in ("$(calc).toml", "%PATH%.toml", "a`b", 'a"b'):
        with pytest.raises(GridlabError, match="Rename"):
            shell.runnable_command(["solve", name])


def test_npz_holds_the_arrays_and_needs_no_pickle(best, tmp_path):
    gridlab.export_policy(best, tmp_path / "P.NPZ")
    arrays = dict(np.load(tmp_path / "P.NPZ", allow_pickle=False))
    for name in ("utilities", "policy", "q"):
        np.testing.assert_array_equal(arrays[name], getattr(best, name))


def test_text_shows_the_published_policy_and_utilities(best, tmp_path):
    for text in (exported(best, tmp_path / "p.txt"), repr(best)):
        assert "3  →  →  →  *\n2  ↑  #  ↑  *\n1  ↑  ←  ←  ←\n" in text
        assert "2  0.762      #  0.660  -1.000\n" in text


@pytest.mark.parametrize("suffix", POLICY_FORMATS)
def test_each_export_carries_what_repeats_it(tmp_path, suffix):
    world = sketch("..+ / S#-", name=NAME, noise=1 / 3)
    result = gridlab.learn(world, "sarsa", steps=501, seed=7, alpha=0.1 + 0.2)
    gridlab.export_policy(result, tmp_path / f"p{suffix}")
    recipe = recipe_in(tmp_path / f"p{suffix}")
    again = gridlab.learn(
        gridlab.parse(recipe["world"]["text"]),
        recipe["method"],
        steps=recipe["steps"],
        **recipe["settings"],
    )
    assert re.match(r"\d+\.\d+", recipe["version"])
    assert (again.world, again.q.tobytes()) == (world, result.q.tobytes())


def test_a_large_recipe_is_whole_in_json_and_fits_one_cell_in_csv(tmp_path):
    world = World.blank(150, 140, discount=0.5)
    result = gridlab.evaluate(world, Policy(np.full(world.shape, 7, np.uint8)))
    for name in ("p.csv", "p.json"):
        gridlab.export_policy(result, tmp_path / name)
    assert len(table(tmp_path / "p.csv")[0]["recipe"]) < 32_767
    assert gridlab.parse(recipe_in(tmp_path / "p.json")["world"]["text"]) == world


def test_a_name_stays_text_in_csv_pictures_and_plain_text(tmp_path):
    result = gridlab.solve(sketch("S+", name=NAME))
    gridlab.export_policy(result, tmp_path / "p.csv")
    assert not any(
        cell.startswith("=") for row in table(tmp_path / "p.csv") for cell in row.values()
    )
    for svg in (result._repr_svg_(), result.world._repr_svg_()):
        assert any(text.startswith(NAME[:20]) for text in ElementTree.fromstring(svg).itertext())
    assert "\x1b" not in exported(result, tmp_path / "p.txt") + repr(result)


def test_a_name_stays_text_in_latex(tmp_path):
    title = exported(gridlab.solve(sketch("S+", name=NAME)), tmp_path / "p.tex").splitlines()[2]
    assert r"\$x\textasciicircum{}2\$ 50\% \textbackslash{}input\{x\}" in title


@pytest.mark.parametrize("suffix", [".json", ".npz"])
def test_a_linear_learners_weights_are_exported(tmp_path, suffix):
    run, path = gridlab.learn(gridlab.load("4x3"), "linear-td", episodes=3), tmp_path / f"w{suffix}"
    gridlab.export_policy(run, path)
    if suffix == ".json":
        assert json.loads(path.read_text("utf-8"))["weights"] == run.weights
    else:
        with np.load(path) as arrays:
            assert json.loads(arrays["weights"].item()) == run.weights


def test_latex_has_every_situation_or_says_how_many_it_leaves_out(tmp_path):
    def written(row):
        world = sketch(row, {"c": gridlab.Cell(coin=5)}, noise=0, discount=1, living_reward=-1)
        gridlab.export_policy(gridlab.solve(world), tmp_path / "p.tex")
        return (tmp_path / "p.tex").read_text("utf-8")

    before, after = written("Sc+").split("Utilities {[}took (2,1)]")
    assert "4.000" in before and "4.000" not in after and "Q-values {[}took (2,1)]" in after
    assert "Left out: 511 later situations" in written("Sccccccccc+")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["4x3", "cliff", "expedition", "windy-king", "dungeon", "gambler"])
def test_latex_compiles_and_fits_the_page(tmp_path, name):
    gridlab.export_policy(gridlab.solve(gridlab.load(name).replace(name=NAME)), tmp_path / "p.tex")
    report = r"\documentclass{article}\begin{document}\input{p}\end{document}"
    (tmp_path / "report.tex").write_text(report)
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "report"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"Overfull" in done.stdout) == (0, False), done.stdout[-2000:]


def test_a_notebook_picture_has_the_numbers_or_else_stays_small(best):
    assert {"0.705", "−1.000", "↑"} <= set(ElementTree.fromstring(best._repr_svg_()).itertext())
    assert len(gridlab.generate("rooms", 2048, 300)._repr_svg_()) < 1_000_000


def test_an_export_that_cannot_be_made_leaves_the_old_file(best, tmp_path):
    (tmp_path / "p.tex").write_text("old")
    with pytest.raises(GridlabError, match="64×64"):
        gridlab.export_policy(gridlab.solve(World.blank(65, 1)), tmp_path / "p.tex")
    with pytest.raises(GridlabError, match=r"\.csv"):
        gridlab.export_policy(best, tmp_path / "p.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", [".txt", ".tex"])
def test_an_answer_key_states_every_rule_that_its_numbers_rest_on(tmp_path, suffix):
    world = gridlab.load("portals").paint([(1, 1), (1, 2)], gridlab.Cell(noise=0.6, wind=(0, 2)))
    gridlab.export_policy(gridlab.solve(world), tmp_path / f"key{suffix}")
    text = (tmp_path / f"key{suffix}").read_text("utf-8")
    assert "(2,5): portal to (2,1), reward 10" in text
    assert "(1,2) (1,1): wind 0 along x and 2 along y, noise 0.6" in text
    assert "Bump reward" in text


@pytest.mark.parametrize(
    "problem",
    [
        gridlab.load("racing-car").replace(discount=0.9, starts="warm"),
        gridlab.load("coins").replace(actions=["king", "stay"]),
    ],
    ids=["table", "coins"],
)
def test_the_command_repeats_a_run_on_any_problem(problem, capsys):
    result = gridlab.solve(problem)
    assert not run([*words_of(gridlab.Recipe.of(result).command())[1:], "--json"])
    assert json.loads(capsys.readouterr().out)["start_utility"] == result.start_utility


def test_cut_episodes_are_counted_in_text_and_json(tmp_path):
    result = gridlab.learn(gridlab.load("cliff"), "sarsa", episodes=7, max_steps=3)
    assert "7 episodes (7 cut short by the step limit)" in exported(result, tmp_path / "p.txt")
    assert json.loads(exported(result, tmp_path / "p.json"))["cuts"] == 7


def test_a_table_is_exported_under_its_own_names(tmp_path):
    result = gridlab.solve(gridlab.load("racing-car"))
    document = json.loads(exported(result, tmp_path / "p.json"))
    assert document["policy"] == {"cool": "fast", "warm": "slow", "overheated": None}
    assert document["q"]["warm"] == pytest.approx({"slow": 2.5, "fast": -10})
    assert "cool & fast & 3.500" in exported(result, tmp_path / "p.tex")
    assert "warm        slow      2.500" in repr(result)


def test_pictures_show_the_items_of_the_situation():
    world = sketch("Sc.g", {"c": gridlab.Cell(coin=7), "g": gridlab.Cell(ghost=-3)})
    assert {"+7", "−3"} <= set(ElementTree.fromstring(world._repr_svg_()).itertext())
    later = world.layout.state(gridlab.State(1, 1, coins=((2, 1),), ghosts=((3, 1),)))
    assert [text_frame(world, s) for s in (0, later)] == ["@c.g\n", "@.g.\n"]
    before, after = (Frames(world).with_robot(s) for s in (0, later))
    changed = (before != after).reshape(64, 4, -1).any(axis=(0, 2))
    assert changed.tolist() == [False, True, True, True]
