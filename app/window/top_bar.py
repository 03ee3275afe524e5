"""The top bar: the world's menu, the transport, and the menus of everything else."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from gridlab.app.panels.speed import SpeedControl
from gridlab.app.state.app_state import AppState
from gridlab.app.theme.appearance import MODES
from gridlab.app.theme.art import icon
from gridlab.app.widgets.basic import literal, row, styled
from gridlab.app.window.board_panel import OVERLAYS
from gridlab.app.window.commands import Commands
from gridlab.app.window.file_commands import FileCommands
from gridlab.app.window.workbench import LABS
from gridlab.core.formats.worlds.builtin import builtin_names, builtin_world

_Style = Qt.ToolButtonStyle
_LINE = ""
_ICONS = {"challenges": "star"}
_WORLD = (
    *("gallery", _LINE, "new", "open", "save", "save-as", "save-workspace", _LINE),
    *("resize", "copy", "paste", _LINE, "welcome", "quit"),
)
_TRY = (*LABS, _LINE, "evaluate", "initial", "agent", "reload")
_EXPORT = (
    *("export-policy", _LINE, "export-board", "export-utility", "export-episodes", "export-error"),
    *(_LINE, "export-episode", "export-sweeps", _LINE, "command"),
)
_VIEW = (
    *(f"{name}-overlay" for name in OVERLAYS),
    *(_LINE, "mistakes", "error-plot", "hide-answers", _LINE, "plots", "tools", "side", _LINE),
    *("zoom-in", "zoom-out", "fit", _LINE, *MODES, _LINE, "present", "full-screen", "shortcuts"),
)
_MARGINS = 10, 6, 8, 6
_COMPACT = ("play", "step", "episode", "reset", "menu")
_LEAST_NEED_WORDS = ("episode", "export", "step", "reset", "compare", "drive", "challenges")
"""The order in which buttons give up their words, until the bar fits."""


class TopBar(QWidget):
    def __init__(
        self, app_state: AppState, commands: Commands, files: FileCommands, speed: SpeedControl
    ) -> None:
        super().__init__()
        styled(self, "panel")
        self._app_state, self._commands, self._files = app_state, commands, files
        self._speed = speed
        self.buttons: dict[str, QToolButton] = {}
        self._playing = self._compact = False
        add, menu = self._button, self._menu_button
        self._row = row(
            menu("worlds", "World", "Open, save and resize worlds", _WORLD),
            styled(add("undo"), "flat"),
            styled(add("redo"), "flat"),
            None,
            styled(add("play", "Play"), "primary"),
            add("step", "Step"),
            add("episode", "Episode"),
            add("reset", "Reset"),
            8,
            speed,
            None,
            add("challenges", "Challenges"),
            menu("drive", "Try", "Drive, paint a policy, release a crowd…", _TRY),
            add("compare", "Compare"),
            menu("export", "Export", "Policies, plots and pictures", _EXPORT),
            styled(add("side"), "flat"),
            styled(menu("menu", "", "View, theme and shortcuts", _VIEW), "flat"),
            margins=_MARGINS,
        )
        self.setLayout(self._row)
        worlds = self.buttons["worlds"].menu()
        self._builtins, self._recent = (
            QMenu("Built-in worlds", worlds),
            QMenu("Recent files", worlds),
        )
        after_gallery = worlds.actions()[1]
        for submenu in (self._builtins, self._recent):
            worlds.insertMenu(after_gallery, submenu)
        worlds.aboutToShow.connect(self._list_worlds)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        stack = app_state.document.undo_stack
        for name, signal in (("undo", stack.canUndoChanged), ("redo", stack.canRedoChanged)):
            self.buttons[name].setEnabled(False)
            signal.connect(self.buttons[name].setEnabled)
        app_state.document.settled.connect(self._show_world)
        app_state.simulation.changed.connect(self._show_playing)
        app_state.appearance.changed.connect(self._restyle)
        self._restyle()

    def set_compact(self, compact: bool) -> None:
        """Only what runs the method, and the menu that leads back, for a place under the board."""
        self._compact = compact
        for name, widget in self.buttons.items():
            widget.setVisible(not compact or name in _COMPACT)
        self._row.setContentsMargins(*((0, 0, 0, 0) if compact else _MARGINS))
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Fixed if compact else policy.Ignored, policy.Fixed)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _plain_button(self, name: str, text: str, tip: str) -> QToolButton:
        widget = self.buttons[name] = QToolButton()
        widget.setText(text and f" {text}")  # Qt leaves no gap after the icon
        widget.setToolTip(tip)
        widget.setAccessibleName(text or tip)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return widget

    def _button(self, name: str, text: str = "") -> QToolButton:
        widget = self._plain_button(name, text, self._commands[name].toolTip())
        widget.clicked.connect(self._commands[name].trigger)
        return widget

    def _menu_button(self, name: str, text: str, tip: str, entries: tuple[str, ...]) -> QToolButton:
        widget = self._plain_button(name, text, tip)
        menu = QMenu(widget)
        for entry in entries:
            menu.addAction(self._commands[entry]) if entry else menu.addSeparator()
        widget.setMenu(menu)
        widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return widget

    def _list_worlds(self) -> None:
        builtins, recent = self._builtins, self._recent
        builtins.clear()
        recent.clear()
        for name in builtin_names():
            builtins.addAction(literal(builtin_world(name).name), partial(self._files.open, name))
        for path in self._files.recent():
            text = f"{Path(path).name}  ({Path(path).parent})"
            recent.addAction(literal(text), partial(self._files.open, path))
        for number, spare in enumerate(self._files.earlier_workspaces, 1):
            recent.addAction(f"Earlier workspace {number}", partial(self._files.open, str(spare)))
        recent.setEnabled(not recent.isEmpty())

    def _show_world(self) -> None:
        metrics = self.fontMetrics()
        name = " ".join(self._app_state.document.world.name[:200].split())
        fitted = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 8 * metrics.height())
        self.buttons["worlds"].setText(f" {literal(fitted)}  ▾")
        self._fit()

    def _show_playing(self) -> None:
        if self._playing != self._app_state.simulation.playing:
            self._playing = not self._playing
            self._label_play()

    def _label_play(self) -> None:
        name, play = "pause" if self._playing else "play", self.buttons["play"]
        play.setText(f" {name.capitalize()}")
        play.setAccessibleName(name.capitalize())
        play.setIcon(icon(name, self._app_state.appearance.theme.on_accent))

    def _restyle(self) -> None:
        for name, widget in self.buttons.items():
            widget.setIcon(icon(_ICONS.get(name, name), self._app_state.appearance.theme.text))
        self._label_play()
        self._show_world()

    def _fit(self) -> None:
        line, play = self.fontMetrics().height(), self.buttons["play"]
        self._speed.fit()
        for widget in self.buttons.values():
            style = _Style.ToolButtonTextBesideIcon if widget.text() else _Style.ToolButtonIconOnly
            widget.setToolButtonStyle(style)
            widget.setIconSize(QSize(line + 1, line + 1))
            widget.setFixedHeight(2 * line + 2)
        # As wide with either word, so that pressing it moves nothing.
        widths = []
        for word in (" Play", " Pause", play.text()):
            play.setText(word)
            widths.append(play.sizeHint().width())
        play.setFixedWidth(max(widths))
        for name in _LEAST_NEED_WORDS:
            self._row.invalidate()
            if self._compact or self._row.sizeHint().width() > self.width():
                self.buttons[name].setToolButtonStyle(_Style.ToolButtonIconOnly)
