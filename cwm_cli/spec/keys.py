"""Every key of a spec, with its type, limits, default and description."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from cwm_cli.spec import names
from cwm_cli.spec.values import (
    Auto,
    Centers,
    FilePath,
    FolderName,
    Formula,
    FromText,
    InputType,
    Interval,
    Noise,
    Several,
    Text,
)

if TYPE_CHECKING:
    Generator = str
    Family = str
    Link = str
    Covariance = str
    Method = str
    View = str
    Format = str
else:
    Generator = Literal[names.GENERATORS]
    Family = Literal["auto", *names.FAMILIES]
    Link = Literal[names.LINKS]
    Covariance = Literal[names.COVARIANCES]
    Method = Literal[names.METHODS]
    View = Literal["auto", *names.VIEWS]
    Format = Literal[names.FORMATS]

Lag = Annotated[int, Field(ge=1, le=200), FromText]
Lags = Annotated[
    tuple[Lag, ...],
    Field(min_length=1, max_length=200),
    AfterValidator(lambda lags: tuple(sorted(set(lags)))),
]
Pixels = Annotated[int, Field(ge=200, le=4000), FromText]


def _key(default: Any, description: str) -> Any:
    return Field(default, description=description)


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class DataSpec(_Section):
    """Where the rows come from, and the role of each column."""

    generator: Generator | None = _key(None, "Built-in data; tanh when no source is named.")
    formula: Formula | None = _key(None, "The true curve, as a formula of x, or of x1, x2, ...")
    file: FilePath | None = _key(None, "A text, Excel or Parquet table; - is standard input.")
    samples: Annotated[int, Field(ge=2, le=50_000_000), FromText] | None = _key(
        None, "The number of rows to generate."
    )
    range: Interval | None = _key(None, "Generated inputs are uniform between these two values.")
    noise: Noise | None = _key(
        None, "The standard deviation of generated noise: a number, or a formula of the inputs."
    )
    sheet: Text | None = _key(None, "A workbook's sheet, by name or by position from 1.")
    decimal: Literal[".", ","] | None = _key(
        None, "The decimal mark, for a file whose numbers do not settle it."
    )
    sha256: Text | None = _key(None, "The data's fingerprint; a run says when it has changed.")
    target: Text | None = _key(None, "The column to predict; needed unless there are just two.")
    inputs: Several[Text] | None = _key(
        None, "The columns to predict from; by default, all that look like measurements."
    )
    log: Several[Text] = _key((), "Columns modelled on a log scale; results keep their units.")
    group: Text | None = _key(None, "Rows that share this column stay on one side of every split.")
    labels: Text | None = _key(None, "Known groups to compare the clusters with; never an input.")
    trials: Text | None = _key(None, "The column with the number of trials of a binomial target.")
    holdout: Annotated[float, Field(ge=0, lt=1), FromText] = _key(
        0.0, "The share of rows kept out of the fit and scored."
    )
    lags: Lag | Lags | Auto | None = _key(
        None, "The target's earlier values become inputs: how many, or which ones."
    )
    time: Text | None = _key(None, "The column of numbers or dates that orders a series.")
    difference: bool | Auto = _key("auto", "With lags, model the changes instead of the levels.")


class ModelSpec(_Section):
    """The size and kind of the model."""

    clusters: Annotated[int, Field(ge=1, le=1000), FromText] | Auto = _key(
        "auto", "The number of clusters."
    )
    order: Annotated[int, Field(ge=0, le=10), FromText] | Auto = _key(
        1, "The degree of each local polynomial: 0 is constant, 1 is linear."
    )
    covariance: Covariance = _key("full", "The shape of the clusters in the inputs.")
    family: Family = _key(
        "auto", "The target's distribution; auto is gaussian for numbers and classes for text."
    )
    link: Link | None = _key(None, "The link function; by default, the family's usual one.")
    input_types: dict[Text, InputType] = _key(
        {}, "By input: gaussian, categorical, poisson, binomial(N), or none (local model only)."
    )
    ensemble: bool = _key(False, "Stack models of several sizes, for the best predictions.")


class FitSpec(_Section):
    """How EM runs."""

    method: Method = _key(
        "bayes", "With weak priors, by maximum likelihood, or as in the textbook."
    )
    iterations: Annotated[int, Field(ge=1, le=100_000), FromText] | None = _key(
        None, "Exactly this many iterations; by default, until converged."
    )
    tolerance: Annotated[float, Field(gt=0, allow_inf_nan=False), FromText] | None = _key(
        None, "A fit has converged when its objective gains less than this per row."
    )
    restarts: Annotated[int, Field(ge=1, le=1000), FromText] = _key(
        8, "The number of starts; the best one wins."
    )
    centers: Centers | None = _key(
        None, "One start, from these input centres: a number, or a list of numbers, per cluster."
    )


class OutputSpec(_Section):
    """What is written, and where."""

    directory: FilePath = _key(None, "The run's folder; by default, outputs/<name>.")
    formats: Several[Format] = _key(
        ("gif", "mp4", "png", "html"), "The pictures to make; data files are always written."
    )
    view: View = _key("auto", "What the pictures show.")
    title: str | None = _key(None, "The pictures' title.")
    x_label: str | None = _key(None, "The label of the horizontal axis.")
    y_label: str | None = _key(None, "The label of the vertical axis.")
    frame_ms: Annotated[int, Field(ge=20, le=60_000), FromText] | Auto = _key(
        "auto", "Milliseconds per frame; auto gives time to the iterations that move."
    )
    size: tuple[Pixels, Pixels] = _key((900, 900), "Width and height in pixels.")
    level: Annotated[float, Field(gt=0, lt=1), FromText] = _key(0.9, "The band's probability.")
    trace_rows: Annotated[int, Field(ge=1), FromText] | Literal["all"] = _key(
        1000, "The most rows in the traces; more than this are sampled evenly."
    )


class Spec(_Section):
    """A cluster-weighted modelling run. Every key is optional."""

    name: FolderName = _key(None, "The run's name; by default, that of the spec or data file.")
    seed: Annotated[int, Field(ge=0, le=2**63 - 1), FromText] = _key(
        0, "Drives the data and the fit, through separate streams."
    )
    data: DataSpec = Field(default_factory=DataSpec)
    model: ModelSpec = Field(default_factory=ModelSpec)
    fit: FitSpec = Field(default_factory=FitSpec)
    output: OutputSpec = Field(default_factory=OutputSpec)


SECTIONS: dict[str, type[BaseModel]] = {
    "data": DataSpec,
    "model": ModelSpec,
    "fit": FitSpec,
    "output": OutputSpec,
}
DEFAULTS: dict[str, Any] = {"name": None, "seed": 0} | {
    f"{section}.{key}": field.default
    for section, model in SECTIONS.items()
    for key, field in model.model_fields.items()
}
PATH_KEYS = ("data.file", "output.directory")
STDIN = Path("-")


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a spec, for editors."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Spec.model_json_schema()}
