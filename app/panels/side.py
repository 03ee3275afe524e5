"""The side panel: the open lab, the method, the world's rules, the selected cell and the plots."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from gridlab.app.panels.inspector import Inspector
from gridlab.app.panels.method import MethodPanel
from gridlab.app.panels.rules import RulesPanel
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import column, styled
from gridlab.app.widgets.section import Section

WIDTH_IN_LINES = 22
LAYOUT_MS = 30
"""A part can be scrolled to only once it has been laid out."""


class Side(QWidget):
    """The settings scroll, and the plots under them take whatever room is left."""

    wanted = Signal()
    """It has something to show, so it should not stay folded away."""

    def __init__(self, app_state: AppState, labs: QWidget, plots: QWidget) -> None:
        super().__init__()
        styled(self, "panel")
        self.method, self.rules = MethodPanel(app_state), RulesPanel(app_state.document)
        self.inspector = Inspector(app_state)
        self.rules.refused.connect(app_state.failed)
        self.sections = {
            "method": Section("Method", self.method, self.method.picker),
            "rules": Section("World", self.rules),
            "plots": Section("Plots", plots),
        }
        method, rules, charts = self.sections.values()
        content = styled(QWidget(), "panel")
        parts = labs, self.inspector, method, rules, None
        content.setLayout(column(*parts, spacing=8, margins=(14, 8, 12, 0)))
        self.area = styled(_FittedArea(content), "panel")
        self._column = column(self.area, column(charts, margins=(14, 0, 6, 4)), spacing=8)
        self.setLayout(self._column)
        charts.heading.toggled.connect(self._share_room)
        self._share_room(True)
        self._revealed = labs
        self._timer = QTimer(self, singleShot=True, interval=LAYOUT_MS)
        self._timer.timeout.connect(self._scroll)
        self.inspector.opened.connect(lambda: self.reveal(self.inspector))
        self._fit()

    def reveal(self, part: QWidget) -> None:
        self._revealed = part
        self.wanted.emit()
        self._timer.start()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        super().changeEvent(event)

    def _share_room(self, plotting: bool) -> None:
        self._column.setStretch(0, not plotting)
        self._column.setStretch(1, plotting)

    def _fit(self) -> None:
        self.setFixedWidth(WIDTH_IN_LINES * self.fontMetrics().height())

    def _scroll(self) -> None:
        for y in (self._revealed.geometry().bottom(), self._revealed.y()):
            self.area.ensureVisible(0, y, 0, 12)


class _FittedArea(QScrollArea):
    """Asks to be as tall as its content, and scrolls if it gets less."""

    def __init__(self, content: QWidget) -> None:
        self._content = content
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setWidget(content)

    def sizeHint(self) -> QSize:
        hint = self._content.sizeHint()
        wrapped = self._content.heightForWidth(self.viewport().width())
        return QSize(hint.width(), wrapped if wrapped > 0 else hint.height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)
