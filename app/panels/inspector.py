"""Why the selected cell has its value: its Bellman equation, action by action."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import column, label
from gridlab.app.widgets.table import Table
from gridlab.app.worker.inspection import CellReport, Values
from gridlab.app.worker.messages import RunFrame
from gridlab.core.analysis.bellman import Equation, Outcome
from gridlab.core.learners.machinery.update import figure, show_action, term
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import ACTIONS, ARROWS, STAY, XY, show_cell

MOST_TRANSITIONS = 24


class Inspector(QWidget):
    opened = Signal()
    """It has turned to another cell."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._at: XY | None = None
        self._action: int | None = None
        self.values = Table("Values of the cell", choosable=True)
        self.values.setToolTip(
            "Click an action to see where its value comes from. ★ marks the best."
        )
        self.values.row_chosen.connect(self._choose)
        self.why = Table("Bellman equation")
        self.why.setToolTip(
            "Each line is one outcome: its chance × (its reward + γ × the next utility)"
        )
        self.model = Table("Estimated transitions")
        self.note = label(role="muted", wrap=True)
        self.setLayout(column(self.values, self.model, self.why, self.note, spacing=8))
        app_state.simulation.changed.connect(self._refresh)
        self.hide()

    def _choose(self, row: int) -> None:
        if row < len(ACTIONS):
            self._action = row
            self._refresh()

    def _refresh(self) -> None:
        frame = self._app_state.simulation.frame
        cell = frame.cell if frame else None
        self.setEnabled(cell is not None)  # what it still shows is out of date
        if frame and cell:
            self._show(frame, cell)
        elif self._app_state.picks.selected is None:
            self._at = None
            self.hide()

    def _show(self, frame: RunFrame, cell: CellReport) -> None:
        another, self._at = cell.at != self._at, cell.at
        if another:
            self._action = None
        equation, method = cell.equation, frame.setup.method
        arrows = (cell.own if cell.sweeping or not cell.exact else cell.exact).arrows
        action = (
            max((arrows & -arrows).bit_length() - 1, 0) if self._action is None else self._action
        )
        sources = {"now" if method.kind == "planner" else "learned": cell.own, "exact": cell.exact}
        if method.kind == "planner" and frame.progress.sweeps is None:
            del sources["now"]
        acts = not frame.setup.world[cell.at].terminal
        rows = [
            (f"{ARROWS[a]} {ACTIONS[a]}", *(_q_text(values, a) for values in sources.values()))
            for a in range(len(ACTIONS) * acts)
        ]
        rows.append(("utility", *(show_number(v.utility) if v else "…" for v in sources.values())))
        if cell.sweeping and equation:
            rows.append(("after a backup", show_number(equation.backup), ""))
        if cell.visits is not None:
            rows.append(("visits", f"{cell.visits:,}", ""))
        header = (f"CELL {show_cell(cell.at)}", *sources)
        self.values.show_rows(header, rows, action if acts else None)
        self._show_why(equation, action, cell.sweeping)
        self._show_model(cell)
        self.show()
        if another:
            self.opened.emit()

    def _show_why(self, equation: Equation | None, action: int, sweeping: bool) -> None:
        self.note.setText(equation.note if equation else "")
        self.note.setVisible(bool(self.note.text()))
        if not (equation and equation.actions):
            self.why.show_rows((), [])
            return
        value, rows = equation.actions[action], []
        for outcome in value.outcomes:
            onward = f"{figure(equation.discount)} × {term(round(outcome.utility, 3))}"
            rows += [
                (_story(action, outcome), show_number(outcome.chance * outcome.value)),
                (f"   {outcome.chance:.3g} × ({figure(outcome.reward)} + {onward})",),
            ]
        name = ACTIONS[action].upper()
        title = f"A BACKUP OF “{name}” GIVES" if sweeping else f"WHY “{name}” IS WORTH"
        self.why.show_rows((title, show_number(value.q)), rows)

    def _show_model(self, cell: CellReport) -> None:
        if cell.transitions is None:
            self.model.show_rows((), [])
            return
        rows = [
            (
                f"{show_action(t.a)}, to {show_cell(t.s_next) if t.s_next else 'the end'}",
                f"{t.count:,.0f}",
                f"{t.probability:.3f}",
            )
            for t in cell.transitions[:MOST_TRANSITIONS]
        ]
        self.model.show_rows(("LEARNED MODEL", "seen", "chance"), rows or [("Nothing seen yet",)])


def _q_text(values: Values | None, action: int) -> str:
    if values is None:
        return "…"
    star = "★" if values.arrows >> action & 1 else ""
    return star if values.q is None else f"{star} {show_number(values.q[action])}".strip()


def _story(action: int, outcome: Outcome) -> str:
    went = "stays" if outcome.direction == STAY else f"slips {ACTIONS[outcome.direction % 4]}"
    if outcome.direction == action:
        went = f"goes {ACTIONS[action]}"
    where = show_cell(outcome.lands)
    if outcome.fell:
        return f"{went}, falls at {where}"
    return f"{went}, bumps, at {where}" if outcome.bumped else f"{went}, to {where}"
