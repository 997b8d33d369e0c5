"""A model in words and in the data's units."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cwm_cli.core.families.generalised import Generalised
from cwm_cli.core.inference import coefficients, standard_errors
from cwm_cli.core.monomials import Monomial
from cwm_cli.core.parallel import numerics
from cwm_cli.core.rows import Array, blocks
from cwm_cli.core.selection import Candidate
from cwm_cli.core.structure import Structure
from cwm_cli.model.model import Model
from cwm_cli.model.observations import Observations
from cwm_cli.model.variable import show_number
from cwm_cli.spec import FAMILY_LINKS
from cwm_cli.spec.wording import counted

_SAMPLE_ROWS = 5_000
_RELEVANCE_ROWS = 300


@dataclass(frozen=True)
class ClusterSummary:
    """`coefficients` are (term, value, standard error); `shape` has the noise's parameters."""

    number: int
    weight: float
    centers: dict[str, str]
    equation: str
    coefficients: list[tuple[str, float, float | None]]
    shape: dict[str, float]


@dataclass(frozen=True)
class Confusion:
    """Known groups against likeliest clusters: `counts` is (labels, clusters)."""

    labels: tuple[str, ...]
    counts: np.ndarray
    adjusted_rand: float

    @classmethod
    def of(cls, labels: np.ndarray, cluster: np.ndarray, clusters: int) -> "Confusion":
        known = labels != ""
        names, label = np.unique(labels[known], return_inverse=True)
        counts = np.zeros((len(names), clusters), int)
        np.add.at(counts, (label, cluster[known] - 1), 1)
        both, by_label, by_cluster, pairs = (
            float((n * (n - 1.0)).sum())
            for n in (counts, counts.sum(1), counts.sum(0), counts.sum())
        )
        chance = by_label * by_cluster / max(pairs, 1)
        room = (by_label + by_cluster) / 2 - chance
        return cls(tuple(names), counts, (both - chance) / room if room else 1.0)


def term_names(model: Model) -> list[str]:
    """One for each of a cluster's coefficients; with several classes, the class comes first."""
    names = model.schema.column_names

    def name(term: Monomial) -> str:
        powers = Counter(term).items()
        return "*".join(names[c] + (f"^{power}" if power > 1 else "") for c, power in powers) or "1"

    terms = [name(term) for term in model.leader.design.family.polynomial]
    if model.family != "multinomial":
        return terms
    return [f"{level}: {term}" for level in model.schema.target.levels[1:] for term in terms]


def parameters(model: Model, unstandardiser: Array) -> Iterator[tuple[str, Array]]:
    """Each parameter's name, with its value for every cluster."""
    leader, names = model.leader, model.schema.column_names
    for part, params in zip(leader.design.parts, leader.state, strict=True):
        if part is leader.design.family:
            values = coefficients(leader, unstandardiser).reshape(model.clusters, -1).T
            yield from zip(
                (f"coefficient[{term}]" for term in term_names(model)), values, strict=True
            )
        for (name, columns), value in part.describe(params).items():
            yield f"{name}[{','.join(names[c] for c in columns)}]" if columns else name, value


def summarise_clusters(model: Model, train: Observations) -> list[ClusterSummary]:
    leader, terms = model.leader, term_names(model)
    with numerics():
        values = coefficients(leader).reshape(model.clusters, -1)
        errors = standard_errors(leader, model.schema.rows(train))
    spreads = (
        [[None] * len(terms)] * len(values)
        if errors is None
        else errors.reshape(values.shape).tolist()
    )
    shapes = leader.design.family.describe(leader.state[-1])
    centers = _centers(model, train.thin(_SAMPLE_ROWS))
    return [
        ClusterSummary(
            m + 1,
            float(model.weights[m]),
            {name: shown[m] for name, shown in centers.items()},
            _equation(model, terms, values[m]),
            list(zip(terms, values[m].tolist(), spreads[m], strict=True)),
            {name: float(value[m]) for (name, _), value in shapes.items()},
        )
        for m in range(model.clusters)
    ]


