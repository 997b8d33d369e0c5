"""The regular step of a series, in numbers or on the calendar."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cwm_cli.core.rows import Array
from cwm_cli.model.variable import DAY

_SLACK = 0.25  # of a step; more than rounding or a change to summer time moves a time


@dataclass(frozen=True)
class Clock:
    """`step` counts `unit`s: the times' own (seconds, for dates), months or working days."""

    unit: Literal["plain", "month", "weekday"] = "plain"
    step: float = 1.0

    @classmethod
    def of(cls, times: Array, dates: bool) -> "Clock":
        """From increasing times."""
        gaps = np.diff(times)
        usual = np.median(gaps)
        clock = cls()
        if dates and gaps.min() >= 27 * DAY and (usual % (7 * DAY) or gaps.min() != usual):
            clock = cls("month")
        elif dates and usual == DAY and times[-1] - times[0] > 7 * DAY:
            clock = cls("weekday") if np.is_busday(_days(times)).all() else clock
        gaps = np.diff(clock._ticks(times))
        typical = np.quantile(gaps, 0.5, method="lower")
        if typical == 0:  # two times in one month
            return cls("plain", float(usual))
        return cls(clock.unit, float(gaps[np.abs(gaps / typical - 1) <= _SLACK].mean()))

    def _ticks(self, times: Array) -> Array:
        if self.unit == "month":
            return _days(times).astype("datetime64[M]").astype(float)
        if self.unit == "weekday":
            return np.busday_count("1970-01-01", _days(times)).astype(float)
        return times

    def follows(self, times: Array) -> np.ndarray:
        """Whether each time but the first is one step after the one before."""
        return np.abs(np.diff(self._ticks(times)) / self.step - 1) <= _SLACK

    def after(self, recent: Array, steps: int) -> Array:
        """The times of the next steps after these."""
        ahead = self.step * np.arange(1, steps + 1)
        if self.unit == "plain":
            return recent[-1] + ahead
        days, count = _days(recent), ahead.round().astype(int)
        if self.unit == "weekday":
            future = np.busday_offset(days[-1], count, roll="backward")
        else:
            months = days.astype("datetime64[M]")
            month_ends = ((days + 1).astype("datetime64[M]") > months).all()
            day = 31 if month_ends else (days - months).astype(int).max()
            firsts = [(months[-1] + count + k).astype("datetime64[D]") for k in (0, 1)]
            future = np.minimum(firsts[0] + day, firsts[1] - 1)
        return future.astype(float) * DAY + recent[-1] % DAY


def _days(times: Array) -> np.ndarray:
    return (times // DAY).astype(np.int64).astype("datetime64[D]")
