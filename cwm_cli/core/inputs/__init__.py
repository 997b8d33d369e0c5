"""Where in input space a cluster lives."""

from cwm_cli.core.inputs.discrete import BinomialInput, CategoricalInput, PoissonInput

DISCRETE_INPUTS = {
    "categorical": CategoricalInput,
    "poisson": PoissonInput,
    "binomial": BinomialInput,
}
