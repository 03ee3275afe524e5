import json
import shlex

import pytest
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
        assert run([*shlex.split(line), "--json"]) == 0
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
    carry_out = module.carry_out

    def interrupted(plan, executor, scheduler, report):
        def on_progress(so_far):
            report(so_far)
            if so_far.trials:
                raise KeyboardInterrupt

        return carry_out(plan, executor, scheduler, on_progress)

    monkeypatch.setattr(module, "carry_out", interrupted)
    assert run(["compare", "4x3", "--seeds", "10000"]) == 130
    assert "of 20,000 runs finished\nMethod" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("value-iteration", "is not a method of compare"),
        ("alpha=0.1 --alpha 0.2", "given twice"),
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
