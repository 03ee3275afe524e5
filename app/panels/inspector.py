"""Why the selected cell has its value: its Bellman equation, and a learner's model or weights."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import Note, column
from gridlab.app.widgets.table import FigureTable
from gridlab.app.worker.inspection import CellReport, CellValues
from gridlab.app.worker.messages import RunFrame
from gridlab.core.analysis.bellman import Equation, Outcome
from gridlab.core.learners.machinery.update import figure, term
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import DIRECTION_ARROWS, DIRECTION_NAMES, STAY, XY, show_cell
from gridlab.core.world.situations import State
from gridlab.core.world.world import World

MOST_ROWS = 24


class Inspector(QWidget):
    opened = Signal()
    """It has turned to another cell."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._at: XY | None = None
        self._action: int | None = None
        tip = "Click an action to see where its value comes from. ★ marks the best."
        self.values = FigureTable("Values of the cell", tip, choosable=True)
        self.values.row_chosen.connect(self._choose)
        tip = "Each line is one outcome: its chance × (its reward + γ × the next utility)"
        self.why = FigureTable("Bellman equation", tip)
        self.model = FigureTable("Estimated transitions")
        tip = "The method's values are its features, each times its weight, summed"
        self.weights = FigureTable("Weights of the features", tip)
        self.note = Note()
        self._of_cell = self.values, self.model, self.why
        self.setLayout(column(*self._of_cell, self.note, self.weights, spacing=8))
        app_state.simulation.changed.connect(self._refresh)
        self.hide()

    def _choose(self, row: int) -> None:
        if row < len(self._app_state.document.world.actions):
            self._action = row
            self._refresh()

    def _refresh(self) -> None:
        frame = self._app_state.simulation.frame
        self.setEnabled(frame is not None)  # what it still shows is out of date
        if frame:
            self._show_weights(frame.snapshot.weights if frame.snapshot else None)
        if frame and frame.cell:
            self._show(frame, frame.cell)
        elif self._app_state.picks.selected is None:
            self._at = None
            self.note.hide()
            for table in self._of_cell:
                table.show_rows((), [])
            self.setVisible(bool(self.weights.rows))

    def _show(self, frame: RunFrame, cell: CellReport) -> None:
        another, self._at = cell.at != self._at, cell.at
        world, method, equation = frame.setup.world, frame.setup.method, cell.equation
        if another or (self._action or 0) >= len(world.actions):
            self._action = None
        arrows = (cell.own if cell.sweeping or not cell.exact else cell.exact).arrows
        first_best = max((arrows & -arrows).bit_length() - 1, 0)
        action = first_best if self._action is None else self._action
        sources = {"now" if method.kind == "planner" else "learned": cell.own, "exact": cell.exact}
        if method.kind == "planner" and frame.progress.sweeps is None:
            del sources["now"]
        acts = bool(equation.actions) if equation else not world[cell.at].terminal
        rows = [
            (
                f"{DIRECTION_ARROWS[direction]} {DIRECTION_NAMES[direction]}",
                *(_action_text(values, a) for values in sources.values()),
            )
            for a, direction in enumerate(world.directions * acts)
        ]
        rows.append(("utility", *(show_number(v.utility) if v else "…" for v in sources.values())))
        if cell.sweeping and equation:
            rows.append(("after a backup", show_number(equation.backup), ""))
        if cell.visits is not None:
            rows.append(("visits", f"{cell.visits:,}", ""))
        header = (f"CELL {show_cell(cell.at)}", *sources)
        self.values.show_rows(header, rows, action if acts else None)
        self._show_why(world, cell, action)
        self._show_model(cell)
        self.show()
        if another:
            self.opened.emit()

    def _show_why(self, world: World, cell: CellReport, action: int) -> None:
        equation = cell.equation
        self.note.say(_note(world, equation) if equation else "")
        if not (equation and equation.actions):
            self.why.show_rows((), [])
            return
        value, rows = equation.actions[action], []
        for outcome in value.outcomes[:MOST_ROWS]:
            onward = f"{figure(equation.discount)} × {term(round(outcome.utility, 3))}"
            told = _describe(world.directions[action], outcome)
            rows += [
                (told, show_number(outcome.chance * outcome.value)),
                (f"   {outcome.chance:.3g} × ({figure(outcome.reward)} + {onward})",),
            ]
        rows += _more(len(value.outcomes))
        name = value.name.upper()
        title = f"A BACKUP OF “{name}” GIVES" if cell.sweeping else f"WHY “{name}” IS WORTH"
        self.why.show_rows((title, show_number(value.q)), rows)

    def _show_model(self, cell: CellReport) -> None:
        if cell.transitions is None:
            self.model.show_rows((), [])
            return
        rows: list[tuple[str, ...]] = [
            (f"{t.action}, to {_place(t.s_next)}", f"{t.count:,.0f}", f"{t.probability:.3f}")
            for t in cell.transitions[:MOST_ROWS]
        ]
        rows += _more(len(cell.transitions))
        self.model.show_rows(("LEARNED MODEL", "seen", "chance"), rows or [("Nothing seen yet",)])

    def _show_weights(self, weights: dict[str, float] | None) -> None:
        named = [*(weights or {}).items()]
        if len(named) > MOST_ROWS:
            named.sort(key=lambda pair: -abs(pair[1]))
        rows: list[tuple[str, ...]] = [(n, show_number(w)) for n, w in named[:MOST_ROWS]]
        self.weights.show_rows(("FEATURE", "weight"), rows + _more(len(named)))


def _more(rows: int) -> list[tuple[str, ...]]:
    return [(f"and {rows - MOST_ROWS:,} more",)] * (rows > MOST_ROWS)


def _place(state: XY | State | None) -> str:
    if state is None:
        return "the end"
    ghosts = state.ghosts if isinstance(state, State) else ()
    return " ghost ".join(map(show_cell, ((state[0], state[1]), *ghosts)))


def _note(world: World, equation: Equation) -> str:
    notes = [equation.note]
    if equation.actions and equation.actions[0].chance is not None:
        mean = " + ".join(
            f"{a.chance:.3g} × {term(round(a.q, 3))}" for a in equation.actions if a.chance
        )
        notes.append(f"A backup takes the policy's mean, not the best action: {mean}.")
    if equation.actions and world.layout.situations.ghosts:
        notes.append("Each reward and next utility is a mean over how the ghosts may move.")
    return " ".join(filter(None, notes))


def _action_text(values: CellValues | None, action: int) -> str:
    """Its chance, if the policy is a distribution; else its value, with a star for the best."""
    if values is None:
        return "…"
    if values.chances is not None and values.q is None:
        return f"{values.chances[action]:.0%}"
    star = "★" if values.arrows >> action & 1 else ""
    return star if values.q is None else f"{star} {show_number(values.q[action])}".strip()


def _describe(meant: int, outcome: Outcome) -> str:
    went = "stays"
    if outcome.direction is not None and outcome.direction != STAY:
        verb = "goes" if outcome.direction == meant else "slips"
        went = f"{verb} {DIRECTION_NAMES[outcome.direction]}"
    where = show_cell(outcome.lands)
    if outcome.fell:
        return f"{went}, falls at {where}"
    return f"{went}, bumps, at {where}" if outcome.bumped else f"{went}, to {where}"
