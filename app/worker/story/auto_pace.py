"""The automatic pace, which makes any story last about as long, with time for what matters.

Each stretch between two measurements gets a share of the time by how much happens in it. The rate
is worked out afresh from the time that is left, so it makes up for a slow machine by itself.
"""

import math

import numpy as np

from gridlab.app.worker.story.events import ARRIVAL
from gridlab.app.worker.story.lookahead import Lookahead
from gridlab.core.support.arrays import Floats

STORY_SECONDS, RECOVERY_SECONDS = 25.0, 12.0
"""From the beginning, and from a change. The closing walk comes on top."""
WALK = 4.0
"""Steps a second at which the eye can follow every move."""
OPENING_STEPS, STEPS_BEFORE, STEPS_AFTER = 9, 5, 5
"""Those taken at a walk: first of all, before the first arrival, and after each event."""
PLANNERS_WALK, SLOWEST = 0.8, 0.2
"""A sweep changes the whole board, so it needs a longer look than a move."""
AT_THE_GOAL_SECONDS = 1.5
SPEEDING_UP = 12.0
"""How many times faster it may get in a second."""
FASTEST_RAMP_SECONDS = 1.2
"""However high the rate, it is reached within this."""
MOST_HURRY = 4
"""When behind time it goes up to this many times faster than it meant to."""
UNKNOWN_AHEAD = 30
"""While its end is unknown, a story is taken to be this many times as long as the known part."""


class AutoPace:
    def __init__(self, lookahead: Lookahead, sweeps: bool) -> None:
        self._lookahead, self._story = lookahead, lookahead.story
        self._seconds = RECOVERY_SECONDS if self._story.changed else STORY_SECONDS
        self._walk = PLANNERS_WALK if sweeps else WALK
        self._slowest_walk = SLOWEST if sweeps else WALK / 2
        self._opening, self._before, self._after = (
            (2, 0, 1) if sweeps else (OPENING_STEPS, STEPS_BEFORE, STEPS_AFTER)
        )
        self._played = self._since_walking = 0.0

    def spend(self, seconds: float) -> None:
        self._played += seconds
        self._since_walking += seconds

    def go_to(self, step: int) -> None:
        """Carry on as if the story had been played up to `step`."""
        steps, interest = self._interest(step)
        self._played = self._seconds * float(np.interp(step, steps, interest) / interest[-1])

    def rate_at(self, step: int) -> float:
        """Steps a second."""
        steps, interest = self._interest(step)
        walks = [(max(first, step), last) for first, last in self._walks() if last > step]
        walking = sum(last - first for first, last in walks) / self._walk
        interest_left = interest[-1] - np.interp(step, steps, interest)
        # Behind time it hurries, but only so much.
        least = self._seconds * interest_left / interest[-1] / MOST_HURRY
        seconds = max(self._seconds - self._played - walking, least)
        i = min(int(steps.searchsorted(step, "right")), len(steps) - 1)
        steps_per_interest = (steps[i] - steps[i - 1]) / (interest[i] - interest[i - 1])
        rate = max(float(steps_per_interest * interest_left / seconds), SLOWEST)
        if walks and walks[0][0] == step:
            self._since_walking = 0.0
            if any(e.label == ARRIVAL and e.step == step + 1 for e in self._story.events):
                return 1 / AT_THE_GOAL_SECONDS
            return min(self._walk, max(rate, self._slowest_walk))
        # The greater the rate to be reached, the harder it speeds up.
        growth = max(SPEEDING_UP, (rate / self._walk) ** (1 / FASTEST_RAMP_SECONDS))
        ramp = math.exp(min(self._since_walking * math.log(growth), math.log(rate / SLOWEST)))
        return min(rate, self._walk * ramp)

    def steps_allowed(self, step: int) -> float:
        """How many may be taken at once: none past the lookahead, the end, or the next slowing."""
        stops = [first for first, _ in self._walks() if first > step]
        if self._lookahead.ahead:
            stops.append(
                max(self._lookahead.step - self._before * self._story.awaits_arrival, step)
            )
        elif self._story.end is not None:
            stops.append(max(self._story.end, step))
        return min(stops, default=math.inf) - step

    def _walks(self) -> list[tuple[int, int]]:
        opening, *events = self._story.events
        return [
            (opening.step, opening.step + self._opening),
            *(
                (event.step - self._before * (event.label == ARRIVAL), event.step + self._after)
                for event in events
                if event.step != self._story.end
            ),
        ]

    def _interest(self, step: int) -> tuple[Floats, Floats]:
        """Steps of the story, and how much has happened by each: a curve that only rises."""
        story = self._story
        known = [m for m in story.measurements if story.end is None or m.step <= story.end]
        steps = np.array([m.step for m in known], float)
        gains = np.maximum.accumulate([(m.score, m.accuracy) for m in known]).sum(axis=1)
        if story.end is None or story.end <= max(step, story.begins):
            furthest = max(steps[-1], step, story.begins + self._opening)
            ahead = story.begins + (furthest - story.begins) * np.geomspace(1.5, UNKNOWN_AHEAD, 8)
            steps, gains = np.append(steps, ahead), np.append(gains, np.linspace(gains[-1], 2, 8))
        # By itself a logarithm would dwell on the start, and an even pace on the long tail.
        elapsed = np.cbrt((steps - steps[0]) / (steps[-1] - steps[0]))
        return steps, elapsed + (gains - gains[0]) / 2
