"""A sweep's finished runs, kept beside its folder until the whole sweep is published."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from cwm_cli.core.search import History
from cwm_cli.core.selection import Candidate
from cwm_cli.errors import InputError
from cwm_cli.model import Dataset, Fit
from cwm_cli.spec import Spec
from cwm_cli.store.folder import staging
from cwm_cli.store.model_file import StateRecord, build_state, load, state_record
from cwm_cli.version import __version__

_RECORD = "checkpoint.json"
_MOST_STATES = 200


@dataclass(frozen=True)
class Record:
    """What a sweep needs of a run, beyond its model.json."""

    states: dict[int, StateRecord]
    objectives: list[float]
    converged: bool
    tried: list[Candidate]
    holdout: tuple[float, float] | None  # the NLL and its standard error


_adapter = cache(lambda: TypeAdapter(Record))


def pack(folder: Path, fit: Fit, holdout: tuple[float, float] | None) -> dict[str, bytes]:
    """A finished run as bytes, so that it can come from another machine."""
    history, iterations = fit.history, fit.iterations
    stride = -(-len(iterations) // _MOST_STATES)
    kept = [*iterations[:-1:stride], iterations[-1]]
    states = {iteration: state_record(history.states[iteration]) for iteration in kept}
    record = Record(states, history.objectives.tolist(), history.converged, fit.tried, holdout)
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    return files | {_RECORD: _adapter().dump_json(record)}


class Checkpoints:
    def __init__(self, sweep_folder: Path) -> None:
        self.folder = sweep_folder.with_name(f".{sweep_folder.name}.unfinished")

    def _place(self, spec_text: str) -> Path:
        """A spec names its data's fingerprint, so equal text means an equal run."""
        return self.folder / hashlib.sha256((__version__ + spec_text).encode()).hexdigest()[:24]

    def keep(self, spec_text: str, files: dict[str, bytes]) -> None:
        place = self._place(spec_text)
        with staging(place) as draft:
            for name, content in files.items():
                (draft / name).write_bytes(content)
            shutil.rmtree(place, ignore_errors=True)
            draft.rename(place)

    def restore(self, spec_text: str, spec: Spec, dataset: Dataset) -> tuple[Fit, Any] | None:
        """The run's fit and held-out score, if it has been kept whole."""
        place = self._place(spec_text)
        try:
            record = _adapter().validate_json((place / _RECORD).read_bytes())
            model = load(place)
            design = model.leader.design
            states = {i: build_state(design, state) for i, state in record.states.items()}
        except (OSError, ValidationError, InputError):
            return None
        history = History(design, states, np.array(record.objectives), record.converged)
        return Fit(spec, dataset, model, history, record.tried), record.holdout

    def copy(self, spec_text: str, destination: Path) -> None:
        shutil.copytree(self._place(spec_text), destination, ignore=lambda *_: [_RECORD])

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
