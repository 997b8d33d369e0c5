"""Local models. A new family is one module and one line here."""

from cwm_cli.core.families.bayes_gaussian import BayesGaussian
from cwm_cli.core.families.binomial import Binomial
from cwm_cli.core.families.gamma import Gamma
from cwm_cli.core.families.gaussian import Gaussian
from cwm_cli.core.families.inverse_gaussian import InverseGaussian
from cwm_cli.core.families.multinomial import Multinomial
from cwm_cli.core.families.poisson import Poisson
from cwm_cli.core.families.student import Student
from cwm_cli.core.part import Family

FAMILIES: dict[str, type[Family]] = {
    "gaussian": Gaussian,
    "student": Student,
    "poisson": Poisson,
    "binomial": Binomial,
    "gamma": Gamma,
    "inverse-gaussian": InverseGaussian,
    "multinomial": Multinomial,
}
# Under `bayes` these have a full posterior; the others add a weak prior to the same class.
CONJUGATE_FAMILIES: dict[str, type[Family]] = {"gaussian": BayesGaussian}
