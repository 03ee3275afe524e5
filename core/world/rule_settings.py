"""The rules of a world as typed settings, for the controls that change them."""

from gridlab.core.support.settings import Choice, Number
from gridlab.core.world.cell import MAX_REWARD
from gridlab.core.world.world import Slip

SLIPS = {"left": "veer left", "right": "veer right", "back": "go back", "stay": "stay put"}
RULE_SETTINGS = (
    Number(
        "discount",
        "Discount γ",
        "What a reward is worth for each step that it lies ahead.",
        0.95,
        low=0,
        high=1,
    ),
    Number("noise", "Noise", "The chance that a move does not go as meant.", 0.2, low=0, high=1),
    Number(
        "living_reward",
        "Living reward",
        "Paid on every visit to a cell that has no reward of its own.",
        -0.04,
        low=-MAX_REWARD,
        high=MAX_REWARD,
        slider=(-2, 0.25),
    ),
    Choice(
        "reward_timing",
        "Reward timing",
        "Textbooks differ. Russell and Norvig's 3rd edition pays for the cell that a step leaves, "
        "and a terminal is worth its reward. Their 4th edition, Sutton and Barto, and Gymnasium "
        "pay for the cell that it enters, and a terminal is worth 0.",
        "state",
        options={"state": "State: pays R(s)", "entry": "Entry: pays R(s′)"},
    ),
    Number(
        "bump_reward",
        "Bump reward",
        "Added to a step that runs into a wall or the edge.",
        0.0,
        advanced=True,
        low=-MAX_REWARD,
        high=MAX_REWARD,
        slider=(-2, 0.25),
    ),
    *(
        Number(
            side,
            f"Slip weight: {words}",
            "The noise is shared among the four ways to slip, in proportion to their weights.",
            getattr(Slip(), side),
            advanced=True,
            low=0,
            high=1e9,
            slider=(0, 2),
        )
        for side, words in SLIPS.items()
    ),
)
