"""What the tests that run every learner have in common."""

import numpy as np
import pytest
from hypothesis import strategies as st

from gridlab.core.registry import LEARNERS
from gridlab.core.support.settings import Choice, Number

every_learner = pytest.mark.parametrize("method", LEARNERS)
every_tabular_learner = pytest.mark.parametrize(
    "method", [name for name in LEARNERS if not name.startswith("linear")]
)
ACTIVE = [name for name, method in LEARNERS.items() if method.kind == "active"]
PASSIVE = [name for name in LEARNERS if name not in ACTIVE]
VALUES = {
    "alpha": [None, 0.1],
    "epsilon": [None, 0.5],
    "kappa": [0, 0.01],
    "lam": [0, 0.7],
    "initial": [None, None, 3],
    "max_steps": [3, 40, None],
    "backups": [2, 100],
    "policy": ["random", "best"],
    "seed": range(9),
}


def any_settings(method):
    options = {s.name: list(s.options) for s in LEARNERS[method].settings if isinstance(s, Choice)}
    for setting in LEARNERS[method].settings:
        if setting.name in VALUES:
            may_be_unset = getattr(setting, "unset", "")
            options[setting.name] = [
                v for v in VALUES[setting.name] if v is not None or may_be_unset
            ]
        elif isinstance(setting, Number) and (setting.low, setting.high) == (0, 1):
            options[setting.name] = [setting.default, 0, 1]  # such as a new learner's own
    if method.startswith("linear"):
        options["alpha"] = [None, 0.01]  # with coordinates, 0.1 diverges
    return st.fixed_dictionaries({name: st.sampled_from(some) for name, some in options.items()})


def assert_identical(one, other):
    np.testing.assert_equal(one.by_state, other.by_state)
    for name in ("returns", "undiscounted_returns", "lengths", "steps", "cuts"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name), name)
