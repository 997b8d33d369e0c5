"""From a spec and a table to a schema: each column's role and type."""

import re
from dataclasses import replace

import numpy as np

from cwm_cli.core.families import family_class
from cwm_cli.core.structure import InputType
from cwm_cli.data import Table, default_inputs
from cwm_cli.errors import InputError
from cwm_cli.model.clock import Clock
from cwm_cli.model.schema import Schema
from cwm_cli.model.series import Series, time_order
from cwm_cli.model.variable import LARGEST_VALUE, Variable
from cwm_cli.spec import FAMILY_LINKS, Spec
from cwm_cli.spec.wording import listed, quoted


def assign_roles(spec: Spec, table: Table) -> tuple[Schema, str, dict[str, str]]:
    """The schema, the target's family, and why each unused column was left out.

    A series has a placeholder for its lags, which may depend on the rows held out.
    """
    data = spec.data
    name = table.find(data.target) if data.target else _only_target(spec, table)
    time = table.find(data.time) if data.time else _only_date(table, name) if data.lags else None
    left_out: dict[str, str] = {}
    if data.inputs is not None or data.lags:
        names = list(dict.fromkeys(map(table.find, data.inputs or ())))
    else:
        reserved = [each for each in (name, data.group, data.labels, data.trials) if each]
        names, left_out = default_inputs(table, reserved)
    if name in names:
        raise InputError(f"{quoted(name)} is the target, so it cannot also be an input.")
    if not names and not data.lags:
        reasons = "".join(f" {quoted(column)} is {why}." for column, why in left_out.items())
        raise InputError(
            f"{table.source} has no column to predict {quoted(name)} from.{reasons} "
            "Name inputs with `--inputs`, or use `--lags` for a time series."
        )
    logged = {table.find(column) for column in data.log}
    types = declared_types(spec, table)
    for key, columns in (("data.log", logged - {name}), ("model.input_types", set(types))):
        if unused := sorted(columns - set(names)):
            raise InputError(f"{key} names {listed(unused)}, but the inputs are {listed(names)}.")
    target, family = _target(spec, table, name, name in logged)
    predictors = tuple(_input(table, each, types.get(each), each in logged) for each in names)
    trials = Variable(table.find(data.trials), most=LARGEST_VALUE) if data.trials else None
    if data.lags and (target.levels or trials):
        raise InputError("`data.lags` needs a target that is a number, without classes or trials.")
    series = _series(table, time) if data.lags else None
    return Schema(predictors, target, trials, series), family, left_out


def declared_types(spec: Spec, table: Table) -> dict[str, InputType]:
    types = {}
    for name, text in spec.model.input_types.items():
        trials = re.search(r"\d+", text)
        kind = text.partition("(")[0].strip()
        types[table.find(name)] = InputType(kind, trials=int(trials[0]) if trials else 0)
    return types


def _only_target(spec: Spec, table: Table) -> str:
    if len(table.columns) == 2 or (spec.data.lags and len(table.columns) == 1):
        return table.columns[-1]
    raise InputError(
        f"{table.source} has the columns {listed(table.columns)}. "
        "Say which to predict, with `--target` or `data.target`."
    )


def _only_date(table: Table, target: str) -> str | None:
    dates = [name for name in table.columns if name != target and table.kind(name) == "time"]
    if len(dates) > 1:
        raise InputError(f"{table.source} has dates in {listed(dates)}. Choose one as `data.time`.")
    return dates[0] if dates else None


def _series(table: Table, name: str | None) -> Series:
    if name is None:
        return Series((1,))
    time = Variable(name, "time" if table.kind(name) == "time" else "number")
    times, order = time_order(table, time)
    if times is None or len(order) < 3:
        raise InputError(f"{table.source}, column {quoted(name)}: a series needs 3 times or more.")
    return Series((1,), time.seen(times[order]), Clock.of(times[order], time.kind == "time"))


def _target(spec: Spec, table: Table, name: str, log: bool) -> tuple[Variable, str]:
    family, kind = spec.model.family, table.kind(name)
    place = f"{table.source}, column {quoted(name)}"
    if kind in ("empty", "time"):
        raise InputError(f"{place}: the target is {'empty' if kind == 'empty' else 'a date'}.")
    two_classes = family == "binomial" and not spec.data.trials
    if two_classes and kind == "number":
        values = table.numbers(name)
        two_classes = len(np.unique(values[~np.isnan(values)])) == 2
    target = Variable(name, log=log)
    if two_classes or family == "multinomial" or (family, kind) == ("auto", "text"):
        target = Variable.category(table, name)
        count = len(target.levels)
        if count < 2 or (two_classes and count > 2) or count > max(2, len(table) / 2):
            wanted = "two classes" if two_classes else "two or more classes that repeat"
            raise InputError(
                f"{place}: the target has {listed(target.levels)}, but needs {wanted}."
            )
        if family == "auto":
            family = "binomial" if count == 2 else "multinomial"
    family = "gaussian" if family == "auto" else family
    if log and not family_class(family).standardised:
        raise InputError(f"`data.log` cannot include the target, whose family is {family}.")
    if spec.model.link not in (None, *FAMILY_LINKS[family]):
        raise InputError(f"model.link: the {family} family has {listed(FAMILY_LINKS[family])}.")
    return target, family


def _input(table: Table, name: str, declared: InputType | None, log: bool) -> Variable:
    kind, wanted = table.kind(name), declared.kind if declared else "none"
    place = f"{table.source}, column {quoted(name)}"
    if kind == "empty":
        raise InputError(f"{place}: the input is empty.")
    if log and (kind != "number" or wanted not in ("none", "gaussian")):
        raise InputError(f"{place}: `data.log` is for measured numbers.")
    if wanted == "categorical" or (kind, wanted) == ("text", "none"):
        return Variable.category(table, name)
    variable = Variable(name, "time" if kind == "time" else "number", log)
    if declared and wanted in ("poisson", "binomial"):
        return replace(variable, kind="number", most=declared.trials or LARGEST_VALUE)
    return variable
