"""The real program, in a process of its own."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from pilot import until

MAIN = [sys.executable, "-c", "from gridlab.app.cli import main; main()"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="X11")
xvfb = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="no Xvfb")


def environment(**changes):
    unwanted = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return {name: value for name, value in os.environ.items() if name not in unwanted} | changes


@pytest.fixture
def display():
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "1366x768x24", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with os.fdopen(read) as number:
            yield f":{number.readline().strip()}"
        server.terminate()


def xdotool(display, *words):
    done = subprocess.run(
        ["xdotool", *words],
        env=environment(DISPLAY=display),
        capture_output=True,
        text=True,
        timeout=60,
    )
    return done.stdout.strip()


def focus(display):
    window = until(lambda: xdotool(display, "search", "--onlyvisible", "--name", "Gridlab$"), 60)
    xdotool(display, "windowfocus", "--sync", window)
    time.sleep(0.5)
    return window


@xvfb
def test_the_window_runs_and_quits_cleanly_in_mid_run(qapp, home, display):
    scaled = environment(DISPLAY=display, QT_SCALE_FACTOR="1.5")
    with subprocess.Popen([*MAIN, "cliff"], env=scaled, stderr=subprocess.PIPE, text=True) as app:
        try:
            window = focus(display)
            until(lambda: "Cliff" in xdotool(display, "getwindowname", window), 60)
            xdotool(display, "key", "m", "space", "sleep", "1", "key", "ctrl+q")
            assert (app.communicate(timeout=120)[1], app.returncode) == ("", 0)
        finally:
            app.kill()


@linux
@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({}, "There is no display"),
        ({"DISPLAY": ":64999"}, "does not answer"),
        ({"QT_QPA_PLATFORM": "missing"}, "sudo apt install"),
    ],
)
def test_when_no_window_can_open_the_user_gets_the_remedy(home, changes, remedy):
    done = subprocess.run(
        MAIN, env=environment(**changes), capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, remedy in done.stderr) == (2, True), done.stderr


def test_the_window_opens_without_numba_or_scipy(home):
    program = """
import sys
from PySide6.QtWidgets import QApplication
from gridlab.app.window.main_window import Window
app, window = QApplication(), Window()
window.grab()
print(sorted({"numba", "scipy", "PIL"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.strip() == "[]"


def test_the_type_has_the_same_size_before_and_after_a_change_of_theme(home):
    program = """
from PySide6.QtWidgets import QApplication
from gridlab.app.window.main_window import Window
app, window = QApplication(), Window()
for mode in ("light", "dark"):
    window.grab()
    print(window.board_panel.board.font().pointSizeF())
    window.app_state.appearance.choose(mode)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    before, after = done.stdout.split()
    assert before == after
