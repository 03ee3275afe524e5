"""Where the runs of a comparison are carried out, and how they are told to stop."""

from __future__ import annotations

import os
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, NamedTuple

from gridlab.core.experiment.batch import Job
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.policy_scoring import Optimum
from gridlab.core.learners.agents.process import stop_agents
from gridlab.core.support.errors import GridlabError

CONNECT_SECONDS = 5
POLL_SECONDS = 0.25
STUCK_SECONDS = 0.3
"""An agent that is at work answers far sooner than this."""

THREAD_NAME = "gridlab-trial"


class Workers(NamedTuple):
    executor: Executor
    job: Any
    """The `Job`, or what stands for it there. Its `stop` is set on leaving, so runs give up."""
    explained: Callable[[], AbstractContextManager[object]] = nullcontext
    """Turns the executor's own failures into messages."""


class LocalStop(threading.Event):
    """A copy sent to another process is never set: a run there goes on to its end, unheeded."""

    def __reduce__(self) -> tuple[type[LocalStop], tuple[()]]:
        return LocalStop, ()


class ClusterStop:
    """An event kept by the scheduler, which a run asks about only now and then."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._asked: dict[int, float] = {}

    def is_set(self) -> bool:
        from distributed import Event, get_client

        now, thread = time.monotonic(), threading.get_ident()
        if now - self._asked.setdefault(thread, now) < POLL_SECONDS:
            return False
        self._asked[thread] = now
        return bool(Event(self._name, get_client()).is_set())


@contextmanager
def workers(
    design: Design, optima: tuple[Optimum, ...], executor: Executor | None, scheduler: str | None
) -> Iterator[Workers]:
    """The caller's executor, a Dask cluster, or else a thread for each core."""
    if executor is not None and scheduler is not None:
        raise GridlabError("Give an executor or a scheduler, not both.")
    if executor is not None and not isinstance(executor, Executor):
        raise GridlabError(
            f"executor must be a concurrent.futures.Executor, not {executor!r:.40}. "
            "For a Dask client, pass client.get_executor()."
        )
    if scheduler is not None:
        with _cluster(scheduler, design, optima) as remote:
            yield remote
        return
    stop = LocalStop()
    with nullcontext(executor) if executor else threads() as pool:
        try:
            yield Workers(pool, Job(design, optima, stop))
        finally:
            stop.set()


@contextmanager
def threads() -> Iterator[Executor]:
    """One for each core. On leaving, any that is waiting for a stuck agent is set free."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    pool = ThreadPoolExecutor(cores, THREAD_NAME)
    try:
        yield pool
    finally:
        closing = threading.Thread(target=pool.shutdown, kwargs={"cancel_futures": True})
        closing.start()
        closing.join(STUCK_SECONDS)
        while closing.is_alive():
            stop_agents(silent_for=STUCK_SECONDS)
            closing.join(STUCK_SECONDS)


@contextmanager
def _cluster(address: str, design: Design, optima: tuple[Optimum, ...]) -> Iterator[Workers]:
    client = _connect(address)
    from distributed import Event

    name = f"gridlab-{uuid.uuid4().hex}"
    with client:
        if not client.nthreads():
            raise GridlabError(
                f"The Dask scheduler at {address} has no workers. "
                "Start some with: dask worker ADDRESS"
            )
        try:
            # Sent once. Unlike scattered data, the result of a task outlives the workers that die.
            with _explained():
                job = client.submit(partial(Job, design, optima, ClusterStop(name)), pure=False)
            yield Workers(client.get_executor(pure=False), job, _explained)
        finally:
            if client.status == "running":
                with suppress(OSError):
                    Event(name, client).set()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except GridlabError:
        raise
    except Exception as error:
        raise GridlabError(
            f"The cluster could not carry out a run ({type(error).__name__}: {error}). Check that "
            "its scheduler and workers are up, and have this version of Gridlab."
        ) from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise GridlabError(
            "A scheduler needs Dask. Install Gridlab with its cluster extra: gridlab[cluster]."
        ) from None
    if not isinstance(address, str) or not address.strip():
        raise GridlabError("Give the scheduler's address as text, like tcp://127.0.0.1:8786.")
    try:
        return Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GridlabError(
            f"Cannot reach a Dask scheduler at {address} ({error}). "
            "Check that it is running, and that the address is like tcp://127.0.0.1:8786."
        ) from None
