"""Controls for every rule of the world."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.state.document import Document
from gridlab.app.widgets.basic import column, label
from gridlab.app.widgets.form import SettingsForm
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Choice, Number
from gridlab.core.world.cell import MAX_REWARD
from gridlab.core.world.world import Slip, World

SLIPS = {"left": "veer left", "right": "veer right", "back": "go back", "stay": "stay put"}
SETTINGS = (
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
NEAR_ZERO = {"living_reward": 3.0, "bump_reward": 2.0}
"""Most changes of policy happen at small rewards, so these sliders give them room."""


def _values(world: World) -> dict[str, Any]:
    plain = {s.name: getattr(world, s.name) for s in SETTINGS if s.name not in SLIPS}
    return {**plain, **world.slip._asdict()}


class RulesPanel(QWidget):
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.form = SettingsForm(SETTINGS, powers=NEAR_ZERO)
        self.form.changed.connect(self._preview)
        self.form.settled.connect(self._commit)
        self.note = label(role="muted", wrap=True)
        self.setLayout(column(label("WORLD", "heading"), self.form, self.note))
        document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.form.set_values(_values(self._document.world))

    def _preview(self) -> None:
        values = self.form.values()
        slip = Slip(*(values.pop(side) for side in Slip._fields))
        try:
            self._document.preview(self._document.world.replace(slip=slip, **values))
        except GridlabError as error:
            self.refused.emit(str(error))

    def _commit(self, text: str) -> None:
        self._document.commit(text)
        self._refresh()
