import json
import shlex

import pytest
from commands import words_of
from PIL import Image

import gridlab
from gridlab.app.cli import compare as module
from gridlab.app.cli import run
from gridlab.core.support.assets import ASSETS

SHORT = "--seeds 2 --episodes 20"
AGENT = shlex.quote(str(ASSETS / "agents" / "example.py"))


@pytest.fixture
def compared(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compared(line):
        assert run([*words_of(line), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return compared


@pytest.mark.parametrize(
    "words",
    [
        "sarsa alpha=0.1,0.5",
        "--method sarsa --alpha 0.1,0.5",
        "sarsa:alpha=0.1,0.5",
        "--method sarsa:alpha=0.1 sarsa:alpha=1/2",
    ],
)
def test_every_way_to_sweep_gives_the_numbers_of_python(compared, words):
    expected = gridlab.compare(gridlab.load("4x3"), "sarsa", 2, 20, alpha=[0.1, 0.5])
    variants = compared(f"compare 4x3 {words} {SHORT}")["variants"]
    assert [v["returns"] for v in variants] == [s.returns.tolist() for s in expected.summaries]


@pytest.mark.parametrize(
    "words",
    [
        "q-learning,sarsa temperature=0.5,2.0 --seed 7 --noise 1/3",
        f"sarsa --agent {AGENT} alpha=0.3",
        "passive-td --policy random,best",
        "sarsa alpha=0.1,0.5 --against alpha --early 5 --measure rms",
        "--change-at 30 --change-to bridge --discount 0.8",
        f"sarsa --agent {shlex.quote(str(ASSETS / 'agents'))} --time-limit 50",
    ],
)
def test_the_recipes_command_repeats_the_comparison(compared, words):
    first = compared(f"compare 4x3 {words} {SHORT}")
    again = compared(first["recipe"]["command"].removeprefix("gridlab"))
    for variant in (*first["variants"], *again["variants"]):
        del variant["seconds_a_run"]
    assert first == again and len(first["variants"]) > 1


def test_it_saves_every_kind_of_file(compared, tmp_path, qapp):
    files = "--plot a.png --plot loss=b.csv --board c.svg --export d.csv --size 640x480"
    compared(f"compare cliff {SHORT} {files}")
    assert Image.open(tmp_path / "a.png").size == (640, 480)
    assert (tmp_path / "b.csv").read_text().startswith("curve,episode,utility lost at the start")
    assert "start utility −13.000" in (tmp_path / "c.svg").read_text("utf-8")
    assert len((tmp_path / "d.csv").read_text().splitlines()) == 3


def test_ctrl_c_prints_the_finished_runs(capsys, monkeypatch):
    run_design = module.run_design

    def interrupted(plan, executor, scheduler, report):
        def on_progress(so_far):
            report(so_far)
            if so_far.trials:
                raise KeyboardInterrupt

        return run_design(plan, executor, scheduler, on_progress)

    monkeypatch.setattr(module, "run_design", interrupted)
    assert run(["compare", "4x3", "--seeds", "10000"]) == 130
    assert "of 20,000 runs finished\nMethod" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("value-iteration", "is not a method of compare"),
        ("alpha=0.1 --alpha 0.2", "given twice"),
        ("--steps 5 --episodes 5", "Give one"),
        ("--change-at 5", "needs both"),
        ("--steps 5 --change-at 5 --change-to cliff", "from 1 to 4"),
        ("--change-at 5 --change-to racing-car", "cannot change into"),
        ("--against alpha", "Sweep one"),
        ("alpha=", "is empty"),
        ("q-learning:kappa=0.5", "Unknown setting of q-learning"),
        ("--plot los=a.png", "Did you mean 'loss'"),
        ("--export a.xlsx", "End its name with one of: .csv, .json"),
    ],
)
def test_bad_input_exits_2_with_one_message(capsys, words, message):
    assert run(["compare", "4x3", *words.split()]) == 2
    out, error = capsys.readouterr()
    assert message in error and not out


def test_a_figure_is_copied_changed_and_drawn(capsys, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    assert run(["figure"]) == 0 and "Figure 8.5" in capsys.readouterr().out
    copying = ["figure", "cliff", "--output", "mine.toml"]
    assert (run(copying), run(copying)) == (0, 2) and "--force" in capsys.readouterr().err
    line = "figure mine.toml seeds=2 alpha=0.1,0.2 --output a.svg --output a.csv"
    assert run(line.split()) == 0
    assert "SARSA α=0.2" in capsys.readouterr().out
    assert "Cliff walking" in (tmp_path / "a.svg").read_text("utf-8")
    assert len((tmp_path / "a.csv").read_text("utf-8").splitlines()) == 1 + 4 * 50 + 2
    assert run(["figure", "policy-evaluation", "strip=2", "--output", "b.svg"]) == 0
    assert "−1.750" in (tmp_path / "b.svg").read_text("utf-8")
