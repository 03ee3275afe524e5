"""What the window tells the worker, and what the worker shows the window."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gridlab.app.worker.driving_score import DrivingScore
from gridlab.app.worker.inspection import CellReport
from gridlab.app.worker.overview import Advice
from gridlab.app.worker.story.events import StoryEvent
from gridlab.core.analysis.occupancy import Route
from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.learners.machinery.update import Update
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.results import Solution, Verdict
from gridlab.core.mdp.run import Run
from gridlab.core.mdp.snapshot import WHOLE, Snapshot, View
from gridlab.core.series import Chart
from gridlab.core.series.episodes import Kind
from gridlab.core.support.settings import Settings
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

READABLE_CELLS = 100


@dataclass(frozen=True, eq=False)
class RunSetup:
    """What is to run. The worker keeps as much of the present run as a new setup allows."""

    world: World
    opened: int
    """Changes when the world is another one altogether, not an edit of the last."""
    method: Method[Run]
    settings: Settings
    given: tuple[GivenStep, ...] | None = None
    """Experiences for a learner to step through, in place of its own."""
    driving: Literal["no", "alone", "teaching"] = "no"

    @property
    def learns_best_policy(self) -> bool:
        policy = self.settings.get("policy")
        return self.method.kind == "passive" and isinstance(policy, str) and policy == "best"


@dataclass(frozen=True)
class ViewRequest:
    """What the user is looking at, and so what a frame must hold."""

    view: View = WHOLE
    picks: tuple[XY, ...] = ()
    selected: XY | None = None
    episode_kind: Kind = "return"
    error_plot: bool = False
    situation: int | None = None
    """Whose values to show while paused. None follows the robot."""


@dataclass(frozen=True, eq=False)
class RobotPath:
    """Consecutive moves to animate. With none, the robot just stands at `position`."""

    position: XY | None
    moves: tuple[Move, ...] = ()
    seconds: float = 0.0
    """For each move."""
    situation: int = 0
    """In which it stands at `position`."""


@dataclass(frozen=True)
class RunProgress:
    sweeps: int | None = None
    """How far a planner that can be watched has got."""
    shown_sweep: int = 0
    """Below `sweeps` when the user has dragged back."""
    sweep_word: str = ""
    activity: str = ""
    episodes: int | None = None
    steps: int = 0
    cuts: int = 0
    """How many of the episodes reached the step limit."""
    score: float | None = None
    """What the gauge reads, from 0 to 1."""
    seen: float | None = None
    """The share of the cells that a learner has visited, while it has no route."""
    rate: float = 0.0
    """Steps a second."""


@dataclass(frozen=True)
class Timeline:
    """The steps that the user can drag through."""

    first: int
    shown: int
    last: int
    stretched: bool
    """Whether early steps get more of the slider, as most of a learner's are a long tail."""
    events: tuple[StoryEvent, ...]

    def share_of(self, step: int) -> float:
        share = max(step - self.first, 0) / max(self.last - self.first, 1)
        return math.cbrt(share) if self.stretched else share

    def step_at(self, share: float) -> int:
        return self.first + round((self.last - self.first) * share ** (3 if self.stretched else 1))


@dataclass(frozen=True, eq=False)
class RunFrame:
    """Everything in a frame belongs to `setup`."""

    setup: RunSetup
    commands: int
    """How many commands the worker had taken, so that the window can tell an outdated frame."""
    playing: bool
    robot: RobotPath = RobotPath(None)
    progress: RunProgress = RunProgress()
    snapshot: Snapshot[World] | None = None
    best: Solution[World] | None = None
    exact: Solution[World] | None = None
    """What the method should reach: `best`, or the value of the policy that it follows."""
    route: Route | None = None
    """Of the policy on show."""
    verdict: Verdict | None = None
    advice: Advice | None = None
    picks: tuple[XY, ...] | None = None
    """The cells to plot, unless the user has picked others."""
    notice: str = ""
    note: str = ""
    """What the method's defaults do."""
    failure: str = ""
    charts: Mapping[str, Chart] = field(default_factory=dict)
    """`utility`, `episodes` and, if it is watched, `error`."""
    cell: CellReport | None = None
    update: Update | None = None
    score: DrivingScore | None = None
    timeline: Timeline | None = None
    cursor: float | None = None
    """Where on the plots the run is shown, if that is not their end."""
    event: StoryEvent | None = None
    """The latest one up to the step shown."""
    narrating: bool = False
    """Whether the story is to be told, in place of the arithmetic of each step."""
    automatic: bool = False
    """Whether it is playing at the automatic pace."""
    finished: bool = False
    """Whether the story is over."""
    closing: bool = False
    """Whether `robot` is the closing walk."""

    @property
    def shows_numbers(self) -> bool:
        """Not while a story plays on a board where they would be a blur that hides the route."""
        learning = self.automatic and self.setup.method.kind != "planner"
        return not (learning and self.setup.world.tiles.size > READABLE_CELLS)

    @property
    def follows_policy(self) -> bool:
        return self.exact is not self.best
