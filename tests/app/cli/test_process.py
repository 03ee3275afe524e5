"""What only a real process shows: imports, signals, pipes and terminals."""

import errno
import io
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version

import pytest
from rich.text import Text

from gridlab.app.cli import run
from gridlab.core.formats.workspaces.files import read_workspace

GRIDLAB = [sys.executable, "-c", "from gridlab.app.cli import main; main()"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def test_help_and_version_load_nothing_heavy():
    script = (
        "import sys; from gridlab.app.cli import COMMANDS, run\n"
        "for words in (['--help'], *([name, '--help'] for name in COMMANDS), ['--version']):\n"
        "    run(words)\n"
        "print({'numba', 'scipy', 'PySide6'} & sys.modules.keys())"
    )
    lines = subprocess.run([sys.executable, "-c", script], **PIPES).stdout.splitlines()
    assert lines[-2:] == [f"gridlab {version('gridlab')}", "set()"]


def test_a_small_solve_loads_neither_the_compiler_nor_scipys_algebra(monkeypatch):
    monkeypatch.delenv("GRIDLAB_KERNELS", raising=False)
    script = (
        "import sys; from gridlab.app.cli import run; run(['solve', '4x3'])\n"
        "print({'numba.np.arraymath', 'scipy.linalg'} & sys.modules.keys())"
    )
    out = subprocess.run([sys.executable, "-c", script], **PIPES).stdout
    assert out.endswith("0.705308\nset()\n")


@posix
def test_long_work_reports_progress_and_ctrl_c_keeps_what_was_learned(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    command = [*GRIDLAB, "learn", "portals", "--steps", "1e14", "--json", "--export", "old.csv"]
    command += ["--save", "run.gridlab"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # if ours is ignored
        **PIPES,
    ) as process:
        try:
            while "episodes" not in (line := process.stderr.readline()):
                assert line
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, err.strip().splitlines()[-1]) == (130, "Interrupted.")
    assert json.loads(out)["steps"] == read_workspace(tmp_path / "run.gridlab").resume().steps > 0
    assert "Traceback" not in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.csv", "run.gridlab"]
    assert (tmp_path / "old.csv").read_text() == "old"


def test_a_reader_that_leaves_early_causes_no_complaint():
    with subprocess.Popen([*GRIDLAB, "worlds", "--json"], **PIPES) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_pipe_that_closes_in_the_manner_of_windows_causes_none_either(capsys, monkeypatch):
    class Closed(io.StringIO):
        def flush(self):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    assert (run(["worlds"]), capsys.readouterr().err) == (1, "")


@pytest.mark.skipif(not os.path.lexists("/dev/full"), reason="needs /dev/full")
def test_output_to_a_full_disk_gets_one_message():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*GRIDLAB, "worlds"], **{**PIPES, "stdout": full})
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)


def in_terminal(*words):
    ours, theirs = os.openpty()
    env = {**os.environ, "TERM": "xterm-256color", "NO_COLOR": "", "COLUMNS": "80", "LINES": "24"}
    output = b""
    with subprocess.Popen([*GRIDLAB, *words], stdout=theirs, env=env):
        os.close(theirs)
        with suppress(OSError):  # how Linux reports the end
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return Text.from_ansi(output.decode().replace("\r", ""))


@posix
def test_a_terminal_gets_a_coloured_grid_with_numbers_that_fit():
    shown = in_terminal("solve", "cliff")
    assert "−14.0 −13.0" in shown.plain
    assert max(map(len, shown.plain.splitlines())) <= 80
    assert len({span.style.bgcolor for span in shown.spans}) > 3
