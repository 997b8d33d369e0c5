"""The kinds of value in a spec. YAML scalars arrive as text, and get their type here."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from cwm_cli.errors import InputError
from cwm_cli.spec.formula import formula_inputs
from cwm_cli.spec.wording import quoted, suggest

MAX_NAME_BYTES = 120
NOT_IN_NAMES = re.compile(r'^[.\s]+|[.\s]+$|[/\\:*?"<>|\x00-\x1f\x7f\ud800-\udfff]')
_INPUT_TYPE = re.compile(r"gaussian|categorical|poisson|none|binomial\([1-9][0-9]{0,8}\)")
_Item = TypeVar("_Item")


def _number(value: object) -> object:
    """Decimal text as a number: `010` is ten and `1e3` a thousand."""
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, str):
        for convert in (int, float):
            try:
                return convert(value)
            except ValueError:
                continue
    return value


def _text(value: object) -> object:
    return str(value) if type(value) is int else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(items))


def _path(value: object) -> object:
    if isinstance(value, str | Path) and not (str(value).isprintable() and str(value)):
        raise InputError(f"{quoted(value)} is not a path.")
    return value


def _folder_name(name: str) -> str:
    if NOT_IN_NAMES.search(name) or len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(
            f"{quoted(name)} cannot name a folder. Use at most {MAX_NAME_BYTES} bytes, none of "
            '/ \\ : * ? " < > |, and no dot at either end. To write elsewhere, set '
            "`output.directory`."
        )
    return name


def _formula(text: str) -> str:
    formula_inputs(text)
    return text


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not 0 < ends[1] - ends[0] < float("inf"):
        raise InputError(f"{quoted(ends)} must run from a lower number to a higher one.")
    return ends


def _input_type(text: str) -> str:
    kind = text.replace(" ", "")
    if not _INPUT_TYPE.fullmatch(kind):
        kinds = ["gaussian", "categorical", "poisson", "binomial(N)", "none"]
        raise InputError(
            f"{quoted(text)} is not one of {', '.join(kinds)}, where N is the number of trials."
            + suggest(text, kinds)
        )
    return kind


def _same_length(centers: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
    if len(set(map(len, centers))) != 1 or not centers[0]:
        raise InputError("every centre needs one number for each input.")
    return centers


FromText = BeforeValidator(_number)
Auto = Literal["auto"]
Real = Annotated[float, Field(allow_inf_nan=False), FromText]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Several = Annotated[tuple[_Item, ...], BeforeValidator(_as_list), AfterValidator(_distinct)]
FilePath = Annotated[Path, BeforeValidator(_path)]
FolderName = Annotated[Text, AfterValidator(_folder_name)]
Formula = Annotated[str, AfterValidator(_formula)]
Interval = Annotated[tuple[Real, Real], AfterValidator(_rising)]
InputType = Annotated[str, AfterValidator(_input_type)]
Noise = Annotated[Annotated[float, Field(ge=0, allow_inf_nan=False)] | Formula, FromText]
_Center = Annotated[
    tuple[Real, ...], BeforeValidator(_as_list, json_schema_input_type=float | list[float])
]
Centers = Annotated[
    tuple[_Center, ...],
    Field(min_length=1, max_length=1000),
    AfterValidator(_same_length),
]
