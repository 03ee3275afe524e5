"""A class's agents: each file has its row, and a fault costs only its own."""

import csv
import pickle
import signal
import subprocess
import sys
import time

import pytest

import gridlab
from gridlab.core.experiment.agents import load_agents
from gridlab.core.support.assets import ASSETS

WORLD = gridlab.load("4x3")
EXAMPLE = (ASSETS / "agents" / "example.py").read_text("utf-8")


def acting(body):
    return f"import os\nclass A:\n def learn(*_): pass\n def act(self, s):\n  {body}\n"


def folder_of(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_text(text, "utf-8")
    return path


def test_each_file_has_a_row_with_its_score_or_its_error(tmp_path):
    files = {
        "=1+1.py": EXAMPLE,
        "ada/agent.py": EXAMPLE,
        "crash.py": acting("os._exit(3)"),
        "exit.py": "raise SystemExit('@SUM(A1)')",
        "late.py": acting("return 1 // 0"),
        "typo.py": "clas A: pass",
    }
    litter = dict.fromkeys(("._ada.py", "__MACOSX/ada.py", "notes.txt"), "?")
    agents = load_agents(folder_of(tmp_path, files | litter))
    result = gridlab.compare(WORLD, agents, seeds=2, episodes=200)
    gridlab.export_comparison(result, tmp_path / "marks.csv")
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert result.complete and [row["label"] for row in rows] == ["'=1+1.py", *list(files)[1:]]
    assert b"pathlib" not in pickle.dumps(result.design)  # which another system could not read
    assert float(rows[0]["final_score"]) == float(rows[1]["final_score"]) > 0.5
    assert [(row["runs"], row["final_score"]) for row in rows[2:]] == [("0", "")] * 4
    assert [row["error"] for row in rows] == [
        "",
        "",
        "crash.py ended its process, with exit status 3.",
        "SystemExit: @SUM(A1) (line 1, in <module>)",
        "ZeroDivisionError: integer division or modulo by zero (line 5, in act)",
        "SyntaxError: invalid syntax (line 1)",
    ]


def test_loops_are_stopped_at_the_time_limit(tmp_path):
    files = {"at_import.py": "while True: pass", "in_act.py": acting("while True: pass")}
    agents = load_agents(folder_of(tmp_path, files), time_limit=1)
    result = gridlab.compare(WORLD, ["sarsa", *agents], seeds=50, episodes=10)
    assert len(result["sarsa"].trials) == 50
    assert all("time limit of 1 s" in result[name].failure.brief for name in files)


def test_two_files_whose_classes_share_a_name_go_by_their_own(tmp_path):
    files = dict.fromkeys(("a/agent.py", "b/agent.py", "c.py"), EXAMPLE)
    paths = [folder_of(tmp_path, files) / name for name in files]
    assert [agent.name for agent in load_agents(paths[0])] == ["MyAgent"]
    names = [agent.name for agent in load_agents(paths)]
    assert names == [paths[0].as_posix(), paths[1].as_posix(), "c.py"]


@pytest.mark.parametrize(("name", "message"), [("", "has none"), ("nobody.py", "There is no")])
def test_a_path_with_no_agent_gets_a_message(tmp_path, name, message):
    with pytest.raises(gridlab.GridlabError, match=message):
        load_agents(tmp_path / name)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize("when", [str, acting])
def test_ctrl_c_does_not_wait_for_a_stuck_agent(tmp_path, when):
    begun = tmp_path / "begun"
    stuck = f"open({str(begun)!r}, 'w').close(); __import__('time').sleep(999)"
    folder_of(tmp_path, {"stuck.py": when(stuck)})
    words = ["compare", "4x3", "--agent", str(tmp_path), "--time-limit", "999"]
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    program += "from gridlab.app.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *words]) as process:
        while not begun.exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
