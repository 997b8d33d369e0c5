"""Built-in data. Each name in `spec.names.RECIPES` is a module here, with one of three functions.

`curve(x)` is the target without its noise, at inputs of shape (rows, inputs). `draw(x, rng)` is
the same for data with no single true curve. `series(rng)` yields a system's values for ever.
"""

from importlib import import_module
from types import ModuleType


def generator(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}")
