"""Other tools' models, in the forms that the benchmarks compare with."""

from itertools import combinations

import numpy as np
from scipy.special import logsumexp, ndtr
from scipy.stats import multivariate_normal, norm


def conditional(mixture, x):
    """Condition scikit-learn's mixture of (x, y) on x: log gates, means and sds."""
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
    return np.array(gates) - logsumexp(gates, axis=0), np.array(means), np.array(sds)


def regress(mixture, x, y):
    """The log density of y, and its mean."""
    gates, means, sds = conditional(mixture, x)
    return logsumexp(gates + norm.logpdf(y, means, sds), axis=0), (np.exp(gates) * means).sum(0)


def normal_crps(gates, means, sds, y):
    """E|X − y| − ½ E|X − X′| for a mixture of normals."""

    def size(mean, sd):
        z = mean / sd
        return mean * (2 * ndtr(z) - 1) + sd * np.sqrt(2 / np.pi) * np.exp(-z * z / 2)

    weights = np.exp(gates)
    score = (weights * (size(means - y, sds) - weights * sds / np.sqrt(np.pi))).sum(0)
    for i, j in combinations(range(len(gates)), 2):
        score -= weights[i] * weights[j] * size(means[i] - means[j], np.hypot(sds[i], sds[j]))
    return score
