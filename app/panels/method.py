"""The list of methods, with the chosen one's sentence, update rule and settings."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QStandardItemModel
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import Note, Picker, column, label
from gridlab.app.widgets.form import SettingsForm
from gridlab.app.worker.messages import RunFrame
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.run import Run

POLICY_SOURCES = {
    "painted": "The painted arrows",
    "learned": "The last one learned",
    "file": "From a file…",
}


class MethodPanel(QWidget):
    """The owner lays `picker` out apart from the rest."""

    policy_requested = Signal(str, str)
    """A setting's name, and a key of `POLICY_SOURCES`."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        choices = self._choices = app_state.choices
        self._document = app_state.document
        self._shown: tuple[Method[Run], tuple[str, ...]] | None = None
        self.picker = Picker("Method", {}, "The planner or learner that Play runs")
        self.picker.activated.connect(lambda: choices.choose(self.picker.currentData()))
        self.sentence = label(role="muted", wrap=True)
        self.rule = Note("formula")
        self.rule.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.form = SettingsForm(())
        self.note = Note()
        self._column = column(self.sentence, self.rule, self.form, self.note, spacing=7)
        self.setLayout(self._column)
        choices.changed.connect(self._refresh)
        app_state.document.settled.connect(self._refresh)
        app_state.simulation.changed.connect(lambda: self._show_note(app_state.simulation.frame))
        self._refresh()

    def _show_note(self, frame: RunFrame | None) -> None:
        if frame:
            self.note.say(frame.note)

    def _refresh(self) -> None:
        method, actions = self._choices.method, self._document.world.actions
        if (method, actions) != self._shown:
            self._shown = method, actions
            self._list_methods()
            self.picker.show_value(method.name)
            self.sentence.setText(method.sentence)
            self.rule.say(method.rule)
            self._replace_form(SettingsForm(method.settings, POLICY_SOURCES, actions=actions))
        self.form.set_values(self._choices.settings)

    def _list_methods(self) -> None:
        self.picker.clear()
        model = self.picker.model()
        assert isinstance(model, QStandardItemModel)
        small = QFont(self.font().family(), -1, QFont.Weight.Bold)
        small.setPointSizeF(0.85 * self.font().pointSizeF())
        methods = self._choices.methods.values()
        for group in dict.fromkeys(method.group for method in methods):
            self.picker.addItem(group.upper())
            self.picker.setItemData(self.picker.count() - 1, small, Qt.ItemDataRole.FontRole)
            model.item(self.picker.count() - 1).setEnabled(False)
            for method in methods:
                if method.group == group:
                    self.picker.addItem(method.title, method.name)

    def _replace_form(self, form: SettingsForm) -> None:
        old, self.form = self.form, form
        old.blockSignals(True)  # losing the focus would commit its text to the new method
        self._column.replaceWidget(old, form)
        old.hide()
        old.deleteLater()
        previous: QWidget = self.picker
        for widget in form.findChildren(QWidget):
            if (
                widget.focusPolicy() & Qt.FocusPolicy.TabFocus
                and widget.window() is previous.window()
            ):
                QWidget.setTabOrder(previous, widget)
                previous = widget
        form.changed.connect(lambda: self._choices.preview(form.values()))
        form.settled.connect(self._choices.commit)
        form.policy_requested.connect(self.policy_requested)
