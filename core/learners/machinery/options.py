"""The settings that learners share, and their form inside kernels."""

from dataclasses import replace

from gridlab.core.learners.machinery.tables import DECAYS, Knobs
from gridlab.core.support.settings import Choice, Number, PolicySetting, Settings
from gridlab.core.world.cell import MAX_REWARD

ALPHA = Number(
    "alpha",
    "Learning rate α",
    "How far an estimate moves toward each new target. A number is held constant; "
    "otherwise it is 60 / (59 + n) at an estimate's nth update.",
    None,
    low=0,
    high=1,
    unset="decays",
)
MEAN_ALPHA = replace(
    ALPHA,
    help="How far an estimate moves toward each new return. A number is held constant; "
    "otherwise it is 1/n, which gives the plain mean.",
    advanced=True,
)
EXPLORATION = Choice(
    "exploration",
    "Exploration",
    "How the robot comes to try actions that do not look best.",
    "epsilon-greedy",
    advanced=True,
    # In the order of the constants that kernels know them by.
    options={"epsilon-greedy": "ε-greedy", "softmax": "Softmax", "optimistic": "Optimistic"},
)
EPSILON = Number(
    "epsilon",
    "Exploration ε",
    "The chance of a random action. A number is held constant; "
    "otherwise it falls in each cell as the cell is visited.",
    None,
    only_with=("exploration", "epsilon-greedy"),
    low=0,
    high=1,
    unset="decays",
)
TEMPERATURE = Number(
    "temperature",
    "Temperature τ",
    "Actions are chosen in proportion to exp(Q / τ): the higher, the more at random.",
    0.1,
    only_with=("exploration", "softmax"),
    low=1e-9,
    high=MAX_REWARD,
    slider=(0.01, 100),
    logarithmic=True,
)
R_PLUS = Number(
    "r_plus",
    "Optimism R⁺",
    "What an action is taken to be worth until it has been tried Nₑ times. "
    "Set it above the best utility.",
    2.0,
    only_with=("exploration", "optimistic"),
    low=-MAX_REWARD,
    high=MAX_REWARD,
    slider=(0, 20),
)
N_E = Number(
    "n_e",
    "Tries Nₑ",
    "How often an action is tried before its estimate is believed.",
    5,
    only_with=("exploration", "optimistic"),
    low=0,
    high=10**9,
    whole=True,
    slider=(0, 100),
)
LAMBDA = Number(
    "lam",
    "Trace decay λ",
    "How much of each surprise is passed back to earlier steps. 0 is the one-step method.",
    0.0,
    advanced=True,
    low=0,
    high=1,
)
TRACES = Choice(
    "traces",
    "Traces",
    "Whether a second visit adds 1 to a trace or sets it back to 1.",
    "accumulating",
    advanced=True,
    options={"accumulating": "Accumulating", "replacing": "Replacing"},
)
VISITS = Choice(
    "visits",
    "Visits that count",
    "Whether every visit in an episode gives a sample of the return, or only the first.",
    "every",
    options={"every": "Every visit", "first": "First visit"},
)
PLANNING_STEPS = Number(
    "planning_steps",
    "Planning steps",
    "How many remembered steps are replayed after each real one.",
    10,
    low=0,
    high=10_000,
    whole=True,
    slider=(0, 100),
)
BACKUPS = Number(
    "backups",
    "Backups a step",
    "How much work each step may spend on spreading changes through the estimated model, "
    "the largest first. What is left over waits for later steps.",
    100,
    advanced=True,
    low=1,
    high=100_000,
    whole=True,
    slider=(1, 10_000),
    logarithmic=True,
)
POLICY = PolicySetting("policy", "Policy", "The policy that the robot follows.", "best")
INITIAL = Number(
    "initial",
    "Initial values",
    "What every estimate starts from.",
    0.0,
    advanced=True,
    low=-MAX_REWARD,
    high=MAX_REWARD,
    slider=(-10, 10),
)
STARTS = Choice(
    "starts",
    "Episodes begin",
    "On the world's start cells, or on any cell where the robot acts (exploring starts).",
    "start",
    advanced=True,
    options={"start": "On a start cell", "anywhere": "Anywhere"},
)
MAX_STEPS = Number(
    "max_steps",
    "Step limit",
    "An episode is cut short after this many steps, which does not count as an ending. "
    "By default, the larger of 1,000 and ten times the open cells.",
    None,
    advanced=True,
    low=1,
    high=10**9,
    whole=True,
    slider=(1, 10_000),
    logarithmic=True,
    unset="automatic",
)
SEED = Number(
    "seed",
    "Seed",
    "The same seed gives the same run.",
    0,
    advanced=True,
    low=0,
    high=2**63 - 1,
    whole=True,
    slider=(0, 100),
)

EXPLORING = (EPSILON, TEMPERATURE, R_PLUS, N_E, EXPLORATION)
EPISODES = (STARTS, MAX_STEPS, SEED)
COMMON = (INITIAL, *EPISODES)
COMMON_TO_RETURNS = (INITIAL, STARTS, replace(MAX_STEPS, high=5 * 10**7), SEED)
"""For methods that hold a whole episode in memory."""

FIXED_AT_START = (INITIAL.name, SEED.name, POLICY.name)
"""Changing one of these means starting again."""


def knobs_of(settings: Settings, gamma: float) -> Knobs:
    alpha, epsilon = settings.get(ALPHA.name), settings.get(EPSILON.name)
    return Knobs(
        gamma,
        gamma,
        DECAYS if alpha is None else alpha,
        list(EXPLORATION.options).index(settings.get(EXPLORATION.name, EXPLORATION.default)),
        DECAYS if epsilon is None else epsilon,
        settings.get(TEMPERATURE.name, 1.0),
        settings.get(R_PLUS.name, 0.0),
        settings.get(N_E.name, 0),
        settings.get(LAMBDA.name, 0.0),
        settings.get(TRACES.name) == "replacing",
        settings.get(VISITS.name) == "first",
        settings.get(PLANNING_STEPS.name, 0),
        settings.get(BACKUPS.name, 0),
    )
