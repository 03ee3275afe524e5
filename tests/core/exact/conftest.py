import pytest

from gridlab.core.exact import solver


@pytest.fixture(autouse=True)
def accelerating_sooner(monkeypatch):
    """So that worlds which are quick to check still take the accelerators."""
    monkeypatch.setattr(solver, "_FEW", 200)
