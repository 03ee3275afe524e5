import gc
import threading

import pytest
from pilot import Pilot


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GRIDLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def launch(qtbot, home):
    """Opens windows. Afterwards none of their threads may be left."""
    before, pilots = set(threading.enumerate()), []
    gc.disable()  # as the real launch does: Qt's objects must not be collected on the worker

    def launch(**options):
        pilots.append(Pilot(**options))
        return pilots[-1]

    yield launch
    for each in pilots:
        each.close()
    gc.collect(0)
    gc.enable()
    assert not set(threading.enumerate()) - before


@pytest.fixture
def pilot(launch, caplog):
    pilot = launch()
    pilot.settle()
    yield pilot
    assert not [r for r in caplog.get_records("call") if r.name == "gridlab"]
