"""What must hold in a loaded model, beyond the types of its fields."""

from collections.abc import Sequence

import numpy as np

from cwm_cli.core.ensemble import Ensemble, Member
from cwm_cli.core.inputs import DISCRETE_INPUTS
from cwm_cli.core.parallel import numerics
from cwm_cli.core.rows import Array
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import MOST_TERMS, Structure
from cwm_cli.errors import InputError
from cwm_cli.model import Model, Schema, Variable
from cwm_cli.spec import COVARIANCES, FAMILY_LINKS, METHODS

_LARGEST = 1e250
_LATEST_SECONDS = 1e12  # some 30,000 years from 1970
_OPEN_RANGES = {
    "weight": (0, 2),
    "variance": (0, _LARGEST),
    "shape": (1e-100, 1e100),
    "df": (2, _LARGEST),
    "mean": (-1e-9, 1e18),
}


def require(holds: bool | np.bool_, problem: str) -> None:
    if not holds:
        raise InputError(problem)


def check_design(structure: Structure, scaling: Scaling) -> None:
    kinds = {"gaussian", "none", *DISCRETE_INPUTS}
    require(
        structure.method in METHODS
        and structure.covariance in COVARIANCES
        and structure.family in FAMILY_LINKS
        and structure.link in (None, *FAMILY_LINKS[structure.family])
        and all(each.kind in kinds for each in structure.inputs),
        "a structure has an unknown method, covariance, family, link or input type",
    )
    require(
        all(each.width > 0 and 0 <= each.trials < 2**53 for each in structure.inputs)
        and 0 < structure.width < MOST_TERMS
        and 0 < structure.clusters <= 1000
        and 0 <= structure.order <= 10
        and structure.coefficient_count <= MOST_TERMS
        and (structure.family != "multinomial" or structure.classes > 1),
        "a structure's sizes are out of range",
    )
    require(
        len(scaling.center) == len(scaling.scale) == structure.width + 1
        and ((scaling.scale > 1e-307) & (scaling.scale < _LARGEST)).all()
        and (abs(scaling.center) < _LARGEST).all()
        and len(structure.relevance) in (0, structure.width)
        and min(structure.relevance, default=1) > 0
        and all(0 <= c < structure.width and width > 0 for c, _, width in structure.warps),
        "a scaling does not match its inputs",
    )


def checked_array(name: str, values: object, shape: tuple[int, ...]) -> Array:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"`{name}` is not an array of numbers") from None
    require(array.shape == shape, f"`{name}` should have the shape {shape}")
    require(np.isfinite(array).all(), f"`{name}` has a value that is not a finite number")
    low, high = _OPEN_RANGES.get(name, (-_LARGEST, _LARGEST))
    require(((low < array) & (array < high)).all(), f"`{name}` has a value out of range")
    if name == "covariance":
        require((np.linalg.eigvalsh(array) > 0).all(), "`covariance` is not positive definite")
    if name == "weight":
        require(abs(array.sum() - 1) < 1e-6, "`weight` does not add up to 1")
    return array


def check_model(model: Model, members: Sequence[Member]) -> None:
    schema, leader = model.schema, model.leader.design
    _check_schema(schema)
    require(
        all(member.weight > 0 and member.temperature > 0 for member in members)
        and abs(sum(member.weight for member in members) - 1) < 1e-6,
        "the members' weights or temperatures are out of range",
    )
    for structure in (member.fits[0].design.structure for member in members):
        require(
            structure.width == len(schema.column_names)
            and structure.classes == len(schema.target.levels)
            and structure.family == model.family
            and len(structure.inputs) == len(leader.structure.inputs)
            and (schema.series is not None or len(structure.inputs) == len(schema.inputs)),
            "a mixture does not match the schema",
        )
    shifted = schema.differenced or schema.target.log
    require(leader.family.standardised or not shifted, "this family has no log or changes")
    if isinstance(model.predictor, Ensemble):
        require(model.predictor.calibration.stretch > 0, "the calibration is out of range")
    if model.tail and schema.series:
        values, times = model.tail.values, model.tail.times
        require(
            len(times) == len(values) * bool(schema.series.time)
            and (not schema.target.log or min(values, default=1) > 0),
            "the tail does not match the series",
        )
    with numerics():
        lowest = np.array([[variable.low for variable in schema.inputs]])
        try:
            usable = bool(np.isfinite(model.predict_array(lowest, np.ones(1)).sd).all())
        except np.linalg.LinAlgError:
            usable = False
        require(usable, "its predictions are not finite")
        require((abs(_dates(model)) < _LATEST_SECONDS).all(), "a date is out of range")


def _dates(model: Model) -> Array:
    """The furthest dates, in seconds, that the model could be asked to write."""
    schema, dates = model.schema, list[float]()
    centers, covariances = model.regions()
    for variable in schema.predictors:
        if variable.kind == "time":
            column = schema.column_names.index(variable.column_names[0])
            dates += [*abs(centers[:, column]) + 10 * np.sqrt(covariances[:, column, column])]
            dates += [variable.low, variable.high]
    series = schema.series
    if series and series.time and series.time.kind == "time":
        dates += [series.clock.step, *(model.tail.times if model.tail else ())]
    return np.array(dates)


def _check_schema(schema: Schema) -> None:
    series = schema.series
    if series:
        require(
            0 < min(series.lags, default=0) <= max(series.lags) <= 1000
            and 0 < series.clock.step < (1e6 if series.clock.unit != "plain" else np.inf)
            and 0 < series.rows < 2**53
            and not schema.target.levels,
            "the series' lags or step are out of range",
        )
    for variable in (*schema.predictors, schema.target, schema.trials, series and series.time):
        if isinstance(variable, Variable):
            levels = variable.levels
            require(
                (variable.kind == "category") == bool(levels)
                and len(set(levels)) == len(levels) == len(variable.shares)
                and (not levels or 0 <= variable.low <= variable.high < len(levels))
                and (not variable.log or variable.low > 0),
                f"the levels or the range of {variable.name!r} are inconsistent",
            )
    names = [variable.name for variable in (*schema.predictors, schema.target)]
    require(len(set(names)) == len(names), "two columns have one name")
