"""Everything that a menu, button or key can do, each named once."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence

from gridlab.app.board.tools import TOOLS
from gridlab.app.play.labs.host import LABS
from gridlab.app.theme.appearance import MODES
from gridlab.app.window.centre import OVERLAYS
from gridlab.app.window.shortcuts import show_shortcuts

if TYPE_CHECKING:
    from gridlab.app.window.main_window import Window

LAB_KEYS = {"drive": "D", "painted": "", "plan": "T", "crowd": "U", "given": "V"}


class Commands(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._actions: dict[str, QAction] = {}
        self.groups: dict[str, list[QAction]] = {}
        """For the list of shortcuts."""
        self._add_running()
        self._add_world()
        self._add_tools()
        self._add_view()
        self._add_results()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def _add_running(self) -> None:
        w, add = self._window, partial(self._add, "Running")
        simulation = w.app_state.simulation

        def run(order: Callable[[], None]) -> None:
            w.labs.make_way()
            order()

        add("play", "Play or pause", lambda: run(simulation.toggle), "Space")
        add("step", "One step", lambda: run(simulation.step), "N")
        add("episode", "One episode", lambda: run(simulation.episode), "E")
        add("reset", "Reset the run", simulation.reset, "R")
        add("slower", "Slower", lambda: w.speed.nudge(-1), "[")
        add("faster", "Faster", lambda: w.speed.nudge(1), "]")
        add("flat-out", "Full speed, or back", w.speed.toggle_full, "M")
        for name, lab in LABS.items():
            add(name, lab.title, partial(w.labs.toggle, name), LAB_KEYS[name], checkable=True)

    def _add_world(self) -> None:
        w, add = self._window, partial(self._add, "World")
        filing, document = w.filing, w.app_state.document
        add("gallery", "Gallery and generators…", filing.browse, "Ctrl+G")
        add("new", "New…", filing.new, "Ctrl+N")
        add("open", "Open…", filing.choose_file, "Ctrl+O")
        add("save", "Save", filing.save, "Ctrl+S")
        add("save-as", "Save as…", lambda: filing.save(choose_name=True), "Ctrl+Shift+S")
        add("resize", "Size and name…", filing.resize, "Ctrl+R")
        add("copy", "Copy as text", filing.copy, "Ctrl+C")
        add("paste", "Paste a world", filing.paste, "Ctrl+V")
        add("undo", "Undo", document.undo, "Ctrl+Z")
        add("redo", "Redo", document.redo, "Ctrl+Shift+Z; Ctrl+Y")
        add("quit", "Quit", w.close, "Ctrl+Q")

    def _add_tools(self) -> None:
        for name, tool in TOOLS.items():
            select = partial(self._window.centre.tools.select, name)
            self._add("Tools", f"{name}-tool", tool.title, select, tool.key)

    def _add_view(self) -> None:
        w, add = self._window, partial(self._add, "View")
        centre, appearance = w.centre, w.app_state.appearance
        for number, (name, (title, _)) in enumerate(OVERLAYS.items(), 1):
            add(f"{name}-overlay", title, partial(centre.show_overlay, name), str(number))
        for name, title, switch, keys in (
            ("mistakes", "Mark arrows that are not best", centre.show_mistakes, "5"),
            ("error-plot", "Plot the error", w.plots.show_error, "6"),
            ("plots", "Show the plots", w.plots.setVisible, "7"),
            ("present", "Presentation mode", w.present, "F5"),
        ):
            action = add(name, title, lambda: None, keys, checkable=True)
            action.setChecked(name == "plots")
            action.toggled.connect(switch)
        self["error-plot"].triggered.connect(lambda: self["plots"].setChecked(True))
        add("zoom-in", "Zoom in", lambda: centre.board.zoom(1.5), "+; =")
        add("zoom-out", "Zoom out", lambda: centre.board.zoom(1 / 1.5), "-")
        add("fit", "Fit the world", centre.board.fit, "F")
        add("full-screen", "Full screen", w.toggle_full_screen, "F11")
        add("shortcuts", "Keyboard shortcuts", lambda: show_shortcuts(self.groups, w), "F1; ?")
        themes = QActionGroup(self)
        for mode, title in MODES.items():
            action = add(mode, title, partial(appearance.choose, mode), checkable=True)
            themes.addAction(action).setChecked(mode == appearance.mode)

    def _add_results(self) -> None:
        w, add = self._window, partial(self._add, "Export and compare")
        out = w.exporting
        add("compare", "Compare methods…", out.compare, "Ctrl+K")
        add("export-policy", "Policy, utilities and Q-values…", out.policy, "Ctrl+E")
        add("export-board", "The board…", out.board, "Ctrl+B")
        add("export-utility", "The plot of utilities…", partial(out.plot, "utility"))
        add("export-episodes", "The plot of episodes…", partial(out.plot, "episodes"))
        add("export-error", "The plot of the error…", partial(out.plot, "error")).setEnabled(False)
        self["error-plot"].toggled.connect(self["export-error"].setEnabled)
        add("export-episode", "An episode, as a GIF…", out.episode)
        add("export-sweeps", "The sweeps, as a GIF…", out.sweeps)
        add("command", "Copy as command", out.command, "Ctrl+Shift+C")
        add("evaluate", "Evaluate a policy file…", w.importing.evaluate_file)
        add("agent", "Load your agent…", w.importing.choose_agent, "Ctrl+L")
        add("reload", "Reload your agent", w.importing.reload_agent, "Ctrl+Shift+L")

    def _add(
        self,
        group: str,
        name: str,
        title: str,
        do: Callable[[], object],
        keys: str = "",
        checkable: bool = False,
    ) -> QAction:
        action = self._actions[name] = QAction(title, self, checkable=checkable)
        if keys:
            action.setShortcuts(QKeySequence.listFromString(keys))
            self.groups.setdefault(group, []).append(action)
            shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{title.removesuffix('…')} ({shown})")
        action.setAutoRepeat(name in ("step", "slower", "faster", "undo", "redo"))
        action.triggered.connect(lambda: self._run(do))
        self._window.addAction(action)
        return action

    def _run(self, do: Callable[[], object]) -> None:
        # Buttons take no focus, so a number that is still being typed would be left out.
        self._window.stop_typing()
        do()
