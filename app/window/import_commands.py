"""What users bring in besides worlds: policies to follow, and their own agents."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.dialogs import ask_to_open
from gridlab.app.window.map_preview import ask_numbering
from gridlab.app.worker.session import Session
from gridlab.core.formats.numbering import UnclearNumbering
from gridlab.core.formats.policies.initial import read_values
from gridlab.core.formats.policies.reading import read_policy
from gridlab.core.learners.agents.agent import load_agent
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import Policy

POLICY_FILES = "Policies and values (*.csv *.json *.txt *.npz *.npy);;All files (*)"


class ImportCommands(QObject):
    def __init__(self, app_state: AppState, window: QWidget) -> None:
        super().__init__(window)
        self._app_state, self._window = app_state, window
        self._queue = app_state.queue("Reading")
        self._opened = app_state.document.opened
        self.agent_files: dict[str, Path] = {}
        """By method name, the last loaded last."""
        app_state.document.changed.connect(self._forget_policies)

    def fetch_policy(self, setting: str, source: str) -> None:
        """Give the chosen method's `setting` the painted or learned policy, or one from a file."""
        app_state = self._app_state
        use = partial(self._use, app_state.choices.method.name, setting)
        if source == "painted":
            use(app_state.arrows.completed())
        elif source == "learned":
            answer = app_state.simulation.worker.ask(Session.learned_policy)
            self._queue.start(lambda _: answer.result(), use)
        elif path := ask_to_open(self._window, "Open a policy", POLICY_FILES):
            self._read_policy(path, None, use)

    def _read_policy(
        self, path: Path, numbering: str | None, use: Callable[[Policy], None]
    ) -> None:
        world = self._app_state.document.world

        def read(_: object) -> Policy | None:
            with suppress(UnclearNumbering):
                return read_policy(path, world, numbering)
            return None

        def use_or_ask(policy: Policy | None) -> None:
            if policy:
                use(policy)
            elif answer := ask_numbering(self._window, world):
                self._read_policy(path, answer, use)

        self._queue.start(read, use_or_ask)

    def choose_initial_values(self) -> None:
        choices, world = self._app_state.choices, self._app_state.document.world
        if "initial" not in choices.settings:
            self._app_state.failed.emit(f"{choices.method.title} takes no initial values.")
        elif path := ask_to_open(self._window, "Open initial values", POLICY_FILES):
            use = partial(self._use, choices.method.name, "initial")
            self._queue.start(lambda _: read_values(path, world), use)

    def evaluate_file(self) -> None:
        self._app_state.choices.choose("policy-evaluation", {"evaluation": "exact"})
        self.fetch_policy("policy", "file")

    def choose_agent(self) -> None:
        title = "Load your agent (this runs the file)"
        if path := ask_to_open(self._window, title, "Python files (*.py)"):
            self.load_agent(path)

    def load_agent(self, path: Path) -> None:
        def loaded(method: Method[LearnerRun]) -> None:
            self.agent_files.pop(method.name, None)
            self.agent_files[method.name] = path.absolute()
            self._app_state.choices.add(method)
            self._app_state.told.emit(f"Loaded {method.title} from {path.name}")

        self._queue.start(lambda check: load_agent(path, on_wait=check), loaded)

    def reload_agent(self) -> None:
        """The chosen agent, or else the last one loaded."""
        files = self.agent_files
        if path := files.get(self._app_state.choices.method.name) or next(
            reversed(files.values()), None
        ):
            self.load_agent(path)
        else:
            self.choose_agent()

    def _use(self, method: str, setting: str, value: object) -> None:
        choices = self._app_state.choices
        if choices.method.name == method:
            choices.preview({setting: value})
            choices.commit(setting.capitalize())

    def _forget_policies(self) -> None:
        if self._opened != self._app_state.document.opened:
            self._opened = self._app_state.document.opened
            self._app_state.choices.forget_policies()
