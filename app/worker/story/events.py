"""The events in a run that are worth telling, in plain words."""

from dataclasses import dataclass
from statistics import median

from gridlab.app.worker.story.measuring import Measurement, percent
from gridlab.core.analysis.score import LEARNED
from gridlab.core.support.numbers import counted

HELD_FOR, HELD_EPISODES = 1.5, 10
"""A good score may be luck until it has lasted half as long again, and this many episodes."""
NOTABLE_GAIN = 0.12
MOST_BETTER_ROUTES = 2
"""Each one slows the pace, and more would leave no time for the learning between them."""
LEVEL = 0.02
"""Scores this near to each other are as good as equal."""

ARRIVAL, PLATEAU = "first arrival", "levels off"
_OPENINGS = {
    "active": "The robot knows nothing about this world. It tries moves, and sees what they bring.",
    "passive": "The robot keeps to a fixed policy, and learns what each cell is worth under it.",
    "planner": "The planner knows the rules. Each sweep carries news of the rewards further.",
}
_AFTER_ARRIVAL = {
    "active": "Now watch the good news spread back toward the start.",
    "passive": "Every episode sharpens the estimates along its way.",
}


@dataclass(frozen=True)
class StoryEvent:
    step: int
    moment: int
    """Its place on the plots: the episode, or for a planner the step."""
    label: str
    """For the plots. The opening has none."""
    sentence: str


class Story:
    """Of a run from its beginning, or from the last change to its world or settings."""

    def __init__(self, first: Measurement, plans: bool, changed: bool) -> None:
        kind = self._kind = "planner" if plans else "passive" if first.follows_policy else "active"
        self.changed = changed
        self.measurements = [first]
        self.end: int | None = None
        """The step at which there is no more to tell, once it is known."""
        self.awaits_arrival = kind != "planner" and not first.step
        self._route = first if first.length else None
        self._better_routes = 0
        self._good_since: Measurement | None = None
        opening = _OPENINGS[kind]
        if first.step:
            opening = f"It carries on from the {percent(first.score)} that it had reached."
            if first.score >= LEARNED and not changed:
                self.end = first.step  # its story was told before it was saved
        if changed:
            opening = f"Things have changed, which left it at {percent(first.score)}. "
            opening += "Watch it adapt." if first.score < LEARNED else "That is still good."
        self.events = [StoryEvent(first.step, int(first.moment), "", opening)]

    @property
    def begins(self) -> int:
        return self.measurements[0].step

    @property
    def still_improving(self) -> bool:
        """Whether the second half of the run so far has raised its score."""
        now = self.measurements[-1]
        level = max(now.score, self._level_at(now.step))
        return level > self._level_at((self.begins + now.step) // 2) + LEVEL

    def _level_at(self, step: int) -> float:
        """The median of five scores, since exploring makes any one of them noisy."""
        return median([each.score for each in self.measurements if each.step <= step][-5:])

    def events_until(self, step: int) -> tuple[StoryEvent, ...]:
        return tuple(event for event in self.events if event.step <= step)

    def add_arrival(self, step: int, episode: int) -> None:
        self.awaits_arrival = False
        sentence = f"It has reached the goal for the first time, after {counted(step, 'step')}. "
        self.events.append(
            StoryEvent(step, episode, ARRIVAL, sentence + _AFTER_ARRIVAL[self._kind])
        )

    def add(self, now: Measurement) -> None:
        before = self.measurements[-1]
        self.measurements.append(now)
        self._good_since = (self._good_since or now) if now.score >= LEARNED else None
        if self._kind != "planner" and self._has_held(now):
            self._end_learned(now)
        elif now.length and before.length and not self.awaits_arrival:
            # An early route comes and goes, so it is told only once it has been seen twice.
            self._compare_routes(now, round(now.length), min(now.score, before.score))

    def end_with_verdict(self) -> None:
        """A planner's story ends where it does. Its policy was usually good long before."""
        last, good = self.measurements[-1], self._good_since
        self.end = last.step
        if good and good is not last and not last.follows_policy:
            self.events = [event for event in self.events if event.step < max(good.step, 1)]
            sentence = (
                "The arrows are already about as good as can be. Only the numbers still move."
            )
            self._tell(good, "good policy", sentence)

    def end_at_plateau(self) -> None:
        """For a learner that has had ample time. The story ends soon after its last real gain."""
        level = self._level_at(self.measurements[-1].step)
        reached = next(each for each in self.measurements if each.score >= level - LEVEL)
        soon_after = (
            each
            for each in self.measurements
            if self._lasted(reached, each, 2 * HELD_FOR) and each.score >= level - LEVEL
        )
        last = next(soon_after, self.measurements[-1])
        self.events = list(self.events_until(last.step))
        why = "It has not found the goal. More exploration, or a nearer reward, would help."
        if not self.awaits_arrival:
            why = "With these settings, more practice will hardly help."
        self._tell(last, PLATEAU, f"It levelled off at about {percent(last.score)}. {why}")
        self.end = last.step

    def _has_held(self, now: Measurement) -> bool:
        return self._good_since is not None and self._lasted(self._good_since, now, HELD_FOR)

    def _lasted(self, since: Measurement, now: Measurement, factor: float) -> bool:
        longer = now.step - self.begins >= factor * (since.step - self.begins)
        return longer and now.moment - since.moment >= HELD_EPISODES

    def _end_learned(self, now: Measurement) -> None:
        since = self.measurements[0].moment if self.changed else 0
        episodes = counted(int(now.moment - since), "episode")
        word = "adapted" if self.changed else "learned"
        # The gauge goes on moving beside the sentence, so no figure may pass for the present one.
        what = "estimates {} right" if now.follows_policy else "score at {}"
        kept = what.format(f"{percent(LEARNED)} or more")
        self._tell(now, word, f"It has {word}: it took {episodes} to keep its {kept}.")
        self.end = now.step

    def _compare_routes(self, now: Measurement, length: int, sure_score: float) -> None:
        known, steps = self._route, f"about {counted(length, 'move')}"
        if known is None:
            sentence = f"The arrows now lead all the way from the start to the goal, in {steps}."
            self._tell(now, "a route", sentence)
        elif sure_score >= known.score + NOTABLE_GAIN and self._better_routes < MOST_BETTER_ROUTES:
            self._better_routes += 1
            sentence = f"A better route took its score from {percent(known.score)} to "
            sentence += f"{percent(now.score)}."
            if known.length and length < round(known.length):
                sentence = f"A shorter route: {steps}, down from {round(known.length):,}."
            self._tell(now, "better route", sentence)
        else:
            return
        self._route = now

    def _tell(self, at: Measurement, label: str, sentence: str) -> None:
        self.events.append(StoryEvent(at.step, int(at.moment), label, sentence))
