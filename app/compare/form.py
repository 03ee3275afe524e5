"""The controls that say what to compare."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLineEdit, QSpinBox, QWidget

from gridlab.app.compare.world_picker import WorldPicker
from gridlab.app.widgets.basic import (
    Picker,
    button,
    column,
    described,
    label,
    literal,
    panel,
    row,
    tooltip,
)
from gridlab.app.widgets.section import Section
from gridlab.core.api import MAX_EPISODES
from gridlab.core.experiment.design import EPISODES, MAX_SEEDS, METHODS, SEEDS
from gridlab.core.experiment.figure_files import CourseFigure
from gridlab.core.experiment.variants import parse_settings
from gridlab.core.formats.exports.recipe import typed
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.registry import LEARNERS
from gridlab.core.support.settings import Choice, Number, Setting, Settings

ENTRY_EMS = 6.5
TIME_LIMIT = 30
"""Seconds for a run of a student's agent: many times what a plain Q-learner takes."""
AGENTS = "Your agents"


class Entries(NamedTuple):
    """What has been ticked and typed, as plain data."""

    methods: Mapping[str, str] = dict.fromkeys(METHODS, "")
    """By name, each with the settings that are for it alone."""
    settings: Mapping[str, str] = {}
    seeds: int = SEEDS
    length: int = EPISODES
    unit: str = "episode"
    change_at: str = ""

    @classmethod
    def of(cls, figure: CourseFigure) -> "Entries":
        plan = figure.design()
        own = {
            name: " ".join(f"{k}={_listed(v).replace(' ', '')}" for k, v in settings.items())
            for name, settings in figure.methods.items()
        }
        shared = {name: _listed(value) for name, value in figure.settings.items()}
        return cls(own, shared, len(plan.seeds), plan.length, plan.unit, str(plan.change_at or ""))


def _listed(value: Any) -> str:
    return ", ".join(map(typed, value)) if isinstance(value, list) else typed(value)