def _centers(model: Model, sample: Observations) -> dict[str, list[str]]:
    """Gaussian inputs have a centre; the others get their mean or commonest level."""
    shares = model.responsibilities(sample)
    shares /= shares.sum(axis=1, keepdims=True)
    names, fitted = model.schema.column_names, model.regions()[0]
    gaussian = {names[c]: fitted[:, c] for c in model.leader.design.structure.gaussian_columns}
    centers = {}
    for variable, values in zip(model.schema.inputs, sample.x.T, strict=True):
        if variable.levels:
            found = (shares @ (values[:, None] == np.arange(len(variable.levels)))).argmax(axis=1)
        elif variable.column_names[0] in gaussian:
            found = variable.decode(gaussian[variable.column_names[0]][:, None])
        else:
            found = shares @ values
        centers[variable.name] = [variable.show(value) for value in found]
    return centers


def _equation(model: Model, terms: list[str], values: Array) -> str:
    schema, design = model.schema, model.leader.design
    target = schema.target
    # Far from the origin, terms cancel, so the coefficients need more digits to be usable.
    offset = np.abs(design.scaling.center / design.scaling.scale).max(initial=1) ** max(
        model.order, 1
    )
    sides = [("Δ" if schema.differenced else "") + target.column_names[0]]
    if model.family == "multinomial":
        sides = [f"log(P({level}) / P({target.levels[0]}))" for level in target.levels[1:]]
    elif isinstance(design.family, Generalised) and not design.family.standardised:
        link = design.structure.link or FAMILY_LINKS[model.family][0]
        mean = (
            f"P({sides[0]})" if target.levels else "chance" if schema.trials else f"mean {sides[0]}"
        )
        sides = [mean if link == "identity" else f"{link}({mean})"]
    plain = [term.partition(": ")[2] if model.family == "multinomial" else term for term in terms]
    equations = []
    for side, row in zip(sides, values.reshape(len(sides), -1), strict=True):
        text = show_number(row[0], abs(row[0]) / offset)
        for term, value in zip(plain[1:], row[1:], strict=False):
            size = show_number(abs(value), abs(value) / offset)
            text += f" {'−' if value < 0 else '+'} {size} {term}"
        equations.append(f"{side} = {text}")
    return "; ".join(equations)


def assign(model: Model, train: Observations) -> tuple[np.ndarray, Array]:
    cluster, share = np.empty(len(train), np.uint16), np.empty(len(train))
    for block in blocks(len(train), model.leader.design.chunk_rows):
        shares = model.responsibilities(train.take(block))
        cluster[block], share[block] = shares.argmax(axis=0) + 1, shares.max(axis=0)
    return cluster, share


def relevance(model: Model, train: Observations) -> dict[str, float]:
    """Each input's share of how far the forecast moves when that input alone is shuffled."""
    sample, inputs = train.thin(_RELEVANCE_ROWS), model.schema.inputs
    shuffle = np.random.default_rng(0).permutation(len(sample))

    def forecast(column: int | None) -> Array:
        x = sample.x.copy()
        if column is not None:
            x[:, column] = x[shuffle, column]
        prediction = model.predict_array(x, sample.trials)
        return prediction.probabilities if prediction.classes else prediction.mean

    usual = forecast(None)
    moves = np.array([np.abs(forecast(column) - usual).mean() for column in range(len(inputs))])
    moves += np.finfo(float).tiny
    return dict(zip((v.name for v in inputs), (moves / moves.sum()).tolist(), strict=True))


def candidate_name(structure: Structure, ensemble: bool = False) -> str:
    size = f"{counted(structure.clusters, 'cluster')}, order {structure.order}"
    if ensemble:
        return f"{size}, {structure.covariance}" + ", unskewed inputs" * bool(structure.warps)
    return size + ", inputs by relevance" * bool(structure.relevance)


def explain_choice(candidates: list[Candidate], ensemble: bool) -> str:
    if not candidates:
        return ""
    if ensemble:
        kept = sum(candidate.weight > 0 for candidate in candidates)
        return (
            f"Of {len(candidates)} candidates, {kept} have a say, each through one mixture a fold. "
            "Their weights give the best "
            "predictions for rows that they were not fitted to."
        )
    winner = max(candidates, key=lambda candidate: candidate.weight)
    best = min(candidates, key=lambda candidate: candidate.nll)
    chosen = f"Chose {candidate_name(winner.structure)} of {len(candidates)} candidate(s)"
    if winner is best:
        return f"{chosen}: it has the lowest cross-validated NLL, and no smaller one comes close."
    return (
        f"{chosen}: it is the smallest whose cross-validated NLL is close to the lowest, that of "
        f"{candidate_name(best.structure)} (a gap of {winner.nll - best.nll:.3f} "
        f"± {winner.standard_error:.3f})."
    )
