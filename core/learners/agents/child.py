"""The main program of an agent's process: it answers calls until its pipe is closed."""

import atexit
import os
import pickle
import queue
import random
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Any, BinaryIO

from gridlab.core.learners.agents.host import Host
from gridlab.core.learners.agents.loading import (
    MODULE,
    AgentError,
    Description,
    Source,
    agent_class,
    describe,
    users_frames,
    users_traceback,
)

ANSWERED, FAILED, STOPPED = range(3)
"""A reply is one of these, and then the answer, the message or the place where the agent was."""
LEAVING_SECONDS = 0.5
"""What the agent gets to close its files in."""
SPARE_SECONDS = 1.0
"""How long it waits for another run of its agent, which is then spared the imports."""


class FileHost(Host):
    """Has the process to itself, so even an agent that draws from global generators can repeat."""

    spare = False

    def set_spare(self, spare: bool) -> None:
        self.spare = spare

    def load(self, source: Source, seed: int) -> Description:
        random.seed(seed)
        self.agent_class = agent_class(source)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(seed % 2**32)  # all that NumPy's old seeding takes
        return describe(self.agent_class)

    def unload(self) -> None:
        """Close the agent's files. The garbage collector could drop what they have not written."""
        self._agent = None
        if MODULE in sys.modules:
            vars(sys.modules[MODULE]).clear()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the parent to say
    # The pipes are moved out of the agent's way: it reads nothing, and prints to standard error.
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    calls: queue.SimpleQueue[tuple[str, tuple[Any, ...]] | None] = queue.SimpleQueue()
    host = FileHost()
    atexit.register(host.unload)  # which runs after any of the agent's own

    def listen() -> None:
        """On a thread, which sees the parent hang up or die while the agent is stuck."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                calls.put(pickle.load(pipe))
        calls.put(None)
        if place := _place_of_agent():
            _reply(replies, STOPPED, place)
        else:
            time.sleep(LEAVING_SECONDS)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(queue.Empty):
        while call := calls.get(timeout=SPARE_SECONDS if host.spare else None):
            _reply(replies, *_answer(host, *call))


def _answer(host: Host, name: str, arguments: tuple[Any, ...]) -> tuple[int, object]:
    try:
        return ANSWERED, host.call(name, *arguments)
    except AgentError as error:
        return FAILED, str(error)
    except BaseException as error:  # even KeyboardInterrupt, which can only be the agent's own
        return FAILED, users_traceback(error)


def _reply(replies: BinaryIO, kind: int, content: object) -> None:
    with suppress(OSError):  # the parent has gone
        replies.write(pickle.dumps((kind, content)))
        replies.flush()


def _place_of_agent() -> str:
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    stack = traceback.extract_stack(frame)[1:] if frame else []  # without the command line's code
    serving = stack and stack[0].filename == __file__
    return "".join(traceback.format_list(users_frames(stack))).rstrip() if serving else ""
