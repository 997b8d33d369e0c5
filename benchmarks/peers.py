"""Other tools' models, in the forms that the benchmarks compare with."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm


def regress(mixture, x, y):
    """Condition scikit-learn's mixture of (x, y) on x: the log density of y, and its mean."""
    gates, means, sds = [], [], []
    for weight, center, covariance in zip(
        mixture.weights_, mixture.means_, mixture.covariances_, strict=True
    ):
        inputs, cross = covariance[:-1, :-1], covariance[:-1, -1]
        slopes = np.linalg.solve(inputs, cross)
        density = multivariate_normal(center[:-1], inputs, allow_singular=True).logpdf(x)
        gates.append(np.log(weight) + density)
        means.append(center[-1] + (x - center[:-1]) @ slopes)
        sds.append([np.sqrt(covariance[-1, -1] - cross @ slopes)])
    gates = np.array(gates) - logsumexp(gates, axis=0)
    return logsumexp(gates + norm.logpdf(y, means, sds), axis=0), (np.exp(gates) * means).sum(0)
