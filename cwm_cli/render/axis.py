"""An axis: where a value goes, and how its ticks read."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from cwm_cli.model import Variable

Ticks = tuple[tuple[float, str], ...]  # each a value and its label

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = 86_400
_OUT_OF_SIGHT = 6  # in lengths of the axis; farther points are brought in to here


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    kind: str = "number"  # or "log", "time", "count", "category", "bare" (no ticks)
    levels: tuple[str, ...] = ()

    @classmethod
    def spanning(
        cls, label: str, values: ArrayLike, kind: str = "number", pad: float = 0.05
    ) -> Axis:
        """An axis that holds all finite `values`, with `pad` of their range to spare."""
        stretched = _stretch(values, kind)
        finite = stretched[np.isfinite(stretched)]
        low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
        is_flat = high - low <= 1e-13 * abs(high)
        margin = (0.05 * abs(high) or 1.0) if is_flat else pad * (high - low)
        low, high = _unstretch(np.array([low - margin, high + margin]), kind)
        return cls(label, float(low), float(high), kind)

    @classmethod
    def of(cls, variable: Variable, values: ArrayLike, pad: float = 0.05) -> Axis:
        """The axis on which to show `values` of a variable."""
        if variable.kind == "category":
            return cls(variable.name, -0.5, len(variable.levels) - 0.5, "category", variable.levels)
        return cls.spanning(variable.name, values, "log" if variable.log else variable.kind, pad)

    def place(self, values: ArrayLike) -> np.ndarray:
        """Positions of values, from 0 at the low end to 1 at the high end."""
        low, high = self._ends
        positions = (_stretch(values, self.kind) - low) / (high - low)
        return np.minimum(np.maximum(positions, -_OUT_OF_SIGHT), _OUT_OF_SIGHT)

    def value_at(self, positions: ArrayLike) -> np.ndarray:
        low, high = self._ends
        return _unstretch(low + np.asarray(positions) * (high - low), self.kind)

    def grid(self, count: int) -> np.ndarray:
        """Values evenly spread from end to end."""
        return self.value_at(np.linspace(0, 1, count))

    def cells(self, count: int) -> np.ndarray:
        """The middles of `count` equal cells."""
        return self.value_at((np.arange(count) + 0.5) / count)

    def snap(self, values: np.ndarray) -> np.ndarray:
        """The nearest values that the variable can take."""
        if self.kind == "category":
            return np.clip(np.rint(values), 0, len(self.levels) - 1)
        return values

    def describe(self, value: float) -> str:
        """One value in words, to about a thousandth of the axis."""
        if self.kind == "category":
            return self.levels[int(self.snap(np.array(value)))]
        step = (value if self.kind == "log" else self.high - self.low) / 300
        if self.kind == "time":
            return _date(value, "%Y-%m-%d" if step > _DAY / 4 else "%Y-%m-%d %H:%M:%S")
        return _numbers([value], step if value % 1 else max(step, 1))[0]

    @cached_property
    def tick_choices(self) -> tuple[Ticks, ...]:
        """Ways to tick the axis, fullest first; a layout takes the first that fits."""
        if self.kind == "bare":
            return ((),)
        if self.kind == "category":
            return self._category_ticks()
        choices = dict.fromkeys(self._ticks(count) for count in (10, 6, 4, 2))
        fewest = [ticks for ticks in choices if ticks][-1:]
        return (*filter(None, choices), *(ticks[len(ticks) // 2 :][:1] for ticks in fewest), ())

    @cached_property
    def _ends(self) -> np.ndarray:
        return _stretch([self.low, self.high], self.kind)

    def _category_ticks(self) -> tuple[Ticks, ...]:
        thinnings = [(1, 18), (1, 9), (1, 5), *((2**power, 9) for power in range(1, 12))]
        choices = (
            tuple(
                (float(index), abbreviate(self.levels[index], letters))
                for index in range(0, len(self.levels), stride)
            )
            for stride, letters in thinnings
            if len(self.levels) <= 40 * stride
        )
        return (*dict.fromkeys(choices), ())

    def _ticks(self, count: int) -> Ticks:
        if self.kind == "time":
            values = self._visible(_calendar_steps(self.low, self.high, count))
            return tuple(zip(values, _dates(values), strict=True))
        if self.kind == "log" and self.high > 12 * self.low:
            has_room = 3 * math.log10(self.high / self.low) <= count
            locator = LogLocator(subs=(1, 2, 5) if has_room else (1,), numticks=count + 1)
            values = self._visible(locator.tick_values(self.low, self.high))
            return tuple((value, _numbers([value], value)[0]) for value in values)
        steps = MaxNLocator(count, steps=[1, 2, 5, 10], integer=self.kind == "count")
        even = steps.tick_values(self.low, self.high)
        values = self._visible(even)
        return tuple(zip(values, _numbers(values, even[1] - even[0]), strict=True))

    def _visible(self, values: ArrayLike) -> list[float]:
        values = np.asarray(values, dtype=float)
        return values[np.abs(self.place(values) - 0.5) <= 0.5 + 1e-9].tolist()


def abbreviate(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _stretch(values: ArrayLike, kind: str) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    return np.log(np.maximum(values, 1e-300)) if kind == "log" else values


def _unstretch(values: np.ndarray, kind: str) -> np.ndarray:
    return np.exp(np.minimum(values, 700)) if kind == "log" else values


def _numbers(values: list[float], step: float) -> list[str]:
    """Labels that tell apart values `step` apart, with exponents only where those save room."""
    last_digit = math.floor(math.log10(step) + 1e-6)
    values = [round(value, -last_digit) + 0.0 for value in values]  # adding 0 turns −0 into 0
    separator = "," if any(abs(value) >= 1e4 for value in values) else ""
    plain = [f"{value:{separator}.{max(0, -last_digit)}f}" for value in values]
    short = [
        np.format_float_scientific(value, 14, trim="-", exp_digits=1).replace("+", "")
        if value
        else "0"
        for value in values
    ]
    longest_plain, longest_short = (max(map(len, texts), default=0) for texts in (plain, short))
    labels = short if longest_plain > max(7, longest_short + 1) else plain
    return [label.replace("-", "−") for label in labels]


def _moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=min(max(seconds, -6.2e10), 2.5e11))  # years 5 to 9892


def _date(seconds: float, pattern: str) -> str:
    return _moment(seconds).strftime(pattern)


def _calendar_steps(low: float, high: float, count: int) -> np.ndarray:
    from matplotlib import dates  # slow to import, and most data has no dates

    locator = dates.AutoDateLocator(UTC, minticks=2, maxticks=max(count, 6))
    days = locator.tick_values(_moment(low), _moment(high))
    seconds = np.unique(np.round((np.asarray(days) - dates.date2num(_EPOCH)) * _DAY, 3))
    return seconds[:: math.ceil(len(seconds) / (count + 2))]


def _dates(values: list[float]) -> list[str]:
    """ISO dates, cut after the last part that matters."""
    full = [_date(value, "%Y-%m-%d %H:%M:%S.%f")[:-3] for value in values]
    for tail in ("-01-01 00:00:00.000", "-01 00:00:00.000", " 00:00:00.000", ":00.000", ".000"):
        if all(text.endswith(tail) for text in full):
            return [text.removesuffix(tail) for text in full]
    return full
