"""The real window: learning in it, its frames, its answers to input, and its launch.

It uses the display if there is one (try `xvfb-run`), and otherwise paints off screen.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from timing import duration, header, row, target, timed, times

sys.path.append(str(Path(__file__).parents[1] / "support"))

from pilot import Pilot, rest, until
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

import gridlab
from gridlab.app.play.levels.chapters import all_levels
from gridlab.app.window.launch import prepare_for_threads
from gridlab.app.worker.reference import SCORED_STATES, state_count
from gridlab.core.world.cell import WALL

STEPS = 100
BARE = """
import os, pyqtgraph as pg
app, plot = pg.mkQApp(), pg.PlotWidget()
plot.plot([1, 3, 2])
plot.resize(1366, 740)
plot.paintEvent = lambda event, paint=plot.paintEvent: (paint(event), os._exit(0))
plot.show()
app.exec()
"""
OURS = """
import os, sys
from gridlab.app import cli
from gridlab.app.window.precompile import Precompiler
Precompiler.start = lambda self: os._exit(0)
cli.main()
"""


def run(options):
    in_own_process("measure", str(int(options.quick)))


def in_own_process(function, *words):
    """Other sections may have started Qt without widgets, or left threads behind."""
    with tempfile.TemporaryDirectory() as home:
        platform = {} if "DISPLAY" in os.environ else {"QT_QPA_PLATFORM": "offscreen"}
        environment = {**os.environ, **platform, "GRIDLAB_HOME": home}
        subprocess.run([sys.executable, __file__, function, *words], env=environment, check=True)


def city(side):
    return gridlab.generate("rooms", side, side, seed=1).replace(discount=0.999)


def show(pilot, world, method):
    pilot.app_state.document.open(world)
    pilot.app_state.choices.choose(method)
    pilot.settle()
    until(lambda: pilot.window.workbench.marks.complete)


@contextmanager
def stalls():
    """Collects the gaps between turns of the window's event loop."""
    ticks = [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    gaps = []
    yield gaps
    timer.stop()
    gaps += [b - a for a, b in zip(ticks, [*ticks[1:], time.perf_counter()], strict=True)]


def pause_seconds(pilot):
    """From the key until the board has been painted with the last step."""
    simulation, painted = pilot.app_state.simulation, []

    def paint_once():
        if simulation.caught_up and not painted:
            pilot.board.repaint()
            painted.append(time.perf_counter())

    simulation.changed.connect(paint_once)
    began = time.perf_counter()
    pilot.keys("Space")
    until(lambda: painted)
    simulation.changed.disconnect(paint_once)
    return painted[0] - began


def learning(pilot, seconds):
    header("Q-learning on", "Steps a second, alone", "In the window", "Share", "Pause answers in")
    shares, pauses = [], []
    pilot.keys("M")
    for world in (gridlab.load("4x3"), gridlab.load("frozen-lake-8x8"), city(256), city(1024)):
        show(pilot, world, "q-learning")
        gridlab.learn(world, steps=1)
        alone, shown, waits = [], [], []
        for _ in range(3):
            pilot.keys("Shift+R")
            pilot.settle()
            began = time.perf_counter()
            pilot.keys("Space")
            rest(round(1000 * seconds))
            waits.append(pause_seconds(pilot))
            steps = pilot.frame.progress.steps
            shown.append(steps / (time.perf_counter() - began))
            alone.append(steps / timed(lambda: gridlab.learn(world, steps=steps))[0])  # noqa: B023
        alone, shown = statistics.median(alone), statistics.median(shown)
        shares.append(shown / alone)
        pauses.append(max(waits))
        rates = (f"{rate / 1e6:.1f} million" for rate in (alone, shown))
        row(world.size_text, *rates, f"{shares[-1]:.0%}", duration(pauses[-1]))
    print()
    target("Learning in the window keeps at least 80%", f"{min(shares):.0%}", min(shares) >= 0.8)
    target("Pause answers within 100 ms", duration(max(pauses)), max(pauses) <= 0.1)


def views(pilot):
    """Each view's name, world and method, and the keys that set it going."""
    load, rooms = gridlab.load, partial(gridlab.generate, "rooms")
    yield "Keys and coins", load("dungeon"), "q-learning", ["2", "Space"]
    yield "A ghost, with Q-values", load("chase"), "q-learning", ["3", "Space"]
    yield "King's moves, with Q-values", load("windy-king"), "q-learning", ["3", "Space"]
    yield "60×40 rooms", rooms(60, 40), "q-learning", ["2", "Space"]
    yield "256×256 rooms", rooms(256, 256), "q-learning", ["Space"]
    yield "Value iteration", rooms(40, 25), "value-iteration", ["Space"]
    yield "The best policy's walk", load("expedition"), "auto", ["1", "Space"]
    yield "Presenting", load("four-rooms"), "q-learning", ["2", "F5", "Space"]
    yield "A crowd", load("four-rooms"), "auto", ["F5", "U"]
    pilot.window.labs.close_lab()


def motion(pilot, seconds):
    """How smoothly the robot can move at the automatic pace: its frames come between these gaps."""
    header("View", "Window", "Time in gaps over 1/60 s", "Over 1/30 s", "The longest")
    worst = 0
    for size in ((1920, 1050), (1366, 740)):
        pilot.window.resize(*size)
        for name, world, method, (*before, go) in views(pilot):
            show(pilot, world, method)
            pilot.keys("Shift+R", *before)
            rest(300)
            with stalls() as gaps:
                pilot.keys(go)
                rest(round(1000 * float(seconds)))
            pilot.app_state.simulation.pause()
            late = [sum(gap for gap in gaps if gap > 1 / rate) / sum(gaps) for rate in (60, 30)]
            worst = max(worst, late[0])
            row(name, "{}×{}".format(*size), *(f"{x:.1%}" for x in late), duration(max(gaps)))
    print()
    target("At most 2% of the time is in gaps over 1/60 s", f"{worst:.1%}", worst <= 0.02)


def frame_seconds(pilot):
    """The processor time of a step's frame: the worker's making of it and all the painting."""
    began = time.process_time()
    for _ in range(STEPS):
        pilot.app_state.simulation.step()
        pilot.settle()
        QApplication.processEvents()
    return (time.process_time() - began) / STEPS


def frames(pilot, quick):
    header("A frame of Q-learning on", "After", "Processor time", "Against the first")
    small = gridlab.generate("scattered", 32, 32, seed=1)
    costs = []
    for world, limit, count in (
        (small, None, 1000),
        (city(1024), 1000, 1000),
        (small, 20, 10**6 if quick else 10**7),
    ):
        pilot.app_state.choices.choose("q-learning", {"max_steps": limit})
        show(pilot, world, "q-learning")
        pilot.run_until(lambda frame, count=count: frame.progress.episodes >= count)
        costs.append(frame_seconds(pilot))
        episodes = f"{pilot.frame.progress.episodes:,} episodes"
        row(world.size_text, episodes, duration(costs[-1]), times(costs[-1] / costs[0]))
    print()
    target("A frame costs at most 2×", times(max(costs) / costs[0]), max(costs) <= 2 * costs[0])
    pilot.app_state.choices.choose("q-learning", {})


def chores(pilot, side, folder):
    """Each chore's name and action, on a world of this size."""
    world, middle, window = city(side), side // 2, pilot.window
    gridlab.save(world, file := Path(folder, "world.toml"))
    signs = np.where(world.kinds == WALL, "%", "_")
    Path(folder, "map.txt").write_text("\n".join(map("".join, signs)).replace("_", "?", 1))
    floor = next((x, middle) for x in range(middle, side) if not world[x, middle].wall)
    workspace = Path(folder, f"{side}.gridlab")

    def paint(tool, shape):
        window.board_panel.tools.select(tool)
        window.board_panel.options.shapes[shape].click()
        pilot.drag(floor)

    def with_dialog(action, answer):
        window.workbench.toast.clear()
        with pilot.answering(answer):
            action()

    def export():
        with_dialog(window.commands["export-policy"].trigger, Path(folder, f"{side}.csv"))
        until(window.workbench.toast.text)

    def rewind():
        pilot.slide(window.workbench.timeline.slider, 0.8)
        until(lambda: pilot.settle().timeline.shown > 0.5 * pilot.frame.timeline.last)

    def accept_map(dialog):
        until(dialog.open_button.isEnabled)
        dialog.accept()

    yield "Open and solve", lambda: pilot.open(file)
    yield "Paint a wall and solve", lambda: paint("wall", "brush")
    if state_count(world) <= SCORED_STATES:
        yield "Find its route", lambda: until(lambda: pilot.frame.picks is not None)
    yield "Undo and solve", lambda: pilot.keys("Ctrl+Z")
    yield "Fill with ice and solve", lambda: paint("ice", "fill")
    yield "Save", lambda: pilot.keys("Ctrl+S")
    yield "Export the policy as CSV", export
    yield "Choose Q-learning", lambda: pilot.method("q-learning")
    pilot.run_until(lambda frame: frame.progress.steps > 20_000_000)
    yield "Drag back through 20 million steps", rewind
    yield (
        "Save the workspace",
        lambda: with_dialog(window.commands["save-workspace"].trigger, workspace),
    )
    yield "Open the workspace", lambda: pilot.open(workspace)
    yield "Switch the theme", lambda: window.commands["dark" if side > 100 else "light"].trigger()
    pilot.method("auto")
    yield (
        "Import a map",
        lambda: with_dialog(partial(window.files.open, f"{folder}/map.txt"), accept_map),
    )


def pages(pilot):
    """Chores that no world's size bears on."""
    window = pilot.window

    def browse():
        with pilot.answering(lambda dialog: (dialog.repaint(), dialog.reject())):
            pilot.keys("Ctrl+G")

    def play(level):
        window.challenges().play(level)
        view = window.challenges().view
        view.go()
        until(lambda: view.report)

    yield "Open the gallery", browse
    yield "Open the level map", lambda: window.challenges().show_map()
    for kind, level in {level.kind: level for level in all_levels()}.items():
        yield f"Open and score a level: {kind}", partial(play, level)
    window.turn_to(window.workbench)


def waits(pilot, *sides):
    header("Chore", "World", "Done in", "Longest stall of the window")
    painting = []
    with tempfile.TemporaryDirectory() as folder:
        for side in (0, *map(int, sides)):
            pilot.method("auto")
            for name, chore in chores(pilot, side, folder) if side else pages(pilot):
                with stalls() as gaps:
                    seconds = timed(lambda chore=chore: (chore(), pilot.settle(), rest(0)))[0]
                    rest(100)
                row(name, f"{side}×{side}" * bool(side), duration(seconds), duration(max(gaps)))
                painting += [max(gaps)] * (name.startswith("Paint") and side <= 1024)
    print()
    target("Paint answers within 100 ms", duration(max(painting)), max(painting) <= 0.1)


def launching(_pilot=None):
    def launch(program, **environment):
        command, environment = [sys.executable, "-c", program], os.environ | environment
        return timed(lambda: subprocess.run(command, env=environment, check=True))[0]

    with tempfile.TemporaryDirectory() as empty:
        rounds = [
            (launch(BARE), launch(OURS), launch(OURS, GRIDLAB_CACHE=empty)) for _ in range(15)
        ]
    bare, *ours = map(statistics.median, zip(*rounds, strict=True))
    header("Launch to a painted window", "Time", "Against bare")
    row("A bare PySide6 window with a plot", duration(bare), "")
    for name, seconds in zip(("Gridlab", "Gridlab, with no kernels compiled"), ours, strict=True):
        row(name, duration(seconds), f"{seconds / bare:.2f}×")
    print()
    target("Launch takes at most 1.5×", f"{max(ours) / bare:.2f}×", max(ours) <= 1.5 * bare)


def measure(pilot, quick):
    quick = bool(int(quick))
    for part in (
        lambda: motion(pilot, 12 if quick else 30),
        lambda: learning(pilot, 1 if quick else 3),
        lambda: frames(pilot, quick),
        lambda: waits(pilot, *((32, 316) if quick else (32, 316, 1024, 2048))),
        launching,
    ):
        part()
        print()


def soak(pilot, minutes):
    """Memory over a long run at full speed, with every plot live. It reads Linux's figures."""
    show(pilot, gridlab.load("frozen-lake-8x8"), "q-learning")
    pilot.keys("M", "7", "Space")
    header("Minutes", "Episodes", "Memory", "Longest stall since")
    for tenth in range(1, 11):
        with stalls() as gaps:
            rest(round(6000 * float(minutes)))
        longest, pages = max(gaps), int(Path("/proc/self/statm").read_text().split()[1])
        episodes, memory = pilot.frame.progress.episodes, pages * os.sysconf("SC_PAGE_SIZE") / 1e6
        row(
            f"{tenth * float(minutes) / 10:g}",
            f"{episodes:,}",
            f"{memory:.0f} MB",
            duration(longest),
        )


if __name__ == "__main__":
    app = QApplication()
    collector, pilot = prepare_for_threads(), Pilot()
    globals()[sys.argv[1]](pilot, *sys.argv[2:])
    pilot.close()
