"""The worker's thread: commands go in by a queue, and only the newest frame comes out."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from gridlab.app.support.jobs import explain_failure
from gridlab.app.worker.messages import RunFrame, RunSetup
from gridlab.app.worker.session import Session

T = TypeVar("T")


class Worker(QObject):
    frame_ready = Signal()
    """Not emitted again until the frame is taken, so a fast run cannot flood the window."""

    def __init__(self, setup: RunSetup, parent: QObject) -> None:
        super().__init__(parent)
        self.sent = 0
        self._commands: queue.SimpleQueue[Callable[[Session], object] | None] = queue.SimpleQueue()
        self._frame: RunFrame | None = None
        self._published = threading.Condition()
        self._thread = threading.Thread(
            target=self._loop, args=[setup], name="gridlab-worker", daemon=True
        )

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def send(self, command: Callable[[Session], object]) -> None:
        self.sent += 1
        self._commands.put(command)

    def ask(self, question: Callable[[Session], T]) -> Future[T]:
        """For a background job to wait on; the window's own thread never waits for an answer."""
        answer: Future[T] = Future()

        def reply(session: Session) -> None:
            try:
                answer.set_result(question(session))
            except Exception as error:
                answer.set_exception(error)

        self.send(reply)
        return answer

    def take_frame(self, patience: float = 0.0) -> RunFrame | None:
        """The newest frame, if new. With `patience`, wait that long for one with values to show."""

        def current() -> bool:
            frame = self._frame
            return frame is not None and frame.commands == self.sent and frame.snapshot is not None

        with self._published:
            self._published.wait_for(current, patience)
            frame, self._frame = self._frame, None
        return frame

    def close(self) -> None:
        """Stop, once the commands already sent have been answered."""
        if self._thread.is_alive():
            self._commands.put(None)
            self._thread.join()

    def _loop(self, setup: RunSetup) -> None:
        """The session ends with the thread, and so do the processes of any agents."""
        session, taken = Session(setup), 0
        while True:
            try:
                try:
                    command = self._commands.get(timeout=session.seconds_to_wait())
                except queue.Empty:
                    session.work()
                else:
                    if command is None:
                        return
                    taken += 1
                    session.dirty = True
                    command(session)
                    if not self._commands.empty():
                        continue
                    session.work()
                if session.frame_is_due():
                    self._publish(session.frame(taken))
            except Exception as error:
                self._publish(session.fail(explain_failure(error), taken))

    def _publish(self, frame: RunFrame) -> None:
        with self._published:
            unseen, self._frame = self._frame, frame
            self._published.notify()
        if unseen is None:
            self.frame_ready.emit()
