"""An agent from a file can harm only its own run, and leaves nothing behind."""

import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import CancelledError

import pytest
from sketch import sketch

import gridlab
from gridlab.core.learners.agents import process
from gridlab.core.learners.agents.process import end_agents, stop_agents

CORRIDOR = sketch("S+", noise=0)
SOURCE = """\
import os, random, socket, subprocess, sys, time
{top}
class Mine:
    def act(self, s):
        {act}
        return 1

    def learn(self, s, a, r, s_next, ended): ...
"""


@pytest.fixture
def write(tmp_path):
    def written(top="", act="pass"):
        file = tmp_path / "mine.py"
        file.write_text(SOURCE.format(top=top, act=act))
        return file

    return written


class Lifeline:
    """A connection that an agent opens, and that closes when no process holds it any longer."""

    def __init__(self, server):
        self._server = server
        server.settimeout(60)
        self.code = f"line = socket.create_connection({server.getsockname()})"

    def accept(self):
        self._line = self._server.accept()[0]

    def assert_closes(self):
        with self._line as line:
            line.settimeout(30)
            try:
                assert line.recv(1) == b""
            except ConnectionResetError:  # which is how Windows closes it
                return


@pytest.fixture
def lifeline():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield Lifeline(server)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"top": "while True: pass"}, r"time limit of 2 s(.|\n)*line 2"),
        ({"act": "while True: pass"}, r"time limit of 2 s(.|\n)*line 5, in act"),
        ({"act": "time.sleep(0.05)"}, "time limit of 2 s"),
        ({"act": "os._exit(3)"}, "exit status 3"),
        ({"top": "sys.exit()"}, "SystemExit"),
        ({"act": "raise KeyboardInterrupt"}, "KeyboardInterrupt"),
        ({"act": "input()"}, "EOFError"),
        ({"act": "os.kill(os.getpid(), 9)"}, "crashed|exit status"),
    ],
)
def test_a_loop_a_crash_or_an_exit_becomes_an_error(write, parts, cause):
    limit = 2 if "limit" in cause else None
    with pytest.raises(gridlab.AgentError, match=cause):
        gridlab.learn(CORRIDOR, gridlab.load_agent(write(**parts), limit), 1000)


def test_with_no_time_limit_a_slow_agent_runs_on_and_a_stuck_one_does_not(write, monkeypatch):
    slow = gridlab.load_agent(write(act="time.sleep(0.02)")).start(CORRIDOR)
    stuck = gridlab.load_agent(write(act="sum(range(10**18))")).start(CORRIDOR)  # holds the GIL
    monkeypatch.setattr(process, "ANSWER_SECONDS", 1.0)
    slow.advance(60)
    assert slow.episodes == 30
    with pytest.raises(gridlab.AgentError, match="no answer in 1 s"):
        stuck.advance(1)


def test_another_thread_can_stop_an_agent(write, lifeline):
    run = gridlab.load_agent(write(act=f"{lifeline.code}; time.sleep(999)")).start(CORRIDOR)
    threading.Thread(target=lambda: (lifeline.accept(), stop_agents())).start()
    with pytest.raises(gridlab.AgentError, match=r"was stopped\. It was here:\n.*line 5"):
        run.advance(1)
    lifeline.assert_closes()


def test_loading_can_be_cancelled_while_the_file_is_stuck(write, lifeline):
    def cancel():
        lifeline.accept()
        raise CancelledError

    with pytest.raises(CancelledError):
        gridlab.load_agent(write(top=f"{lifeline.code}; time.sleep(999)"), on_wait=cancel)
    lifeline.assert_closes()


def test_ending_all_agents_waits_for_one_that_is_already_leaving():
    before = set(threading.enumerate())
    leaving = process.AgentProcess("Mine")
    leaving.call("set_spare", False)
    del leaving
    end_agents()
    assert set(threading.enumerate()) <= before


def test_a_later_run_gets_a_new_process_and_all_can_be_ended_at_once(write, lifeline):
    before = set(threading.enumerate())
    agent = gridlab.load_agent(write(act=f"self.{lifeline.code}"))
    agent.start(CORRIDOR).step()
    lifeline.accept()
    lifeline.assert_closes()
    run = agent.start(CORRIDOR)
    assert run.step().action == 1
    end_agents()
    assert set(threading.enumerate()) <= before
    with pytest.raises(gridlab.AgentError, match="was stopped"):
        run.step()


def test_an_agents_files_are_flushed_when_a_script_ends(write, tmp_path):
    file = write(top="log = open('log.txt', 'w')", act="log.write('acted')")
    script = f"import gridlab as g; g.learn(g.load('4x3'), g.load_agent({str(file)!r}), steps=1)"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "log.txt").read_text() == "acted"


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_what_an_agent_has_started_ends_with_it(write, lifeline):
    helper = f"import socket, time; {lifeline.code}; time.sleep(99)"
    agent = gridlab.load_agent(write(act=f"subprocess.Popen([sys.executable, '-c', {helper!r}])"))
    run = agent.start(CORRIDOR)
    run.step()
    lifeline.accept()
    del run
    lifeline.assert_closes()


def test_a_stuck_agent_does_not_outlive_a_script_that_is_killed(write, lifeline):
    file = write(top=f"{lifeline.code}\nwhile True: pass")
    script = f"import gridlab; gridlab.load_agent({str(file)!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        lifeline.accept()
        parent.kill()
    lifeline.assert_closes()


def test_an_agent_can_print_import_its_neighbours_and_use_the_global_generator(write, tmp_path):
    (tmp_path / "helpers.py").write_text("WAYS = [1, 3]")
    file = write(
        "from helpers import WAYS", "print(s); os.write(1, b'!'); return random.choice(WAYS)"
    )
    agent = gridlab.load_agent(file)
    first, other, again = (gridlab.learn(CORRIDOR, agent, 9, seed=seed) for seed in (1, 2, 1))
    assert first.lengths.tolist() == again.lengths.tolist() != other.lengths.tolist()