class ComparisonForm(QWidget):
    def __init__(self, own_methods: Iterable[Method[LearnerRun]]) -> None:
        super().__init__()
        own = list(own_methods)
        self._methods = {method.name: method for method in (*LEARNERS.values(), *own)}
        self._own_settings_of: dict[str, QLineEdit] = {}
        self.boxes: dict[str, QCheckBox] = {}
        self.folder: Path | None = None
        self.folder_box = QCheckBox()
        tip = "What loading an agent, and each of its runs, may take."
        self.time_limit = self._count("Time limit", 86_400, TIME_LIMIT, tip)
        self.time_limit.setSuffix(" s")
        self._time_row = panel(row(label("Time limit"), self.time_limit))
        self.sections = self._method_sections()
        every = sorted((s for m in self._methods.values() for s in m.settings), key=_folded)
        self._settings = [next(s for s in every if s.name == n) for n in {s.name: 0 for s in every}]
        self.entries = {s.name: self._entry(s.label, _tip(s)) for s in self._settings}
        self._labels = {setting.name: label(setting.label) for setting in self._settings}
        self.seeds = self._count("Seeds", MAX_SEEDS, SEEDS)
        self.length = self._count("Length of a run", MAX_EPISODES, EPISODES)
        self.unit = Picker("Unit of length", {"episode": "Episodes", "step": "Steps"})
        self.change_at = self._entry("Change at step", "The world changes after this many steps.")
        self.change_at.setPlaceholderText("never")
        self.change_to = WorldPicker("Change to")
        self._change_row = panel(row(label("Change at step"), self.change_at))
        self.more = described(button("", self._refold, "link"), "More settings")
        self.more.setCheckable(True)
        self._lay_out()
        for box in (*self.boxes.values(), self.folder_box):
            box.toggled.connect(self._refold)
        self.change_at.textChanged.connect(self._refold)
        first = [*METHODS[:1], *(method.name for method in own)] if own else METHODS
        self.show_entries(Entries(dict.fromkeys(first, "")))

    def _method_sections(self) -> dict[str, Section]:
        groups: dict[str, list[QWidget]] = {}
        for name, method in self._methods.items():
            box = self.boxes[name] = QCheckBox(literal(method.title))
            box.setToolTip(tooltip(method.sentence))
            entry = QLineEdit(placeholderText="for it alone: alpha=0.5")
            self._own_settings_of[name] = described(entry, f"Settings of {method.title} alone")
            groups.setdefault(method.group, []).extend([box, entry])
        add = button("Mark a folder of agents…", self._ask_for_folder, "link")
        groups.setdefault(AGENTS, []).extend([self.folder_box, self._time_row, add])
        return {
            title: Section(title, panel(column(*widgets, spacing=5)))
            for title, widgets in groups.items()
        }

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for n, (name, entry) in enumerate(self.entries.items()):
            grid.addWidget(self._labels[name], n, 0)
            grid.addWidget(entry, n, 1)
        self._hint = label("List values to sweep: 0.1, 0.5", "muted")
        settings = label("SETTINGS", "heading"), self._hint, grid
        size = row(label("Seeds"), self.seeds), row(self.unit, self.length)
        more = self._change_row, self.change_to, self.more
        self.setLayout(column(*self.sections.values(), 8, *settings, *size, *more, None, spacing=4))

    def entered(self) -> Entries:
        for count in (self.seeds, self.length, self.time_limit):
            count.interpretText()
        settings = {name: self.entries[name].text().strip() for name in self._applicable()}
        return Entries(
            {m.name: self._own_settings_of[m.name].text().strip() for m in self._chosen()},
            {name: text for name, text in settings.items() if text},
            self.seeds.value(),
            self.length.value(),
            self.unit.currentData(),
            self.change_at.text().strip(),
        )

    def chosen_methods(self, entries: Entries) -> list[tuple[Method[LearnerRun], Settings]]:
        """Raises `GridlabError` if something typed is wrong."""
        between = re.compile(r"[\s:;,]+(?=[a-z][\w-]*\s*=)")
        return [
            (self._methods[name], parse_settings(filter(None, between.split(text))))
            for name, text in entries.methods.items()
        ]

    def show_entries(self, entries: Entries) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in entries.methods)
            self._own_settings_of[name].setText(entries.methods.get(name, ""))
        for name, entry in self.entries.items():
            entry.setText(entries.settings.get(name, ""))
        for entry in (*self.entries.values(), *self._own_settings_of.values()):
            entry.setCursorPosition(0)
        self.folder_box.setChecked(False)
        self.seeds.setValue(entries.seeds)
        self.length.setValue(min(entries.length, MAX_EPISODES))
        self.unit.show_value(entries.unit)
        self.change_at.setText(entries.change_at)
        in_use = {method.group for method in self._chosen()}
        for title, section in self.sections.items():
            section.heading.setChecked(title in in_use)
        self._refold()

    @property
    def marked_folder(self) -> Path | None:
        return self.folder if self.folder_box.isChecked() else None

    def mark_folder(self, folder: Path) -> None:
        self.folder = folder
        self.folder_box.setText(literal(f"All in {folder.name:.22}/"))
        self.folder_box.setToolTip(tooltip(f"Running them runs every Python file in {folder}."))
        self.folder_box.setChecked(True)
        self.sections[AGENTS].heading.setChecked(True)

    def _ask_for_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Mark a folder of agents"):
            self.mark_folder(Path(chosen))

    def _chosen(self) -> list[Method[LearnerRun]]:
        return [self._methods[name] for name, box in self.boxes.items() if box.isChecked()]

    def _applicable(self) -> set[str]:
        return {setting.name for method in self._chosen() for setting in method.settings}

    def _refold(self) -> None:
        """Whatever has been typed stays in sight, since it explains the results."""
        unfolded, applicable = self.more.isChecked(), self._applicable()
        for name, entry in self.entries.items():
            versions = [s for method in self._chosen() for s in method.settings if s.name == name]
            shown = versions and (unfolded or entry.text() or not all(map(_folded, versions)))
            for widget in (entry, self._labels[name]):
                widget.setHidden(not shown)
            usual = {setting.show(setting.default) for setting in versions}
            entry.setPlaceholderText(usual.pop() if len(usual) == 1 else "defaults")
        for name, entry in self._own_settings_of.items():
            entry.setHidden(not (self.boxes[name].isChecked() and (unfolded or entry.text())))
        self._hint.setHidden(not applicable)
        self.folder_box.setHidden(self.folder is None)
        self._time_row.setHidden(self.marked_folder is None)
        self._change_row.setHidden(not (unfolded or self.change_at.text()))
        self.change_to.setHidden(not self.change_at.text())
        self.more.setText("▾ Fewer settings" if unfolded else "▸ More settings")

    def _entry(self, name: str, tip: str) -> QLineEdit:
        entry = described(QLineEdit(self), name, tip)
        entry.setFixedWidth(round(ENTRY_EMS * self.fontMetrics().height()))
        return entry

    def _count(self, name: str, most: int, value: int, tip: str = "") -> QSpinBox:
        count = described(QSpinBox(minimum=1, maximum=most, value=value), name, tip)
        count.setFixedWidth(round(ENTRY_EMS * self.fontMetrics().height()))
        count.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        return count


def _tip(setting: Setting) -> str:
    if isinstance(setting, Number):
        return setting.help
    names = setting.options if isinstance(setting, Choice) else ("best", "random", "an action")
    return f"{setting.help}\nType one or more of: {', '.join(names)}."


def _folded(setting: Setting) -> bool:
    return setting.advanced or (setting.only_with is not None and setting.name != "epsilon")
