"""Controls for every rule of the world."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.state.document import Document
from gridlab.app.widgets.basic import Picker, column, label, row
from gridlab.app.widgets.form import SettingsForm
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import ACTIONS, KING_ACTIONS
from gridlab.core.world.rule_settings import RULE_SETTINGS, SLIPS
from gridlab.core.world.world import Slip, World

ACTION_SETS = {
    ACTIONS: "Four moves",
    (*ACTIONS, "stay"): "Four moves, or stay",
    KING_ACTIONS: "King's eight moves",
    (*KING_ACTIONS, "stay"): "King's moves, or stay",
    ("left", "right"): "Left and right",
}
"""A world's file can list any others."""
NEAR_ZERO = {"living_reward": 3.0, "bump_reward": 2.0}
"""Most changes of policy happen at small rewards, so these sliders give them room."""


def _values(world: World) -> dict[str, Any]:
    plain = {s.name: getattr(world, s.name) for s in RULE_SETTINGS if s.name not in SLIPS}
    return {**plain, **world.slip._asdict()}


class RulesPanel(QWidget):
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.form = SettingsForm(RULE_SETTINGS, powers=NEAR_ZERO)
        self.form.changed.connect(self._preview)
        self.form.settled.connect(self._commit)
        self.moves = Picker("Actions", {})
        self.moves.setToolTip("The moves that the robot can choose from")
        self.moves.activated.connect(self._choose_actions)
        actions = row(label("Actions"), self.moves, spacing=8)
        actions.setStretch(1, 1)
        self.note = label(role="muted", wrap=True)
        self.setLayout(column(actions, self.form, self.note))
        document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        world = self._document.world
        self.form.set_values(_values(world))
        if self.moves.currentData() != (own := " ".join(world.actions)):
            self.moves.clear()
            listed = {" ".join(actions): title for actions, title in ACTION_SETS.items()}
            for actions, title in (
                listed | {own: listed.get(own, ", ".join(world.actions))}
            ).items():
                self.moves.addItem(title, actions)
            self.moves.show_value(own)

    def _choose_actions(self) -> None:
        world = self._document.world
        self._document.edit(world.replace(actions=self.moves.currentData().split()), "Actions")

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
