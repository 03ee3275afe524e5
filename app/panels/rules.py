"""Controls for every rule of the world, with marks where the best policy changes."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.state.document import Document
from gridlab.app.widgets.basic import Picker, column, label, row, timer, tooltip
from gridlab.app.widgets.form import SettingsForm
from gridlab.app.widgets.number import NumberField
from gridlab.core.analysis.breakpoints import RANGES, Breakpoint, breakpoints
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
QUIET_MS = 350
LEGEND = "At a gold tick, the best policy changes."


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
        self.moves = Picker("Actions", {}, "The moves that the robot can choose from")
        self.moves.activated.connect(self._choose_actions)
        actions = row(label("Actions"), self.moves, spacing=8, grow=self.moves)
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
            listed.setdefault(own, ", ".join(world.actions))
            for actions, title in listed.items():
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


class BreakpointMarks(QObject):
    """A slider's marks hold while it is dragged, and go when anything else changes."""

    def __init__(self, app_state: AppState, panel: RulesPanel) -> None:
        super().__init__(panel)
        self._app_state, self._note = app_state, panel.note
        fields = {rule: panel.form.fields[rule] for rule in RANGES}
        self._fields = {rule: f for rule, f in fields.items() if isinstance(f, NumberField)}
        self._found_for: dict[str, World] = {}
        self._queue = app_state.queue()
        self._timer = timer(self, self._find_next, QUIET_MS)
        app_state.document.changed.connect(self._outdate)
        self._outdate()

    @property
    def complete(self) -> bool:
        return self._found_for.keys() == self._fields.keys()

    def stop(self) -> None:
        self._timer.stop()

    def _outdate(self) -> None:
        world = self._app_state.document.world
        self._queue.cancel()
        for rule, old in list(self._found_for.items()):
            if not old.replace(**{rule: getattr(world, rule)}).same_problem(world):
                del self._found_for[rule]
                self._fields[rule].set_marks({})
        self._timer.start()

    def _find_next(self) -> None:
        world, frame = self._app_state.document.world, self._app_state.simulation.frame
        if frame is None or (frame.best is None and not frame.failure):
            self._timer.start()  # the board's own answer comes first
        elif rule := next((rule for rule in self._fields if rule not in self._found_for), None):
            track, show = self._fields[rule].track, partial(self._show, world, rule)
            self._queue.start(
                lambda check: breakpoints(world, rule, *track, check), show, partial(show, ())
            )

    def _show(self, world: World, rule: str, points: Iterable[Breakpoint], why: str = "") -> None:
        """`why` there are none is only for those who look for them."""
        self._found_for[rule] = world
        self._fields[rule].set_marks({point.value: str(point) for point in points})
        self._fields[rule].slider.setToolTip(why and tooltip(why))
        self._note.setText(LEGEND if any(f.slider.marks for f in self._fields.values()) else "")
        self._find_next()
