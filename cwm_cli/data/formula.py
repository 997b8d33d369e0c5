"""Evaluating a checked formula on arrays of floats."""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cwm_cli.spec.formula import FUNCTIONS, parse_formula

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_FUNCTIONS: dict[str, Any] = {name: getattr(np, name) for name in FUNCTIONS} | {
    "min": np.minimum,
    "max": np.maximum,
    "sinc": lambda x: np.sinc(x / np.pi),  # sin(x) / x, as in the generator
}


@dataclass(frozen=True)
class Formula:
    """A function from inputs (n, d) to values (n,), which are NaN or infinite where undefined."""

    text: str
    inputs: tuple[str, ...]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        names = {"pi": math.pi, "e": math.e, **dict(zip(self.inputs, x.T, strict=True))}
        with np.errstate(all="ignore"):
            return _evaluate(parse_formula(self.text), names) + np.zeros(len(x))


def _evaluate(node: ast.expr, names: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(int() | float() as value):
            return float(str(value))  # too long an integer becomes infinity
        case ast.Name(name):
            return names[name]
        case ast.UnaryOp(operator, operand):
            function, operands = _OPERATORS[type(operator)], [operand]
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            function, operands = _OPERATORS[type(sign)], [left, right]
        case ast.Call(ast.Name(name), operands):
            function = _FUNCTIONS[name]
    return np.asarray(function(*(_evaluate(part, names) for part in operands)), dtype=float)
