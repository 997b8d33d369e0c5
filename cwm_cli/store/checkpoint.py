"""A sweep's finished runs, each as one archive that can be kept or sent between machines."""

import hashlib
import io
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from cwm_cli.core.search import History
from cwm_cli.core.selection import Candidate
from cwm_cli.model import Dataset, Fit
from cwm_cli.spec import Spec
from cwm_cli.store.files import write_atomically
from cwm_cli.store.model_file import StateRecord, build_state, load, state_record
from cwm_cli.version import __version__

_RECORD = "checkpoint.json"
_MOST_STATES = 200

Holdout = tuple[float, float] | tuple[None, None]  # the NLL and its standard error


@dataclass(frozen=True)
class Record:
    """What a sweep needs of a run, beyond its model.json."""

    __pydantic_config__ = ConfigDict(ser_json_inf_nan="constants")

    states: dict[int, StateRecord]
    objectives: list[float]
    converged: bool
    tried: list[Candidate]
    holdout: Holdout


_adapter = cache(lambda: TypeAdapter(Record))


def pack(folder: Path, fit: Fit, holdout: Holdout) -> bytes:
    history, iterations = fit.history, fit.iterations
    stride = -(-len(iterations) // _MOST_STATES)
    kept = [*iterations[:-1:stride], iterations[-1]]
    states = {iteration: state_record(history.states[iteration]) for iteration in kept}
    record = Record(states, history.objectives.tolist(), history.converged, fit.tried, holdout)
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(_RECORD, _adapter().dump_json(record))
        for path in folder.iterdir():
            archive.writestr(path.name, path.read_bytes())
    return content.getvalue()


def unpack(content: bytes, folder: Path, spec: Spec, dataset: Dataset) -> tuple[Fit, Holdout]:
    """Write the run's files into `folder`, and rebuild its fit."""
    with ZipFile(io.BytesIO(content)) as archive:
        record = _adapter().validate_json(archive.read(_RECORD))
        archive.extractall(folder, [name for name in archive.namelist() if name != _RECORD])
    model = load(folder)
    design = model.leader.design
    states = {iteration: build_state(design, state) for iteration, state in record.states.items()}
    history = History(design, states, np.array(record.objectives), record.converged)
    return Fit(spec, dataset, model, history, record.tried), record.holdout


class Checkpoints:
    """Archives that wait beside a sweep's folder until the whole sweep is published."""

    def __init__(self, sweep_folder: Path) -> None:
        self.folder = sweep_folder.with_name(f".{sweep_folder.name}.unfinished")

    def _place(self, spec_text: str) -> Path:
        """A spec names its data's fingerprint, so equal text means an equal run."""
        digest = hashlib.sha256((__version__ + spec_text).encode()).hexdigest()
        return self.folder / f"{digest[:24]}.zip"

    def keep(self, spec_text: str, content: bytes) -> None:
        write_atomically(self._place(spec_text), content)

    def find(self, spec_text: str) -> bytes | None:
        """The run's archive, if it has been kept whole."""
        try:
            content = self._place(spec_text).read_bytes()
            with ZipFile(io.BytesIO(content)) as archive:
                return None if archive.testzip() else content
        except (OSError, BadZipFile):
            return None

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
