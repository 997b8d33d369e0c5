"""Local models. Each name in `spec.names.FAMILY_LINKS` is a module here, with a class to match."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from cwm_cli.core.part import Family


@cache
def family_class(name: str, bayes: bool = False) -> type[Family]:
    """`inverse-gaussian` is `inverse_gaussian.InverseGaussian`.

    Under `bayes`, a family adds a weak prior, unless a module `bayes_<name>` has a full posterior.
    """
    module = name.replace("-", "_")
    if bayes and find_spec(f"{__name__}.bayes_{module}"):
        module = f"bayes_{module}"
    return getattr(import_module(f"{__name__}.{module}"), module.title().replace("_", ""))
