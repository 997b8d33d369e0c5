"""model.json: all that prediction needs, as plain JSON that is checked on loading."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import Design
from cwm_cli.core.ensemble import Calibration, Ensemble, Member
from cwm_cli.core.part import State
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure
from cwm_cli.errors import InputError
from cwm_cli.model import Model, Schema
from cwm_cli.model.forecast import Tail
from cwm_cli.store.files import read_json, write_atomically
from cwm_cli.store.model_checks import check_design, check_model, checked_array, require
from cwm_cli.version import __version__

FORMAT = 1

StateRecord = list[dict[str, Any]]


@dataclass(frozen=True)
class DesignRecord:
    structure: Structure
    center: list[float]
    scale: list[float]

    @classmethod
    def of(cls, design: Design) -> "DesignRecord":
        return cls(design.structure, design.scaling.center.tolist(), design.scaling.scale.tolist())

    def build(self) -> Design:
        scaling = Scaling(np.array(self.center), np.array(self.scale))
        check_design(self.structure, scaling)
        return Design(self.structure, scaling)


@dataclass(frozen=True)
class MemberRecord:
    design: DesignRecord
    weight: float
    temperature: float
    fits: list[StateRecord]


@dataclass(frozen=True)
class ModelRecord:
    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: int
    version: str
    schema: Schema
    tail: Tail | None
    calibration: Calibration | None  # None for a single mixture
    members: list[MemberRecord]


_adapter = cache(lambda: TypeAdapter(ModelRecord))


def save(model: Model, path: str | Path) -> None:
    """Write the model as JSON. A failure leaves any earlier file at `path` as it was."""
    write_atomically(Path(path), model_json(model))


def load(path: str | Path, *, jobs: int | None = None) -> Model:
    """Read a model.json, a run's folder, or the best run of a sweep's folder.

    `jobs` limits the cores that its predictions use.
    """
    file = model_path(Path(path))
    return replace(parse_model(read_json(file), str(file)), jobs=jobs)


def model_path(path: Path) -> Path:
    if not path.is_dir():
        return path
    if (path / "sweep.csv").exists() and not (path / "model.json").exists():
        summary = read_json(path / "summary.json")
        best = summary.get("best") if isinstance(summary, dict) else None
        if not isinstance(best, list) or len(best) != 1:
            raise InputError(f"{path} has no single best run; name one of its run folders.")
        return path / Path(str(best[0])).name / "model.json"
    return path / "model.json"


def model_json(model: Model) -> bytes:
    predictor = model.predictor
    ensemble = predictor if isinstance(predictor, Ensemble) else None
    members = [
        MemberRecord(
            DesignRecord.of(member.fits[0].design),
            member.weight,
            member.temperature,
            [state_record(fit.state) for fit in member.fits],
        )
        for member in (ensemble.members if ensemble else [Member((model.leader,), 1.0)])
    ]
    calibration = ensemble.calibration if ensemble else None
    record = ModelRecord(FORMAT, __version__, model.schema, model.tail, calibration, members)
    return _adapter().dump_json(record, indent=None if ensemble else 1) + b"\n"


def parse_model(content: Any, source: str) -> Model:
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{source} is not a cwm model: it has no `format` number.")
    if version > FORMAT:
        raise InputError(
            f"{source} has format {version}, from a newer cwm; this one ({__version__}) reads "
            f"format {FORMAT}. Upgrade cwm."
        )
    try:
        return _build(_adapter().validate_python(content))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
    except InputError as error:
        problem = str(error)
    raise InputError(f"{source} is damaged: {problem}.")


def _build(record: ModelRecord) -> Model:
    require(bool(record.members) and all(m.fits for m in record.members), "it has no mixture")
    members = []
    for each in record.members:
        design = each.design.build()
        fits = tuple(ClusterModel(design, build_state(design, fit)) for fit in each.fits)
        members.append(Member(fits, each.weight, each.temperature))
    ensemble = record.calibration and Ensemble(tuple(members), record.calibration)
    model = Model(record.schema, ensemble or members[0].fits[0], record.tail)
    check_model(model, members)
    return model


def state_record(state: State) -> StateRecord:
    return [{name: values.tolist() for name, values in params.items()} for params in state]


def build_state(design: Design, record: StateRecord) -> State:
    require(len(record) == len(design.parts), "a mixture's parts do not match its inputs")
    return tuple(
        {
            name: checked_array(name, params.get(name), (part.clusters, *shape))
            for name, shape in part.shapes.items()
        }
        for part, params in zip(design.parts, record, strict=True)
    )
