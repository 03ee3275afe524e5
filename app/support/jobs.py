"""Slow work off the window's thread."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import TypeAlias, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, Signal

from gridlab.core.support.errors import GridlabError

T = TypeVar("T")

Check: TypeAlias = Callable[..., None]
"""Raises if the job has been cancelled. It ignores its arguments, so it fits any progress hook."""


def explain_failure(error: Exception) -> str:
    """What to tell the user. A fault of ours also leaves its traceback in the log."""
    if isinstance(error, GridlabError):
        return str(error)
    logging.getLogger("gridlab").error("Unexpected error", exc_info=error)
    return f"Something went wrong inside Gridlab ({type(error).__name__}: {error})."


class JobQueue(QObject):
    """Runs one job at a time. A new job cancels the one before, whose result is never delivered."""

    failed = Signal(str)
    busy_changed = Signal()
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1, "gridlab-job")
        self._current: threading.Event | None = None
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._current is not None

    def start(
        self,
        work: Callable[[Check], T],
        then: Callable[[T], object] | None = None,
        on_failure: Callable[[str], object] | None = None,
    ) -> None:
        """Call `work` in the background, and `then` on the window's thread with its result.

        A failure's message goes to `on_failure`, or else to `failed`.
        """
        if self._current:
            self._current.set()
        cancelled = self._current = threading.Event()

        def check(*_: object) -> None:
            if cancelled.is_set():
                raise CancelledError

        def run() -> None:
            outcome: Callable[[], object]
            try:
                check()
                outcome = partial(then or (lambda _: None), work(check))
            except CancelledError:
                outcome = self.cancel
            except Exception as error:
                outcome = partial(on_failure or self.failed.emit, explain_failure(error))
            # If a dialog has closed and taken its queue along, this raises, and the pool drops it.
            self._ended.emit(cancelled, outcome)

        self._pool.submit(run)
        self.busy_changed.emit()

    def finish(self) -> None:
        """Return once the job in hand is over. Meanwhile the window paints, and input waits."""
        if self.busy:
            loop = QEventLoop()
            self.busy_changed.connect(loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def cancel(self) -> None:
        if self._current:
            self._current.set()
            self._current = None
            self.busy_changed.emit()

    def close(self) -> None:
        """Cancel, and wait for the thread to end. The queue can still be used afterwards."""
        self.cancel()
        self._pool.shutdown()
        self._pool = ThreadPoolExecutor(1, "gridlab-job")

    def _deliver(self, job: threading.Event, outcome: Callable[[], object]) -> None:
        if job is self._current:
            self._current = None
            self.busy_changed.emit()
            outcome()
