"""Using a saved model on a file, one batch of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from cwm_cli.core.rows import blocks
from cwm_cli.data import Table, read_table, stream_tables
from cwm_cli.errors import InputError
from cwm_cli.model import Model
from cwm_cli.model.scoring import Scores, score
from cwm_cli.spec.keys import STDIN
from cwm_cli.store.traces import join_data

_BATCH_DRAWS = 200_000


@dataclass(frozen=True)
class DataFile:
    path: Path
    sheet: str | None = None
    decimal: str | None = None

    def whole(self, names: Sequence[str]) -> Table:
        return read_table(self.path, names, self.sheet, self.decimal)

    def batches(self, model: Model, *more_names: str) -> Iterable[Table]:
        """A series is read whole, because its rows need their past."""
        names = list(dict.fromkeys([*model.schema.needs, *more_names]))
        if model.schema.series:
            return [self.whole(names)]
        return stream_tables(self.path, names, self.sheet, self.decimal)


def predict_file(
    model: Model, data: DataFile, level: float, quantiles: Sequence[float]
) -> Iterator[pl.DataFrame]:
    for table in data.batches(model):
        yield join_data(table.clean_frame(), model.predict(table).table(level, quantiles))


def score_file(model: Model, data: DataFile, level: float) -> Scores:
    return score(model, map(model.observe, data.batches(model, model.schema.target.name)), level)


def sample_model(model: Model, count: int, seed: int) -> Iterator[pl.DataFrame]:
    for block in blocks(count, _BATCH_DRAWS):
        yield model.sample(len(range(count)[block]), [seed, block.start])


def sample_file(model: Model, data: DataFile, count: int, seed: int) -> Iterator[pl.DataFrame]:
    """`count` lines for each row: its columns, `row`, `draw`, and the drawn target."""
    target = model.schema.target
    for table in data.batches(model):
        frame, rows = table.clean_frame(), model.schema.observe(table, with_target=False)
        if table.has(target.name):
            frame = frame.rename({table.find(target.name): target.name})
        for block in blocks(max(1, len(table)), max(1, _BATCH_DRAWS // count)):
            part = rows.take(block)
            prediction = model.predict_array(part.x, part.trials)
            draws = prediction.sample(count, [seed, table.first_row + block.start])
            index = np.repeat(np.arange(len(part)), count)
            counters = {"row": part.rows[index], "draw": np.tile(np.arange(count) + 1, len(part))}
            drawn = join_data(frame[block][index], target.cells(draws.T.ravel()).to_frame())
            yield join_data(drawn, pl.DataFrame(counters))


def check_output(out: Path | None, *inputs: Path | None) -> None:
    if out and out.is_dir():
        raise InputError(f"--out names the folder {out}. Name a file, such as {out / 'rows.csv'}.")
    for path in inputs:
        path = Path("/dev/stdin") if path == STDIN else path
        if out and path and out.is_file() and path.exists() and out.samefile(path):
            raise InputError(f"--out names {out}, which this command reads. Choose another file.")
