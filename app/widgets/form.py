"""Controls made from a list of typed settings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.widgets.basic import Picker, button, column, described, label, row, tooltip
from gridlab.app.widgets.number import NumberField
from gridlab.core.support.settings import Choice, Number, Setting, Settings
from gridlab.core.world.cell import ACTIONS

OWN_POLICY = "own"
"""Stands in the list for a policy that has no name."""
POLICY_LABELS = {"best": "The best policy", "random": "The random policy"}


class ChoiceField(QWidget):
    changed = Signal()
    settled = Signal()
    requested = Signal(str)
    """The user picked an entry whose value the owner must fetch."""

    def __init__(
        self, setting: Setting, sources: Mapping[str, str], actions: Iterable[str]
    ) -> None:
        super().__init__()
        self.value: Any = None
        self._sources = {} if isinstance(setting, Choice) else sources
        always = {action: f"Always {action}" for action in actions}
        options = setting.options if isinstance(setting, Choice) else POLICY_LABELS | always
        self.picker = Picker(setting.label, {**options, **self._sources})
        self.picker.activated.connect(self._picked)
        name, margins = label(setting.label), (0, 2, 0, 2)
        self.setLayout(row(name, self.picker, spacing=8, margins=margins, grow=self.picker))
        self.setToolTip(tooltip(setting.help))
        self.set_value(setting.default)

    def set_value(self, value: Any) -> None:
        self.value = value
        self.picker.removeItem(self.picker.findData(OWN_POLICY))
        if not isinstance(value, str):
            self.picker.insertItem(0, "Your policy", OWN_POLICY)
        self.picker.show_value(value if isinstance(value, str) else OWN_POLICY)

    def _picked(self) -> None:
        key = self.picker.currentData()
        if key in self._sources:
            self.set_value(self.value)
            self.requested.emit(key)
        elif key != OWN_POLICY:
            self.set_value(key)
            self.changed.emit()
            self.settled.emit()


class SettingsForm(QWidget):
    changed = Signal()
    """The user changed a value, perhaps in the middle of a drag."""
    settled = Signal(str)
    """The user has finished changing the setting with this label."""
    policy_requested = Signal(str, str)
    """A setting's name, and a key of `policy_sources`."""

    def __init__(
        self,
        settings: Iterable[Setting],
        policy_sources: Mapping[str, str] | None = None,
        powers: Mapping[str, float] | None = None,
        actions: Sequence[str] = ACTIONS,
    ) -> None:
        """A policy can be to take one of `actions` always."""
        super().__init__()
        self._settings = tuple(settings)
        self.fields: dict[str, NumberField | ChoiceField] = {}
        for setting in self._settings:
            field: NumberField | ChoiceField
            if isinstance(setting, Number):
                field = NumberField(setting, (powers or {}).get(setting.name, 1))
            else:
                field = ChoiceField(setting, policy_sources or {}, actions)
                field.requested.connect(
                    lambda key, s=setting: self.policy_requested.emit(s.name, key)
                )
            field.changed.connect(self._refold)
            field.changed.connect(self.changed)
            field.settled.connect(lambda s=setting: self.settled.emit(s.label))
            self.fields[setting.name] = field
        self.more = described(button("", self._refold, "link"), "More settings")
        self.more.setCheckable(True)
        plain = [self.fields[s.name] for s in self._settings if not s.advanced]
        advanced = [self.fields[s.name] for s in self._settings if s.advanced]
        self.setLayout(column(*plain, self.more, *advanced, spacing=4))
        self._refold()

    def values(self) -> dict[str, Any]:
        return {name: field.value for name, field in self.fields.items()}

    def set_values(self, values: Settings) -> None:
        """Show `values`, without any signal."""
        for name, field in self.fields.items():
            if name in values:
                field.set_value(values[name])
        self._refold()

    def _refold(self) -> None:
        unfolded, values = self.more.isChecked(), self.values()
        for s in self._settings:
            # A setting that is not at its default stays in sight, since it explains the results.
            usual = (
                isinstance(values[s.name], type(s.default) | float) and values[s.name] == s.default
            )
            self.fields[s.name].setVisible(
                s.matters(values) and (unfolded or not (s.advanced and usual))
            )
        self.more.setVisible(any(s.advanced for s in self._settings))
        self.more.setText("▾ Fewer settings" if unfolded else "▸ More settings")
