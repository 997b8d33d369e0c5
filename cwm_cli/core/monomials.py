"""Products of columns. Every score is linear in them, and every refit needs only their sums."""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from cwm_cli.core.rows import Array

# A sorted tuple of column numbers: () is 1, (0, 0) is x₀², (TARGET, 1) is y·x₁.
Monomial = tuple[int, ...]
TARGET = -1


def polynomial_terms(order: int, curved: Sequence[int], straight: Sequence[int]) -> list[Monomial]:
    """A polynomial of total degree `order` in `curved`, plus a slope for each of `straight`."""
    terms = [
        term
        for degree in range(order + 1)
        for term in combinations_with_replacement(curved, degree)
    ]
    slopes = [(column,) for column in straight] if order else []
    return sorted(terms + slopes, key=_by_degree)


class Basis:
    """Every pairwise product within each list of terms, each computed once.

    The first features are 1, the target, and the input columns.
    """

    def __init__(self, columns: int, term_lists: Iterable[Sequence[Monomial]]) -> None:
        products = [[[tuple(sorted(a + b)) for b in terms] for a in terms] for terms in term_lists]
        needed = {product for table in products for row in table for product in row}
        needed |= {monomial[start:] for monomial in needed for start in range(len(monomial))}
        needed |= {(), *((column,) for column in range(TARGET, columns))}
        self.position = {term: i for i, term in enumerate(sorted(needed, key=_by_degree))}
        self.pairs: list[NDArray[np.intp]] = [
            np.array([[self.position[product] for product in row] for row in table])
            for table in products
        ]
        self._runs = self._find_runs()

    def __len__(self) -> int:
        return len(self.position)

    def complete(self, features: Array) -> Array:
        """Fill in the products, given the rows of degree 0 and 1."""
        for start, column, tail, length in self._runs:
            np.multiply(
                features[column], features[tail : tail + length], features[start : start + length]
            )
        return features

    def _find_runs(self) -> list[list[int]]:
        """Neighbouring monomials that are one column times earlier neighbours: one multiply."""
        runs: list[list[int]] = []
        degree = 0
        for monomial, position in self.position.items():
            if len(monomial) < 2:
                continue
            column, tail = self.position[monomial[:1]], self.position[monomial[1:]]
            if len(monomial) == degree and runs[-1][1:3] == [column, tail - runs[-1][3]]:
                runs[-1][3] += 1
            else:
                runs.append([position, column, tail, 1])
            degree = len(monomial)
        return runs


def _by_degree(monomial: Monomial) -> tuple[int, Monomial]:
    return len(monomial), monomial
