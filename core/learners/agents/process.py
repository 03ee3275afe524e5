"""The process of an agent from a file, as its parent sees it.

It is a fresh interpreter on every system. `multiprocessing` would run the user's main script again
in it, and cannot be used from a Dask worker.
"""

import atexit
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gridlab.core.learners.agents import child
from gridlab.core.learners.agents.loading import AgentError

ANSWER_SECONDS = 20.0
"""With no time limit given, what any one answer may take: enough to import a large library."""

_POLL_SECONDS = 0.05
"""How soon a wait notices `stop_agents`, and on Windows Ctrl-C."""
_LISTENER = "agent listener"
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {child.__name__} import serve; serve()"

OnWait = Callable[[], object] | None
"""Called now and then until an answer comes. It may raise, which ends the process."""
_Replies = queue.SimpleQueue[tuple[int, Any] | None]
_waiting: dict["AgentProcess", float] = {}
"""Since when each process has owed an answer."""
_processes: weakref.WeakValueDictionary[int, "AgentProcess"] = weakref.WeakValueDictionary()


def stop_agents(silent_for: float = 0.0) -> None:
    """End each agent that has owed an answer for so many seconds. Any thread may call this.

    Whoever is waiting for that answer gets an `AgentError` that shows where the agent was.
    """
    for process, since in _waiting.copy().items():
        if time.monotonic() - since >= silent_for:
            process.unwanted = True


@atexit.register
def end_agents() -> None:
    """End every agent's process, busy or not, and return once they have gone."""
    for reference in _processes.valuerefs():  # a list, which other threads cannot change
        if process := reference():
            process.end()
    for thread in threading.enumerate():  # one that was dropped a moment ago may still be leaving
        if thread.name == _LISTENER:
            thread.join(2 * child.LEAVING_SECONDS)


class AgentProcess:
    """Calls the methods of a `FileHost`. The process ends with this object, or with its parent."""

    def __init__(self, name: str) -> None:
        self.failure = ""
        """Why the process is no more."""
        self._name = name
        self.allow(None)
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if sys.__stderr__ else subprocess.DEVNULL,
                env={"PYTHONHASHSEED": "0", **os.environ},  # so that sets of names keep their order
                start_new_session=True,
            )
        except OSError as error:
            raise AgentError(f"Cannot start a process for {name} ({error}).") from None
        self._replies = _Replies()
        self._listener = threading.Thread(
            target=_listen, name=_LISTENER, args=(self._process, self._replies), daemon=True
        )
        self._listener.start()
        # The listener sees to the rest, so that no thread waits while it collects garbage.
        weakref.finalize(self, _hang_up, self._process)
        _processes[id(self)] = self

    def end(self) -> None:
        self.failure = self.failure or f"{self._name} was stopped. Start it again."
        _end(self._process)
        self._listener.join(child.LEAVING_SECONDS)

    def release(self) -> None:
        """Let it leave, unless it is soon taken up again. This does not wait."""
        self._send("set_spare", True)

    def take_up(self) -> bool:
        """Whether it was still there, after `release`."""
        self.allow(None)
        with suppress(AgentError, queue.Empty):
            if self._replies.get(timeout=child.SPARE_SECONDS):
                self.call("set_spare", False)
                return True
        return False

    def allow(self, time_limit: float | None) -> None:
        """Give all calls from now on so many seconds between them."""
        self._time_limit, self._spent, self.unwanted = time_limit, 0.0, False

    def call(self, name: str, *arguments: object, on_wait: OnWait = None) -> Any:
        if self.failure:
            raise AgentError(self.failure)
        _waiting[self] = began = time.monotonic()
        try:
            self._send(name, *arguments)
            kind, content = self._receive(began, on_wait)
        except BaseException:
            self.end()  # or its answer would be taken for the next call's
            raise
        finally:
            self._spent += time.monotonic() - _waiting.pop(self)
        if kind == child.FAILED:
            raise AgentError(content)
        return content

    def _send(self, name: str, *arguments: object) -> None:
        assert self._process.stdin
        message = pickle.dumps((name, arguments))
        with suppress(OSError, ValueError):  # if it has died or been ended, the listener says so
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def _receive(self, began: float, on_wait: OnWait) -> tuple[int, Any]:
        limit = self._time_limit
        deadline = began + (ANSWER_SECONDS if limit is None else limit - self._spent)
        while not self.unwanted and time.monotonic() < deadline:
            if on_wait:
                on_wait()
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_POLL_SECONDS)
                if self.failure:  # another thread has ended it
                    raise AgentError(self.failure)
                if reply is None:
                    raise self._failed(_manner_of_death(self._process.returncode))
                return reply
        self.end()
        if self.unwanted:
            raise self._failed("was stopped")
        if limit is None:
            raise self._failed(f"gave no answer in {ANSWER_SECONDS:g} s, and was stopped")
        raise self._failed(f"was stopped at its time limit of {limit:g} s")

    def _failed(self, what: str) -> AgentError:
        self.failure = f"{self._name} {what}."
        with suppress(queue.Empty):
            while reply := self._replies.get(timeout=_POLL_SECONDS):
                if reply[0] == child.STOPPED:
                    self.failure += f" It was here:\n{reply[1]}"
        return AgentError(self.failure)


def _listen(process: subprocess.Popen[bytes], replies: _Replies) -> None:
    """On a thread, since Windows cannot wait on a pipe for a limited time."""
    assert process.stdout
    with process.stdout, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(process.stdout))
    _end(process)
    replies.put(None)


def _hang_up(process: subprocess.Popen[bytes]) -> None:
    """This asks it to leave."""
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()


def _end(process: subprocess.Popen[bytes]) -> None:
    """Make sure that it leaves, with whatever it has started."""
    if process.returncode is not None:
        return
    _hang_up(process)
    with suppress(subprocess.TimeoutExpired):
        process.wait(child.LEAVING_SECONDS)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _manner_of_death(status: int) -> str:
    if status < 0:
        return f"crashed ({signal.strsignal(-status)})"
    return f"ended its process, with exit status {status}"
