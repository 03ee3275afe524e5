"""When the next steps of a playing run are due."""

import math
import time

EACH_MOVE_SHOWN = 30.0
"""Up to this many steps a second, the robot is animated through every one."""
FIRST_RATE = 2.5
"""Steps a second, until the run has chosen its own pace."""
TICK = 1 / 60
PATIENCE, HURRYING = 2.5, 4.0
"""After so many seconds a single episode gets so many times faster each second, to end soon."""
EPISODE_WALK = 5.0
"""Steps a second, at the least, for a single episode."""
LONGEST_DELAY = 0.5
"""Seconds. A longer one is the compiler's, and does not count as time spent playing."""


class Clock:
    def __init__(self) -> None:
        self.speed: float | None = None
        """Steps a second, or inf. None leaves it to `automatic_rate`."""
        self.automatic_rate = FIRST_RATE
        self.stop_after = 0
        """Playing stops at each multiple of this many episodes. 0 is never."""
        self.playing = False
        self.one_episode = False
        self.elapsed = 0.0
        """Seconds from the steps before to those now due."""
        self._began = self._last = 0.0

    def start(self, one_episode: bool = False) -> None:
        self.playing, self.one_episode = True, one_episode
        self._began, self._last = time.perf_counter(), -math.inf
        self.automatic_rate = FIRST_RATE

    def stop(self) -> None:
        self.playing = self.one_episode = False

    @property
    def automatic(self) -> bool:
        return self.playing and self.speed is None and not self.one_episode

    @property
    def full_speed(self) -> bool:
        return self.playing and self.speed == math.inf and not self.one_episode

    @property
    def rate(self) -> float:
        if not self.one_episode:
            return self.speed or self.automatic_rate
        overdue = max(0.0, time.perf_counter() - self._began - PATIENCE)
        return float(max(self.speed or 0, EPISODE_WALK) * HURRYING ** min(overdue, 100.0))

    def last_episode(self, episodes: int) -> float:
        """The count at which a run that has finished `episodes` is to stop."""
        every = 1 if self.one_episode else self.stop_after
        return (episodes // every + 1) * every if every else math.inf

    @property
    def _interval(self) -> float:
        rate = self.rate
        return 0.0 if math.isinf(rate) else max(1 / rate, TICK)

    @property
    def frame_seconds(self) -> float:
        """Painting holds the GIL, so a run at full speed is shown less often."""
        return 1 / 10 if self.full_speed else 1 / 30

    def seconds_to_wait(self) -> float:
        return max(0.0, self._last + self._interval - time.perf_counter())

    def take_due(self) -> float:
        """How many steps to take now. Time lost to other work is not made up."""
        now = time.perf_counter()
        waited, self._last = now - self._last, now
        self.elapsed = waited if waited < self._interval + LONGEST_DELAY else self._interval
        rate = self.rate
        return math.inf if math.isinf(rate) else max(1, round(rate * min(self.elapsed, 4 * TICK)))


class Throttle:
    """Keeps a recurring chore to a small share of the time. Do the chore within `with`."""

    def __init__(self) -> None:
        self._began = self._ended = 0.0

    def has_rested(self, times: float) -> bool:
        """Whether it has rested for so many times as long as the chore last took."""
        return time.perf_counter() >= self._ended + times * (self._ended - self._began)

    def __enter__(self) -> None:
        self._began = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self._ended = time.perf_counter()
