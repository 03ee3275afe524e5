"""Ctrl-C between the slices of a run, where what has been learned is whole."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gridlab.core.learners.agents.process import stop_agents
from gridlab.core.learners.machinery.run import LearnerRun

OnSlice = Callable[[LearnerRun], None]

_STUCK_SECONDS = 1.0
"""An agent that is still silent so long after Ctrl-C will never finish its slice."""


class Interrupted(Exception):
    pass


@contextmanager
def interruptible(on_slice: OnSlice) -> Iterator[OnSlice]:
    """Gives `on_slice`, made to raise `Interrupted` after Ctrl-C. A second one acts at once."""
    pressed = threading.Event()
    impatience = threading.Timer(_STUCK_SECONDS, stop_agents)

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pressed.set()
        impatience.start()

    def check(run: LearnerRun) -> None:
        on_slice(run)
        if pressed.is_set():
            raise Interrupted

    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if is_ours := is_ours and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, note)
    try:
        yield check
    finally:
        impatience.cancel()
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
