"""The main window, which only assembles its parts."""

from PySide6.QtCore import QByteArray, QEvent, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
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
    QSplitter,
    QWidget,
)

from gridlab.app.panels.breakpoint_marks import Marks
from gridlab.app.panels.notice import Notice
from gridlab.app.panels.plots import Plots
from gridlab.app.panels.side import Side
from gridlab.app.panels.speed import SpeedControl
from gridlab.app.panels.status import Status
from gridlab.app.panels.top import TopBar
from gridlab.app.play.labs.host import LABS, LabHost
from gridlab.app.play.lesson_banner import LessonBanner
from gridlab.app.play.lessons import Step
from gridlab.app.state.app_state import AppState
from gridlab.app.support.storage import preferences
from gridlab.app.widgets.basic import column, row, styled
from gridlab.app.window.centre import Centre
from gridlab.app.window.commands import Commands
from gridlab.app.window.exporting import Exporting
from gridlab.app.window.filing import Filing
from gridlab.app.window.importing import Importing

FIRST_SIZE = (1440, 900)
ROOMY_HEIGHT = 900
REMEMBERED = ("mistakes", "error-plot")


class Window(QMainWindow):
    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        app_state = self.app_state = AppState(self)
        self.filing, self.importing = Filing(app_state, self), Importing(app_state, self)
        self.centre, self.plots, self.speed = Centre(app_state), Plots(app_state), SpeedControl()
        self.exporting = Exporting(app_state, self.centre, self.importing, self)
        self.labs = LabHost(app_state, self.centre, self.plots)
        self.side, self.status = Side(app_state, self.labs), Status(app_state)
        self.notice = Notice(app_state)
        self.notice.tool_wanted.connect(self.centre.tools.select)
        self.centre.aside_changed.connect(self.notice.show_aside)
        self.marks = Marks(app_state, self.side.rules)
        self.lesson = LessonBanner(app_state, self.filing, self._stage)
        self.commands = Commands(self)
        self.top = TopBar(app_state, self.commands, self.filing, self.speed, self.lesson.open)
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        self._lay_out()
        self.speed.changed.connect(app_state.simulation.set_speed)
        self.side.method.policy_requested.connect(self.importing.fetch_policy)
        self.side.method.picker.activated.connect(self.stop_typing)
        self.centre.board.cell_hovered.connect(self.status.show_cell)
        self.labs.changed.connect(self._show_lab)
        app_state.document.settled.connect(self._show_title)
        self.setAcceptDrops(True)
        self._show_title()
        app_state.appearance.dress()
        self._recall_layout()
        self.centre.board.setFocus()

    def start(self) -> None:
        """Start the engine. Its imports take a second, so the window is painted first."""
        self.app_state.simulation.worker.start()

    def stop_typing(self) -> bool:
        """Hand the keyboard back to the board, if a field has it. The field takes in its text."""
        typing = isinstance(self.focusWidget(), QLineEdit | QPlainTextEdit | QAbstractSpinBox)
        if typing:
            self.centre.board.setFocus()
        return typing

    def present(self, presenting: bool) -> None:
        self.app_state.appearance.present(presenting)
        cramped = presenting and self.height() < ROOMY_HEIGHT
        self.commands["plots"].setChecked(not cramped)
        if cramped:
            self.app_state.told.emit(
                "The plots have made room for the board. Press 7 to show them."
            )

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
        elif self.labs.lab:
            self.labs.close_later()
        else:
            self.app_state.picks.deselect()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.stop_typing()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.filing.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.stop_typing()
        if not self.filing.may_discard():
            event.ignore()
            return
        self.exporting.finish()
        self.labs.close_lab()
        self.marks.stop()
        self.app_state.simulation.pause()
        self.filing.recovery.close()
        self._remember_layout()

    def _lay_out(self) -> None:
        self.splitter.addWidget(self.centre)
        self.splitter.addWidget(self.plots)
        self.splitter.setHandleWidth(8)
        self.splitter.setChildrenCollapsible(False)
        self.splitter.setStretchFactor(0, 3)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([3000, 1150])
        middle = column(self.lesson, self.splitter, self.notice, margins=(8, 8, 8, 8))
        middle.setStretch(1, 1)
        body = row(styled(self.centre.tools, "panel"), middle, self.side, spacing=0)
        body.setStretch(1, 1)
        whole = QWidget()
        whole.setLayout(column(self.top, body, spacing=1))
        self.setCentralWidget(whole)
        self.setStatusBar(self.status)
        self.setMinimumSize(860, 470)

    def _stage(self, step: Step) -> None:
        self.labs.close_lab()
        self.centre.tools.select("inspect")
        self.app_state.choices.choose(step.method, step.settings)
        self.centre.show_overlay(step.overlay)
        self.speed.set_speed(step.speed)
        self.commands["error-plot"].setChecked(step.error_plot)
        self.labs.open(step.lab)
        self.side.reveal(self.labs if self.labs.lab else self.side.method)
        if self.labs.lab:
            self.labs.lab.type_in(step.typed)
        self.centre.board.setFocus()
        if step.select:
            self.app_state.picks.click(*step.select)

    def _show_title(self) -> None:
        document = self.app_state.document
        name = " ".join(document.world.name[:80].split()).replace("[*]", "[*][*]")
        file = f" ({document.path.name})".replace("[*]", "[*][*]") if document.path else ""
        self.setWindowTitle(f"{name}{file}[*] – Gridlab")
        self.setWindowModified(document.modified)

    def _show_lab(self) -> None:
        for name in LABS:
            self.commands[name].setChecked(name == self.labs.name)

    def _recall_layout(self) -> None:
        stored = preferences()
        geometry, split = stored.value("geometry"), stored.value("split")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(min(FIRST_SIZE[0], room.width()), min(FIRST_SIZE[1], room.height() - 40))
        if isinstance(split, QByteArray):
            self.splitter.restoreState(split)
        for name in REMEMBERED:
            self.commands[name].setChecked(bool(stored.value(name, False, bool)))

    def _remember_layout(self) -> None:
        stored = preferences()
        stored.setValue("geometry", self.saveGeometry())
        stored.setValue("split", self.splitter.saveState())
        for name in REMEMBERED:
            stored.setValue(name, self.commands[name].isChecked())
