"""While the work is long: progress on standard error, and Ctrl-C between the slices of a run."""

import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import click

from gridlab.core.formats.notation import one_line
from gridlab.core.learners.agents.process import stop_agents
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.support.kernels import compiling

_SECONDS_A_LINE_IN_A_LOG = 3
_COMPILING = "Compiling for this computer. This happens only on first use"
_STUCK_SECONDS = 1.0
"""An agent that is still silent so long after Ctrl-C will never finish its slice."""


_OnRun = Callable[[LearnerRun], None]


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
    thread = threading.Thread(target=_show, args=(state, done), daemon=True)
    thread.start()
    try:
        yield state
    finally:
        done.set()
        thread.join()


def _show(state: Progress, done: threading.Event) -> None:
    width = shutil.get_terminal_size().columns - 1 if sys.stderr.isatty() else 0
    seconds = 0
    while not done.wait(1):
        seconds += bool(width) or not compiling()  # a log tells only of the work itself
        if width:
            line = f"{_COMPILING if compiling() else state.text} … {seconds} s"
            click.echo(f"\r{line:{width}.{width}}", nl=False, err=True)
        elif seconds and seconds % _SECONDS_A_LINE_IN_A_LOG == 0 and not compiling():
            click.echo(f"{state.text} …", err=True)
    if width and seconds:
        click.echo(f"\r{'':{width}}\r", nl=False, err=True)


class _Interrupted(Exception):
    pass


@contextmanager
def interruptible(on_slice: _OnRun) -> Iterator[tuple[_OnRun, threading.Event]]:
    """Gives `on_slice`, made to end the block after Ctrl-C, and a flag. A second acts at once."""
    pressed = threading.Event()
    impatience = threading.Timer(_STUCK_SECONDS, stop_agents)

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pressed.set()
        impatience.start()

    def check(run: LearnerRun) -> None:
        on_slice(run)
        if pressed.is_set():
            raise _Interrupted

    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if is_ours := is_ours and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, note)
    try:
        with suppress(_Interrupted):
            yield check, pressed
    finally:
        impatience.cancel()
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
