"""Where in input space a cluster lives."""

from cwm_cli.core.inputs.discrete import (
    BinomialInput,
    CategoricalInput,
    DiscreteInput,
    PoissonInput,
)

DISCRETE_INPUTS: dict[str, type[DiscreteInput]] = {
    "categorical": CategoricalInput,
    "poisson": PoissonInput,
    "binomial": BinomialInput,
}
