"""The syntax of formulas. Nothing is evaluated here, and nothing is ever executed."""

import ast
import re
import warnings

from cwm_cli.errors import InputError
from cwm_cli.spec.wording import quoted, suggest

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_INPUTS = 50

CONSTANTS = ("pi", "e")
_UNARY = (
    "sin cos tan asin acos atan sinh cosh tanh exp log log2 log10 sqrt abs sign floor ceil sinc"
)
FUNCTIONS = dict.fromkeys(_UNARY.split(), 1) | {"min": 2, "max": 2, "atan2": 2, "where": 3}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.Mod)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_VARIABLE = re.compile(r"x([1-9][0-9]*)?")


def parse_formula(text: str) -> ast.expr:
    """The syntax tree of `text`, which holds only numbers, inputs and allowed operations."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula can have at most {MAX_LENGTH:,} characters.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"{quoted(text)} is not a formula. Write it like `sin(3*x) / (1 + x**2)`."
        ) from None
    _check(tree, depth=0)
    return tree


def formula_variables(text: str) -> set[str]:
    """The inputs that a formula mentions."""
    names = {node.id for node in ast.walk(parse_formula(text)) if isinstance(node, ast.Name)}
    return set(filter(_VARIABLE.fullmatch, names))


def formula_inputs(text: str) -> tuple[str, ...]:
    """The inputs of a formula's data: `x`, or `x1` up to the highest one that it mentions."""
    variables = formula_variables(text)
    if variables <= {"x"}:
        return ("x",)
    if "x" in variables:
        raise InputError("a formula uses either `x` or `x1`, `x2`, ..., not both.")
    count = max(int(name[1:]) for name in variables)
    if count > MAX_INPUTS:
        raise InputError(f"a formula can have at most {MAX_INPUTS} inputs.")
    return tuple(f"x{number}" for number in range(1, count + 1))


def _check(node: ast.expr, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"a formula can nest at most {MAX_DEPTH} operations.")
    for operand in _operands(node):
        _check(operand, depth + 1)


def _operands(node: ast.expr) -> list[ast.expr]:
    """The parts of an allowed node; any other node is refused."""
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            return []
        case ast.Name(name) if name in CONSTANTS or _VARIABLE.fullmatch(name):
            return []
        case ast.Name(name):
            hint = suggest(name, ["x", "x1", "x2", *CONSTANTS])
            raise InputError(f"{quoted(name)} is unknown; the inputs are x, or x1, x2, ...{hint}")
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            return [operand]
        case ast.BinOp(left, operator, right) if isinstance(operator, _ARITHMETIC):
            return [left, right]
        case ast.BinOp(op=ast.BitXor()):
            raise InputError("write a power as `x**2`, not `x^2`.")
        case ast.Compare(left, [comparison], [right]) if isinstance(comparison, _COMPARISONS):
            return [left, right]
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            if len(arguments) != FUNCTIONS[name]:
                raise InputError(f"`{name}` takes {FUNCTIONS[name]} argument(s).")
            return arguments
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            raise InputError(
                f"{quoted(_source(node.func))} cannot be called like this in a formula."
                + (suggest(name, FUNCTIONS) or f" The functions are {', '.join(FUNCTIONS)}.")
            )
    raise InputError(
        f"{quoted(_source(node))} is not allowed in a formula, which can hold numbers, inputs, "
        "functions, + - * / ** % and one comparison at a time."
    )


def _source(node: ast.expr) -> str:
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return "..."
