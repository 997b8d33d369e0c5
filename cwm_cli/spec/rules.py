"""What keys imply for one another. Only keys that the user set can conflict."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cwm_cli.spec.formula import formula_inputs, formula_variables
from cwm_cli.spec.names import FAMILY_LINKS, FORMULA_RECIPE, RECIPES, SERIES_GENERATORS
from cwm_cli.spec.wording import listed, quoted

SOURCES = ("data.generator", "data.formula", "data.file")
_FILE_KEYS = ("data.sheet", "data.decimal")
_RECIPE_KEYS = ("data.samples", "data.range", "data.noise")
_COLUMN_ROLES = ("data.target", "data.labels", "data.trials")
_CLASSIC = {
    "model.covariance": "diagonal",
    "model.family": "gaussian",
    "model.ensemble": False,
    "fit.restarts": 1,
}

Values = dict[str, Any]


class Conflict(NamedTuple):
    """`key` cannot have its value, because of the key `cause`."""

    key: str
    cause: str
    text: str


def resolve(values: Values) -> list[Conflict]:
    """Add implied values to those that the user set, and return the conflicts."""
    rules = (_source, _noise, _centers, _classic, _family, _ensemble, _columns)
    return [conflict for rule in rules for conflict in rule(values)]


def foreign_keys(source: str, value: object) -> tuple[str, ...]:
    """The keys that mean nothing for a source of data."""
    if source == "data.file":
        return _RECIPE_KEYS
    is_series = source == "data.generator" and value in SERIES_GENERATORS
    return (*_FILE_KEYS, "data.range") if is_series else _FILE_KEYS


def _imply(
    values: Values, key: str, value: object, cause: str, setting: str = ""
) -> Iterator[Conflict]:
    if values.get(key, "auto") in ("auto", value):
        values[key] = value
    else:
        text = f"must be {str(value).lower()} or left out, because of `{setting or cause}`"
        yield Conflict(key, cause, text)


def _source(values: Values) -> Iterator[Conflict]:
    source, *others = [key for key in SOURCES if key in values] or ["data.generator"]
    for other in others:
        yield Conflict(other, source, f"data has one source, and there is also `{source}`")
    if others:
        return
    value = values.setdefault(source, "tanh")
    for key in foreign_keys(source, value):
        if key in values:
            yield Conflict(key, source, f"does not apply to `{source}: {value}`")
    if source != "data.file":
        recipe = RECIPES[value] if source == "data.generator" else FORMULA_RECIPE
        for field in ("samples", "range", "noise", "lags"):
            if getattr(recipe, field) is not None:
                values.setdefault(f"data.{field}", getattr(recipe, field))


def _noise(values: Values) -> Iterator[Conflict]:
    noise = values.get("data.noise")
    if not isinstance(noise, str) or "data.file" in values:
        return
    if "data.formula" in values:
        source, inputs = "data.formula", formula_inputs(values["data.formula"])
    else:
        source, inputs = "data.generator", RECIPES[values["data.generator"]].inputs
    if unknown := formula_variables(noise) - set(inputs):
        text = f"uses {listed(sorted(unknown))}, which is not an input of `{source}`"
        yield Conflict("data.noise", source, text)


def _centers(values: Values) -> Iterator[Conflict]:
    if "fit.centers" in values:
        yield from _imply(values, "model.clusters", len(values["fit.centers"]), "fit.centers")
        yield from _imply(values, "fit.restarts", 1, "fit.centers")


def _classic(values: Values) -> Iterator[Conflict]:
    if values.get("fit.method") != "classic":
        return
    for key, value in _CLASSIC.items():
        yield from _imply(values, key, value, "fit.method", "fit.method: classic")
    if set(values.get("model.input_types", {}).values()) - {"gaussian"}:
        text = "must all be gaussian, because of `fit.method: classic`"
        yield Conflict("model.input_types", "fit.method", text)
    if not values["model.ensemble"]:
        values.setdefault("model.clusters", 3)


def _family(values: Values) -> Iterator[Conflict]:
    if "data.trials" in values:
        yield from _imply(values, "model.family", "binomial", "data.trials")
    family, link = values.get("model.family", "auto"), values.get("model.link")
    # `auto` becomes gaussian or classes, once the target has been seen.
    links = FAMILY_LINKS.get(family) or FAMILY_LINKS["gaussian"] + FAMILY_LINKS["binomial"]
    if link and link not in links:
        text = f"must be one of {', '.join(links)}, because of `model.family: {family}`"
        yield Conflict("model.link", "model.family", text)


def _ensemble(values: Values) -> Iterator[Conflict]:
    if values.get("model.ensemble") and values.get("model.clusters", "auto") != "auto":
        key = "fit.centers" if "fit.centers" in values else "model.clusters"
        text = "must be left out, since the sizes are chosen by `model.ensemble`"
        yield Conflict(key, "model.ensemble", text)


def _columns(values: Values) -> Iterator[Conflict]:
    for role in _COLUMN_ROLES:
        if values.get(role) in values.get("data.inputs", ()):
            text = f"cannot include {quoted(values[role])}, which is `{role}`"
            yield Conflict("data.inputs", role, text)
    if values.get("data.difference") is True and "data.lags" not in values:
        yield Conflict("data.difference", "data.lags", "needs `data.lags`")
