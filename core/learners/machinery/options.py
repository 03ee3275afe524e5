"""The settings that learners share."""

from dataclasses import dataclass, replace

from gridlab.core.learners.machinery.episodes.step_limit import MOST_STEPS
from gridlab.core.mdp.initial import NumberOrTable
from gridlab.core.mdp.tables import MAX_REWARD
from gridlab.core.support.settings import Choice, Number, PolicySetting, Settings


@dataclass(frozen=True, kw_only=True)
class _Epsilon(Number):
    def matters(self, values: Settings) -> bool:
        """To set it is to ask for ε-greedy in place of the automatic exploration."""
        return super().matters(values) or values["exploration"] == "automatic"


ALPHA = Number(
    "alpha",
    "Learning rate α",
    "How far an estimate moves toward each new target. A number is held constant; "
    "otherwise it falls, as 60 / (59 + n) does at an estimate's nth update.",
    None,
    low=0,
    high=1,
    unset="decays",
)
MEAN_ALPHA = replace(
    ALPHA,
    help="How far an estimate moves toward each new return. A number is held constant; "
    "otherwise it is 1/n, which gives the plain mean. Automatic exploration slows that fall.",
    advanced=True,
)
EXPLORATION = Choice(
    "exploration",
    "Exploration",
    "How the robot comes to try actions that do not look best. Automatic: now and then it takes "
    "a tour to what it has tried least, unless ε or the initial values are set.",
    "automatic",
    advanced=True,
    # In the order of the constants that kernels know them by.
    options={
        "automatic": "Automatic",
        "epsilon-greedy": "ε-greedy",
        "softmax": "Softmax",
        "optimistic": "Optimistic",
    },
)
EPSILON = _Epsilon(
    "epsilon",
    "Exploration ε",
    "The chance of a random action. A number is held constant, and gives the book's ε-greedy "
    "with no tours; otherwise it falls as the robot gains experience.",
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
BACKUPS = Number(
    "backups",
    "Backups a step",
    "How much work each step may spend on spreading changes through the estimated model, "
    "the largest first. What is left over waits for later steps.",
    25,
    advanced=True,
    low=1,
    high=100_000,
    whole=True,
    slider=(1, 10_000),
    logarithmic=True,
)
POLICY = PolicySetting("policy", "Policy", "The policy that the robot follows.", "best")
INITIAL = NumberOrTable(
    "initial",
    "Initial values",
    "What every estimate starts from: a number, or a table.",
    0.0,
    advanced=True,
    low=-MAX_REWARD,
    high=MAX_REWARD,
    slider=(-10, 10),
)
ACTIVE_INITIAL = replace(
    INITIAL,
    help="What every estimate starts from: a number, or a table. Left automatic it is 0; "
    "once set, the robot explores as in the book, with no tours.",
    default=None,
    unset="automatic",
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
    "Automatic: after ten steps a state (1,000 at least) if it is not going to end, "
    "and otherwise only after a thousand times as many.",
    None,
    advanced=True,
    low=1,
    high=MOST_STEPS,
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
PASSIVE = (INITIAL, *EPISODES)
ACTIVE = (ACTIVE_INITIAL, *EPISODES)

FIXED_AT_START = (INITIAL.name, SEED.name, POLICY.name)
"""Changing one of these means starting again."""
