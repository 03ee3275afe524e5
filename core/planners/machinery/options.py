"""The settings that the textbook planners share."""

from gridlab.core.mdp.initial import MAX_INITIAL, NumberOrTable
from gridlab.core.support.settings import Choice, Number, PolicySetting

TOLERANCE = Number(
    "tolerance",
    "Tolerance",
    "Stop once no utility can be wrong by more than this × max(1, |U|).",
    1e-6,
    advanced=True,
    low=1e-12,
    high=1,
    logarithmic=True,
)
UPDATE = Choice(
    "update",
    "Sweeps",
    "A synchronous sweep reads only the utilities of the sweep before. One in place goes in "
    "reading order, and uses each new utility at once.",
    "synchronous",
    options={"synchronous": "Synchronous", "in-place": "In place"},
)
SWEEPS = Number(
    "sweeps",
    "Stop after",
    "Stop after this many steps (sweeps, evaluations or improvements) and keep their numbers.",
    None,
    advanced=True,
    low=0,
    high=1e9,
    whole=True,
    slider=(0, 50),
    unset="converged",
)
THETA = Number(
    "theta",
    "Threshold θ",
    "Stop at the first sweep whose largest change is under θ, and keep its numbers.",
    None,
    advanced=True,
    low=1e-15,
    high=MAX_INITIAL,
    slider=(1e-6, 1),
    logarithmic=True,
    unset="none",
)
INITIAL = NumberOrTable(
    "initial",
    "Initial values",
    "The utility of every cell before the first sweep.",
    0.0,
    advanced=True,
    low=-MAX_INITIAL,
    high=MAX_INITIAL,
    slider=(-2, 2),
)
FIRST_POLICY = PolicySetting("policy", "First policy", "The policy to begin from.", "random")
SWEEPING = (UPDATE, SWEEPS, THETA, INITIAL)
