"""What a view is."""

from collections.abc import Callable
from dataclasses import dataclass

from cwm_cli.model import Schema
from cwm_cli.render.charts.subject import Chart, Subject

Arrangement = list[tuple[float, list[Chart]]]  # rows from the top: a relative height, and charts


@dataclass(frozen=True)
class View:
    arrange: Callable[[Subject], Arrangement]
    can_show: Callable[[Schema], bool]
    needs: str  # completes "This view needs …"
    sweep_rows: int = 1  # a sweep shows the first chart of this many rows
