"""A real Dask cluster on loopback, with a process for each worker."""

import logging
import socket
import time
from concurrent.futures import CancelledError

import numpy as np
import pytest

import gridlab
from gridlab.core.experiment import executors
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.measures import MEASURES
from gridlab.core.support.assets import ASSETS

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

WORLD = gridlab.load("4x3")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def client():
    gridlab.compare(WORLD, seeds=1, episodes=1)  # so that the workers find the kernels compiled
    with local_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def assert_identical(one, other):
    assert one.complete and other.complete
    for a, b in zip(one.summaries, other.summaries, strict=True):
        for measure in MEASURES:
            assert np.array_equal(a.values(measure), b.values(measure))
        assert np.array_equal(a.typical.final, b.typical.final, equal_nan=True)


def test_a_cluster_gives_the_same_digits_as_threads(client):
    agent = gridlab.load_agent(ASSETS / "agents" / "example.py")
    asked = {"methods": ["sarsa", agent], "seeds": 3, "episodes": 60, "alpha": [0.1, 0.5]}
    here = gridlab.compare(WORLD, **asked)
    assert_identical(here, gridlab.compare(WORLD, scheduler=client.scheduler.address, **asked))
    assert_identical(here, gridlab.compare(WORLD, executor=client.get_executor(), **asked))


def test_cancelling_frees_the_workers(client):
    def running():
        return any(client.run(lambda dask_worker: dask_worker.state.executing_count).values())

    def cancel(_):
        if running():
            raise CancelledError

    address = client.scheduler.address
    gridlab.compare(WORLD, seeds=3, episodes=10**9, scheduler=address, on_progress=cancel)
    deadline = time.monotonic() + 20
    while running():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_worker_that_dies_midway_changes_nothing(client):
    stopped_at = []

    def stop_a_worker(so_far):
        if so_far.trials and not stopped_at:
            stopped_at.append(len(so_far.trials))
            psutil.Process(next(iter(client.cluster.workers.values())).pid).kill()

    asked = {"seeds": 30, "episodes": 20_000}
    address = client.scheduler.address
    there = gridlab.compare(WORLD, scheduler=address, on_progress=stop_a_worker, **asked)
    assert 0 < stopped_at[0] < 60
    assert_identical(gridlab.compare(WORLD, **asked), there)


def test_a_cluster_with_no_workers_gets_a_message():
    with local_cluster(0) as empty, pytest.raises(gridlab.GridlabError, match="has no workers"):
        gridlab.compare(WORLD, scheduler=empty.scheduler_address)


def test_an_address_where_nothing_listens_gets_a_message(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(gridlab.GridlabError, match="Cannot reach a Dask scheduler"):
            gridlab.compare(WORLD, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def test_the_world_goes_to_the_cluster_once(client, monkeypatch):
    sent = []

    def counted(design):
        sent.append(design)
        return vars(design)

    monkeypatch.setattr(Design, "__getstate__", counted)
    address = client.scheduler.address
    assert gridlab.compare(WORLD, seeds=16, episodes=10, scheduler=address).complete
    assert len(sent) == 2  # to the scheduler, which is in this process, and on to a worker
