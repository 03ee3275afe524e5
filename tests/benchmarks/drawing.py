"""The frames of the live plots, and each export of a picture."""

import tempfile
import threading
import time
from functools import partial
from pathlib import Path

from timing import duration, fastest, header, row, target, times

import gridlab
from gridlab.app.board.scene import Scene
from gridlab.app.figures.animation import episode_animation, save_animation, sweeps_animation
from gridlab.app.figures.figure import board_figure, chart_figure
from gridlab.app.figures.saving import ensure_gui, recorded, save_figure
from gridlab.app.plots.card import PlotCard
from gridlab.core.registry import LEARNERS
from gridlab.core.series import Chart, RunHistory
from gridlab.core.series.chart_file import save_chart_data
from gridlab.core.series.picks import telling_cells


def history_after(world, episodes):
    run, history = LEARNERS["q-learning"].start(world), RunHistory(world)
    while run.episodes < episodes:
        run.advance(10**7, min(history.until_sample(run.episodes), episodes - run.episodes))
        history.add_episodes(run.take_episodes())
        history.sample(run.episodes, run)
    return history


def charts_of(history, best):
    utilities = history.utility_chart(telling_cells(best.world), best)
    return utilities, history.episode_chart("return", best.start_utility)


def frame(cards, history, best):
    for card, chart in zip(cards, charts_of(history, best), strict=True):
        card.chart = Chart("")  # or an equal chart would not be drawn again
        card.show_chart(chart)
        card.viewport().repaint()


def live_plots(best):
    cards = [PlotCard(), PlotCard()]
    for card in cards:
        card.resize(560, 240)
        card.show()
    ensure_gui().processEvents()
    header("Episodes so far", "Making and painting both plots")
    costs = []
    for episodes in (1000, 10_000_000):
        history = history_after(best.world, episodes)
        costs.append(fastest(partial(frame, cards, history, best), most=60)[0])
        row(f"{episodes:,}", duration(costs[-1]))
    print()
    ratio = costs[1] / costs[0]
    target("A frame after ten million episodes costs at most 2×", times(ratio), ratio <= 2)
    return charts_of(history, best)[1]


def longest_stall(work):
    """The longest that `work`, on its own thread, keeps this one from running."""
    thread, longest = threading.Thread(target=work), 0
    before = time.perf_counter()
    thread.start()
    while thread.is_alive():
        time.sleep(0.001)
        now = time.perf_counter()
        longest, before = max(longest, now - before), now
    return longest


def exports(chart, best, quick):
    yield "A plot's data", ".csv", partial(save_chart_data, chart)
    large = gridlab.generate("rooms", *[256 if quick else 1024] * 2).replace(discount=0.99)
    solved = [best, gridlab.solve(gridlab.generate("maze", 63, 63)), gridlab.solve(large)]
    figures = {"A plot": chart_figure(chart)} | {
        f"A {s.world.size_text} board": board_figure(Scene(s.world, s.snapshot())) for s in solved
    }
    for name, figure in figures.items():
        for suffix in (".png", ".svg", ".pdf"):
            yield name, suffix, partial(save_figure, recorded(figure))
    for name in ("A plot", "A 63×63 board"):
        huge = recorded(figures[name], size := (8192, 8192))
        yield f"{name} at 8192×8192", ".png", partial(save_figure, huge, size=size)
    for solution in solved[: 2 if quick else 3]:
        size = solution.world.size_text
        yield f"An episode on {size}", ".gif", partial(save_animation, episode_animation(solution))
        sweeps = sweeps_animation(gridlab.solve(solution.world, "value-iteration", sweeps=200))
        yield f"Up to 200 sweeps on {size}", ".gif", partial(save_animation, sweeps)


def run(options):
    ensure_gui()
    best = gridlab.solve(gridlab.load("4x3"))
    chart = live_plots(best)
    print()
    header("Export", "Format", "Time", "File", "Longest stall of the window")
    with tempfile.TemporaryDirectory() as folder:
        for name, suffix, save in exports(chart, best, options.quick):
            work = partial(save, path := Path(folder, f"figure{suffix}"))
            stall, seconds = longest_stall(work), fastest(work)[0]
            size = f"{path.stat().st_size / 1000:,.0f} kB"
            row(name, suffix[1:].upper(), duration(seconds), size, duration(stall))
