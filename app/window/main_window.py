"""The main window, which only assembles its pages and turns from one to another."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QFont,
    QKeyEvent,
    QMouseEvent,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMainWindow,
    QPlainTextEdit,
    QStackedWidget,
    QWidget,
)

from gridlab.app.state.app_state import AppState
from gridlab.app.support.storage import preferences
from gridlab.app.window import key_bindings
from gridlab.app.window.autosave import Autosave
from gridlab.app.window.commands import Commands, show_shortcuts
from gridlab.app.window.compare_host import CompareHost
from gridlab.app.window.export_commands import ExportCommands
from gridlab.app.window.file_commands import FileCommands
from gridlab.app.window.import_commands import ImportCommands
from gridlab.app.window.top_bar import TopBar
from gridlab.app.window.welcome import Welcome
from gridlab.app.window.workbench import Workbench
from gridlab.app.window.workspaces import Workspaces

if TYPE_CHECKING:
    from gridlab.app.play.challenges import Challenges

FIRST_SIZE = (1440, 900)
SHOWCASE = "four-rooms", "q-learning"
"""What "Watch it learn" runs."""
PANELS = ("tools", "side")


class Window(QMainWindow):
    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        app_state = self.app_state = AppState(self)
        self.setFont(QFont())  # it was made with the system's, and would hand that down
        workbench = self.workbench = Workbench(app_state)
        self.board_panel, self.side, self.labs = (
            workbench.board_panel,
            workbench.side,
            workbench.labs,
        )
        self.plots, self.speed, self.notice = workbench.plots, workbench.speed, workbench.notice
        self.commands = Commands(workbench)
        self.compare_host = CompareHost(app_state, self)
        self.workspaces = Workspaces(app_state, workbench, self.commands, self.compare_host)
        self.files = FileCommands(app_state, self.workspaces, self)
        self.autosave = Autosave(app_state, self.workspaces, self.files, self)
        self.imports = ImportCommands(app_state, self)
        self.exports = ExportCommands(app_state, self.board_panel, self.imports, self)
        self._bind_commands()
        self.top = TopBar(app_state, self.commands, self.files, self.speed)
        workbench.place_bar(self.top, presenting=False)
        self.welcome = Welcome()
        self._challenges: Challenges | None = None
        self.pages = QStackedWidget()
        self.setCentralWidget(self.pages)
        self._unfolded_before = dict.fromkeys(PANELS, True)
        self._connect()
        self.setAcceptDrops(True)
        self.setMinimumSize(860, 470)
        self._show_title()
        self.turn_to(workbench)
        app_state.appearance.apply_style_sheet()
        self._recall_geometry()

    def _bind_commands(self) -> None:
        commands, app_state = self.commands, self.app_state
        key_bindings.bind_running(commands, app_state, self.workbench)
        key_bindings.bind_world(commands, app_state, self.files)
        key_bindings.bind_view(commands, app_state, self.workbench)
        key_bindings.bind_results(commands, self.exports, self.compare_host, self.imports)
        add = partial(commands.add, "View")
        add("challenges", "Challenges, with stars to win", lambda: self.challenges().show_map())
        add("welcome", "The first screen", lambda: self.turn_to(self.welcome))
        add(
            "shortcuts",
            "Keyboard shortcuts",
            partial(show_shortcuts, commands.groups, self),
            "F1; ?",
        )
        on_every_page = (
            commands.add_switch("present", "Presentation mode", self.present, "F5"),
            add("full-screen", "Full screen", self.toggle_full_screen, "F11"),
            commands.add("World", "quit", "Quit", self.close, "Ctrl+Q"),
        )
        self.addActions(on_every_page)

    def _connect(self) -> None:
        # Buttons take no focus, so a number that is still being typed would be left out.
        self.commands.starting.connect(self.stop_typing)
        self.side.method.policy_requested.connect(self.imports.fetch_policy)
        self.side.method.picker.activated.connect(self.stop_typing)
        self.app_state.document.settled.connect(self._show_title)
        self.welcome.chosen.connect(self._take_offer)
        self.files.opened.connect(lambda: self.turn_to(self.workbench))
        self.files.level_opened.connect(lambda path: self.challenges().open_file(path))
        self.app_state.failed.connect(self._show_failure)
        self.files.figure_opened.connect(self.compare_host.open)
        self.compare_host.closed.connect(self.autosave.save_soon)
        self.files.begun.connect(self._begin_building)

    def start(self) -> None:
        """Start the plots and the engine. They are slow to import, so paint the window first."""
        self.plots.make_cards()
        self.app_state.simulation.worker.start()

    def turn_to(self, page: QWidget) -> None:
        if page is not self.workbench:
            self.app_state.simulation.pause()
        if self.pages.indexOf(page) < 0:
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        (self.board_panel.board if page is self.workbench else page).setFocus()

    def challenges(self) -> "Challenges":
        """Turn to the page of challenges, which is built when first wanted."""
        if self._challenges is None:
            from gridlab.app.play.challenges import Challenges

            self._challenges = Challenges(self.app_state.appearance, self)
            self._challenges.left.connect(lambda: self.turn_to(self.workbench))
            self._challenges.world_wanted.connect(self.files.show)
        self.turn_to(self._challenges)
        return self._challenges

    def stop_typing(self) -> bool:
        """Hand the keyboard back to the board, if a field has it. The field takes in its text."""
        typing = isinstance(self.focusWidget(), QLineEdit | QPlainTextEdit | QAbstractSpinBox)
        if typing := typing and self.workbench.isVisible():
            self.board_panel.board.setFocus()
        return typing

    def present(self, presenting: bool) -> None:
        """Large type, and nearly all of the window for the board."""
        self.app_state.appearance.present(presenting)
        self.workbench.place_bar(self.top, presenting)
        self.top.set_compact(presenting)
        before = self._unfolded_before
        if presenting:
            before.update({name: self.commands[name].isChecked() for name in PANELS})
            self.app_state.told.emit("Press 9 for the tools, 0 for the panel, and F5 to leave.")
        for name in PANELS:
            self.commands[name].setChecked(before[name] and not presenting)

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def event(self, event: QEvent) -> bool:
        # Space plays, unless the user has tabbed to something that it presses.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() == Qt.Key.Key_Space
            and isinstance(focused := self.focusWidget(), QAbstractButton | QComboBox)
            and focused.focusPolicy() == Qt.FocusPolicy.TabFocus
        ):
            event.accept()
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape) and self.stop_typing():
            return
        if key != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.welcome.isVisible():
            self.turn_to(self.workbench)
        elif self.labs.lab and self.workbench.isVisible():
            self.labs.close_later()
        else:
            self.app_state.picks.deselect()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.stop_typing()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        if event.source() is None and (
            data.hasUrls() or (data.hasText() and self.workbench.isVisible())
        ):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.stop_typing()
        self.app_state.simulation.pause()
        if not self.autosave.close():
            event.ignore()
            return
        self.app_state.arrows.keep()
        self.exports.finish()
        if self._challenges:
            self._challenges.shut_down()
        self.labs.close_lab()
        self.workbench.marks.stop()
        preferences().setValue("geometry", self.saveGeometry())

    def _show_failure(self) -> None:
        """Only the workbench has a place for the message."""
        if self.welcome.isVisible():
            self.turn_to(self.workbench)

    def _take_offer(self, offer: str) -> None:
        if offer == "watch":
            self.files.open(SHOWCASE[0], self._play_showcase)
        elif offer == "play":
            self.challenges().play_next()
        elif offer == "build":
            self.files.new(ask=False)
        else:
            self.commands[offer].trigger()

    def _play_showcase(self) -> None:
        choices, method = self.app_state.choices, SHOWCASE[1]
        may_have_learned = choices.has_been_chosen(method)
        choices.choose(method, {})
        if may_have_learned:
            self.app_state.simulation.reset()
        self.board_panel.tools.select("inspect")
        self.speed.set_speed(None)
        self._unfold("plots")
        self.app_state.simulation.toggle()

    def _begin_building(self) -> None:
        self.app_state.choices.choose("auto")
        self.commands["tools"].setChecked(True)
        self.board_panel.tools.select("wall")
        self._unfold("method", "rules")

    def _unfold(self, *names: str) -> None:
        for name, section in self.side.sections.items():
            section.heading.setChecked(name in names)

    def _show_title(self) -> None:
        document = self.app_state.document
        name = " ".join(document.world.name[:80].split()).replace("[*]", "[*][*]")
        file = f" ({document.path.name})".replace("[*]", "[*][*]") if document.path else ""
        self.setWindowTitle(f"{name}{file}[*] – Gridlab")
        self.setWindowModified(document.modified)

    def _recall_geometry(self) -> None:
        geometry = preferences().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            title_bar = 40
            self.resize(QSize(*FIRST_SIZE).boundedTo(room - QSize(0, title_bar)))
