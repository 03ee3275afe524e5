"""The controls that say what to compare."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from gridlab.app.widgets.basic import button, column, label, literal, row, tooltip
from gridlab.core.api import MAX_EPISODES
from gridlab.core.experiment.design import EPISODES, MAX_SEEDS, METHODS, SEEDS, Design, design
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.registry import LEARNERS
from gridlab.core.support.settings import Choice, Number, Setting, Settings
from gridlab.core.world.legacy_policy import NAMED_POLICIES
from gridlab.core.world.world import World

ENTRY_EMS = 6.5


class Setup(QWidget):
    def __init__(self, own_methods: Iterable[Method[LearnerRun]]) -> None:
        super().__init__()
        own = list(own_methods)
        self._methods = sorted([*LEARNERS.values(), *own], key=lambda m: m.kind == "passive")
        self.boxes = [QCheckBox(literal(method.title)) for method in self._methods]
        for box, method in zip(self.boxes, self._methods, strict=True):
            box.setToolTip(tooltip(method.sentence))
            box.setChecked(method in own or method.name in METHODS[: 1 if own else None])
            box.toggled.connect(self._refold)
        # The first method that has a setting describes it.
        described = {s.name: s for m in reversed(self._methods) for s in m.settings}
        order = dict.fromkeys(s.name for method in self._methods for s in method.settings)
        self._settings = sorted((described[name] for name in order), key=_folded)
        self.entries = {setting.name: self._entry(setting) for setting in self._settings}
        self._labels = {setting.name: label(setting.label) for setting in self._settings}
        self.seeds, self.episodes = (
            self._count(MAX_SEEDS, SEEDS),
            self._count(MAX_EPISODES, EPISODES),
        )
        self.more = button("", self._refold, "link")
        self.more.setCheckable(True)
        self.more.setAccessibleName("More settings")
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for n, (name, entry) in enumerate(self.entries.items()):
            grid.addWidget(self._labels[name], n, 0)
            grid.addWidget(entry, n, 1)
        counts = []
        for name, count in (("Seeds", self.seeds), ("Episodes", self.episodes)):
            count.setAccessibleName(name)
            counts.append(row(label(name), count))
        self.setLayout(
            column(
                label("METHODS", "heading"),
                *self.boxes,
                8,
                label("SETTINGS", "heading"),
                label("List values to sweep: 0.1, 0.5", "muted"),
                grid,
                self.more,
                8,
                label("RUNS", "heading"),
                *counts,
                None,
                spacing=5,
            )
        )
        self._refold()

    def design(self, world: World) -> Design:
        """Raises `GridlabError` if something typed is wrong."""
        typed = {name: self.entries[name].text().strip() for name in self._applicable()}
        for count in (self.seeds, self.episodes):
            count.interpretText()
        settings = {name: text for name, text in typed.items() if text}
        return design(world, self._chosen(), self.seeds.value(), self.episodes.value(), settings)

    def choose(self, names: Iterable[str], settings: Settings, seeds: int, episodes: int) -> None:
        wanted = [LEARNERS[name] for name in names]
        for box, method in zip(self.boxes, self._methods, strict=True):
            box.setChecked(method in wanted)
        for name, entry in self.entries.items():
            entry.setText(str(settings.get(name, "")))
        self.seeds.setValue(seeds)
        self.episodes.setValue(episodes)
        self._refold()

    def _chosen(self) -> list[Method[LearnerRun]]:
        return [m for m, box in zip(self._methods, self.boxes, strict=True) if box.isChecked()]

    def _applicable(self) -> set[str]:
        return {setting.name for method in self._chosen() for setting in method.settings}

    def _refold(self) -> None:
        unfolded, applicable = self.more.isChecked(), self._applicable()
        for setting in self._settings:
            name, entry = setting.name, self.entries[setting.name]
            shown = name in applicable and (unfolded or not _folded(setting) or bool(entry.text()))
            for widget in (entry, self._labels[name]):
                widget.setHidden(not shown)
            usual = {
                s.show(s.default) for m in self._chosen() for s in m.settings if s.name == name
            }
            entry.setPlaceholderText(usual.pop() if len(usual) == 1 else "defaults")
        self.more.setText("▾ Fewer settings" if unfolded else "▸ More settings")

    def _entry(self, setting: Setting) -> QLineEdit:
        entry = QLineEdit(self)
        entry.setFixedWidth(round(ENTRY_EMS * self.fontMetrics().height()))
        entry.setAccessibleName(setting.label)
        names = setting.options if isinstance(setting, Choice) else NAMED_POLICIES
        words = "" if isinstance(setting, Number) else f"\nType one or more of: {', '.join(names)}."
        entry.setToolTip(tooltip(setting.help + words))
        return entry

    def _count(self, most: int, value: int) -> QSpinBox:
        count = QSpinBox(minimum=1, maximum=most, value=value)
        count.setFixedWidth(round(ENTRY_EMS * self.fontMetrics().height()))
        count.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        return count


def _folded(setting: Setting) -> bool:
    return setting.advanced or (setting.only_with is not None and setting.name != "epsilon")
