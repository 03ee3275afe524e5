"""A level: what the player may change, who then steers the robot, and what earns each star."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Setting, Settings
from gridlab.core.world.cell import XY, Cell, show_cell
from gridlab.core.world.world import RULES, World

STARS = 3
ROUNDING = 1e-6
"""A figure that misses its bound by this little is the bound, but for floating point."""

LevelKind: TypeAlias = Literal["drive", "plan", "paint", "rules", "build", "tune", "answer"]


class Piece(NamedTuple):
    name: str
    cell: Cell
    most: int


class Question(NamedTuple):
    """Asks for an estimate of the robot's method: U(cell), or Q(cell, action)."""

    cell: XY
    action: int | None
    sweep: int
    """For a planner: the sweep that works it out."""
    given: str
    """For a learner: the experience that it learns from next."""


@dataclass(frozen=True)
class Star:
    """Earned if its measure is within bounds, and the stars before it are earned."""

    text: str
    measure: str
    at_least: float = -math.inf
    at_most: float = math.inf
    cells: tuple[XY, ...] = ()
    question: Question | None = None

    def met_by(self, value: float) -> bool:
        return self.at_least - ROUNDING <= value <= self.at_most + ROUNDING


@dataclass(frozen=True)
class Robot:
    """The method that steers, unless the player does."""

    method: str = "auto"
    settings: Settings = field(default_factory=dict)
    steps: int = 0
    """A learner's budget."""
    seeds: int = 10
    """A learner runs once with each seed from 0, and is measured by the mean."""
    given: str = ""
    """What a learner has seen before the first question."""


@dataclass(frozen=True)
class Attempt:
    """All that the player has done. The same attempt always earns the same stars."""

    sliders: Settings = field(default_factory=dict)
    pieces: Mapping[XY, Piece] = field(default_factory=dict)
    arrows: Mapping[XY, int] = field(default_factory=dict)
    """A bit for each action. Where there is none, the robot moves at random."""
    actions: tuple[int, ...] = ()
    answers: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Level:
    key: str
    """Its name in the progress file."""
    title: str
    task: str
    hint: str
    why: str
    world: World
    stars: tuple[Star, ...] = ()
    robot: Robot = field(default_factory=Robot)
    steers: Literal["drive", "plan", "paint", ""] = ""
    """How the player steers the robot, if at all."""
    moves: int = 0
    """The most that a drive or a plan may have."""
    sliders: tuple[Setting, ...] = ()
    """Rules of the world, settings of the method, or `method` itself."""
    pieces: tuple[Piece, ...] = ()
    sites: tuple[XY, ...] = ()
    """Where pieces may go, if not on any plain floor."""

    @property
    def kind(self) -> LevelKind:
        if any(star.question for star in self.stars):
            return "answer"
        if self.steers:
            return self.steers
        if self.pieces:
            return "build"
        return "rules" if all(slider.name in RULES for slider in self.sliders) else "tune"

    @property
    def learns(self) -> bool:
        return self.robot.method in LEARNERS

    def values(self, attempt: Attempt) -> Settings:
        """Where every slider stands."""
        return {s.name: s.check(attempt.sliders.get(s.name, s.default)) for s in self.sliders}

    def world_of(self, attempt: Attempt) -> World:
        """The world with the player's rules and pieces, which must be ones that it allows."""
        rules = {name: value for name, value in self.values(attempt).items() if name in RULES}
        world = self.world.replace(**rules) if rules else self.world
        for at, piece in attempt.pieces.items():
            if self.world[at] != Cell() or (self.sites and at not in self.sites):
                where = "a marked cell" if self.sites else "plain floor"
                raise GridlabError(f"Nothing can go on {show_cell(at)}. Pick {where}.")
            if self.left(piece, attempt) < 0:
                raise GridlabError("You have none left. Click one on the board to take it back.")
            world = world.paint(at, piece.cell)
        return world

    def robot_of(self, attempt: Attempt) -> Robot:
        chosen = {name: value for name, value in self.values(attempt).items() if name not in RULES}
        method = chosen.pop("method", self.robot.method)
        return replace(self.robot, method=method, settings={**self.robot.settings, **chosen})

    def left(self, piece: Piece, attempt: Attempt) -> int:
        return piece.most - list(attempt.pieces.values()).count(piece)
