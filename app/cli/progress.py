"""Progress on standard error, for work that turns out to be long."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

from gridlab.core.formats.notation import one_line
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.support.kernels import compiling

_TICK = 0.2
_QUIET_TICKS_IN_A_TERMINAL = 4
_TICKS_A_LINE_IN_A_LOG = 15
_COMPILING = "Compiling for this computer. This happens only on first use"


@dataclass
class Progress:
    """Set `text` as often as you like. A thread shows it, since compiling blocks this one."""

    text: str

    def planning(self, run: PlannerRun) -> None:
        residual = "" if run.residual is None else f", largest change {run.residual:.2g}"
        self.text = f"{run.method}: step {run.sweeps:,}{residual}" if run.sweeps else self.text

    def learning(self, run: LearnerRun) -> None:
        self.text = f"{one_line(run.method)}: {run.episodes:,} episodes, {run.steps:,} steps"

    def searching(self, share: float) -> None:
        self.text = f"Searching: {share:.0%} of the range"


@contextmanager
def progress(text: str) -> Iterator[Progress]:
    """One line that is rewritten in a terminal and then cleared; in a log, a line now and then."""
    state, done = Progress(text), threading.Event()
    show = _rewrite_line if sys.stderr.isatty() else _log_lines
    thread = threading.Thread(target=show, args=(state, done), daemon=True)
    thread.start()
    try:
        yield state
    finally:
        done.set()
        thread.join()


def _rewrite_line(state: Progress, done: threading.Event) -> None:
    ticks, width = 0, shutil.get_terminal_size().columns - 1
    while not done.wait(_TICK):
        ticks += 1
        if ticks > _QUIET_TICKS_IN_A_TERMINAL:
            line = f"{_COMPILING if compiling() else state.text} … {ticks * _TICK:.0f} s"
            click.echo(f"\r{line:{width}.{width}}", nl=False, err=True)
    if ticks > _QUIET_TICKS_IN_A_TERMINAL:
        click.echo(f"\r{'':{width}}\r", nl=False, err=True)


def _log_lines(state: Progress, done: threading.Event) -> None:
    ticks = 0
    while not done.wait(_TICK):
        if not compiling():
            ticks += 1
            if ticks % _TICKS_A_LINE_IN_A_LOG == 0:
                click.echo(f"{state.text} …", err=True)
