"""The side panel: the open lab, the method, the world's rules, the selected cell and the plots."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from gridlab.app.panels.inspector import Inspector
from gridlab.app.panels.method import MethodPanel
from gridlab.app.panels.rules import RulesPanel
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import column, panel, styled, timer
from gridlab.app.widgets.section import Section
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.run import Run
from gridlab.core.planners.auto import AUTO

WIDTH_IN_LINES = 24
PLOTS_SHARE = 0.7
"""Of the panel's height, the most that the plots take from settings that need it."""
LAYOUT_MS = 30
"""A part can be scrolled to only once it has been laid out."""


class SidePanel(QWidget):
    """The settings scroll, and the plots under them take whatever room is left."""

    wanted = Signal()
    """It has something to show, so it should not stay folded away."""

    def __init__(self, app_state: AppState, labs: QWidget, plots: QWidget) -> None:
        super().__init__()
        styled(self, "panel")
        self.method, self.rules = MethodPanel(app_state), RulesPanel(app_state.document)
        self.inspector = Inspector(app_state)
        self.rules.refused.connect(app_state.failed)
        self._plot_area = _PlotArea(plots, self)
        self.sections = {
            "method": Section("Method", self.method, self.method.picker),
            "rules": Section("World", self.rules),
            "plots": Section("Plots", self._plot_area),
        }
        method, rules, charts = self.sections.values()
        parts = labs, self.inspector, method, rules, None
        self.area = _FittedArea(panel(column(*parts, spacing=8, margins=(14, 8, 12, 4))))
        rule = styled(QWidget(), "rule")
        self._column = column(self.area, rule, column(charts, margins=(14, 0, 6, 4)), spacing=4)
        self.setLayout(self._column)
        charts.heading.toggled.connect(self._share_room)
        charts.heading.setChecked(False)  # until there is something to plot
        charts.heading.clicked.connect(self.show_plots)
        self._plots_chosen = False
        self._simulation = app_state.simulation
        self._simulation.ordered.connect(self._follow_play)
        self._revealed = labs
        self._timer = timer(self, self._scroll, LAYOUT_MS)
        self.inspector.opened.connect(lambda: self.reveal(self.inspector))
        self._method = app_state.choices.method
        app_state.choices.changed.connect(lambda: self._follow_method(app_state.choices.method))
        for section in (method, rules):
            section.heading.clicked.connect(lambda _=False, it=section: self._make_room_for(it))
        self._fit()

    def reveal(self, part: QWidget) -> None:
        self._revealed = part
        self.wanted.emit()
        self._timer.start()

    def show_plots(self, shown: bool) -> None:
        """At the user's wish, after which they no longer unfold by themselves."""
        self._plots_chosen = True
        self.sections["plots"].heading.setChecked(shown)
        if shown:
            self.wanted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._plot_area.updateGeometry()

    def offer_plots(self) -> None:
        """There is something to plot."""
        if not (self._plots_chosen or self.sections["plots"].heading.isChecked()):
            self._rearrange(plots=True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        super().changeEvent(event)

    def _follow_method(self, method: Method[Run]) -> None:
        if method is not self._method:
            self._method = method
            self._settings_to_show().heading.setChecked(True)
            self._rearrange(plots=method is not AUTO)

    def _follow_play(self) -> None:
        if self._simulation.playing:
            self.offer_plots()

    def _rearrange(self, plots: bool) -> None:
        if not self._plots_chosen:
            self.sections["plots"].heading.setChecked(plots)
        self._make_room_for(self._settings_to_show())

    def _settings_to_show(self) -> Section:
        """The exact solver has nothing to set, and answers the world's sliders at once."""
        return self.sections["rules" if self._method is AUTO else "method"]

    def _make_room_for(self, section: Section) -> None:
        """On a short screen the method's settings and the world's take turns."""

        def fold_the_other() -> None:
            if section.heading.isChecked() and self.area.verticalScrollBar().maximum():
                for other in {self.sections["method"], self.sections["rules"]} - {section}:
                    other.heading.setChecked(False)

        QTimer.singleShot(LAYOUT_MS, self, fold_the_other)

    def _share_room(self, plotting: bool) -> None:
        self._column.setStretch(0, not plotting)
        self._column.setStretch(2, plotting)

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
        styled(self, "panel")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setWidget(styled(content, "panel"))

    def sizeHint(self) -> QSize:
        hint = self._content.sizeHint()
        wrapped = self._content.heightForWidth(self.viewport().width())
        return QSize(hint.width(), wrapped if wrapped > 0 else hint.height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)


class _PlotArea(_FittedArea):
    """Scrolls only where the plots would otherwise squeeze the settings out."""

    def __init__(self, plots: QWidget, side: QWidget) -> None:
        self._side = side
        super().__init__(plots)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def minimumSizeHint(self) -> QSize:
        needed = self._content.minimumSizeHint().height()
        return QSize(0, min(needed, round(PLOTS_SHARE * self._side.height())))

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()
