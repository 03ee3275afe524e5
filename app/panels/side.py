"""The side panel: the open lab, the method, the world's rules and the selected cell."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from gridlab.app.panels.inspector import Inspector
from gridlab.app.panels.method import MethodPanel
from gridlab.app.panels.rules import RulesPanel
from gridlab.app.play.labs.host import LabHost
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import column, label, styled

WIDTH_IN_LINES = 20


class Side(QWidget):
    """The list of methods stays in sight, and the rest scrolls under it."""

    def __init__(self, app_state: AppState, labs: LabHost) -> None:
        super().__init__()
        styled(self, "panel")
        self.method, self.rules = MethodPanel(app_state.choices), RulesPanel(app_state.document)
        self.inspector = Inspector(app_state)
        self.rules.refused.connect(app_state.failed)
        content = styled(QWidget(), "panel")
        parts = labs, self.method, self.rules, self.inspector, None
        content.setLayout(column(*parts, spacing=12, margins=(14, 0, 12, 8)))
        self.area = styled(QScrollArea(widgetResizable=True), "panel")
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.area.setWidget(content)
        top = column(label("METHOD", "heading"), self.method.picker, margins=(14, 10, 12, 0))
        self.setLayout(column(top, self.area, spacing=8))
        self._wanted: QWidget = labs
        # A panel can be scrolled to only once it has been laid out.
        self._timer = QTimer(self, singleShot=True, interval=30)
        self._timer.timeout.connect(self._scroll)
        self.inspector.opened.connect(lambda: self.reveal(self.inspector))
        labs.changed.connect(lambda: self.reveal(labs if labs.lab else self.method))
        self._fit()

    def reveal(self, part: QWidget) -> None:
        self._wanted = part
        self._timer.start()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        super().changeEvent(event)

    def _fit(self) -> None:
        self.setFixedWidth(WIDTH_IN_LINES * self.fontMetrics().height())

    def _scroll(self) -> None:
        for y in (self._wanted.geometry().bottom(), self._wanted.y()):
            self.area.ensureVisible(0, y, 0, 12)
