"""The names that a spec can choose from, and the defaults that go with them.

This is the one place where a generator, family or view is registered: its name finds its module.
"""

from typing import NamedTuple


class Recipe(NamedTuple):
    """A generator's defaults. A series has `lags`; static data has a `range`."""

    samples: int
    noise: float | str
    range: tuple[float, float] | None = None
    lags: int | tuple[int, ...] | None = None
    inputs: tuple[str, ...] = ("x",)


RECIPES = {
    "tanh": Recipe(100, 0.25, (-5.0, 5.0)),
    "sine": Recipe(200, 0.2, (-5.0, 5.0)),
    "sinc": Recipe(300, 0.05, (-10.0, 10.0)),
    "step": Recipe(200, 0.15, (-5.0, 5.0)),
    "fan": Recipe(300, "0.1 + 0.2 * abs(x)", (0.0, 10.0)),
    "branches": Recipe(300, 0.3, (-5.0, 5.0)),
    "ripple": Recipe(1000, 0.1, (-3.0, 3.0), inputs=("x1", "x2")),
    "logistic": Recipe(1000, 0.01, lags=1, inputs=()),
    "henon": Recipe(1000, 0.02, lags=2, inputs=()),
    "lorenz": Recipe(1000, 0.2, lags=4, inputs=()),
    "mackey-glass": Recipe(1000, 0.01, lags=4, inputs=()),
}
FORMULA_RECIPE = Recipe(200, 0.1, (-5.0, 5.0))

GENERATORS = tuple(RECIPES)
SERIES_GENERATORS = tuple(name for name, recipe in RECIPES.items() if recipe.lags)

# Each family's links, its usual one first.
FAMILY_LINKS = {
    "gaussian": ("identity",),
    "student": ("identity",),
    "poisson": ("log", "identity", "sqrt"),
    "binomial": ("logit", "probit", "cloglog"),
    "gamma": ("log", "identity", "inverse"),
    "inverse-gaussian": ("log", "identity", "inverse"),
    "multinomial": ("logit",),
}
FAMILIES = tuple(FAMILY_LINKS)
LINKS = ("identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt")
COVARIANCES = ("full", "diagonal", "tied-full", "tied-diagonal")
METHODS = ("bayes", "ml", "classic")
# `auto` takes the first that can show the data.
VIEWS = ("series", "band", "density", "textbook", "maps", "diagnostics")
FORMATS = ("gif", "mp4", "png", "html", "svg", "pdf")
