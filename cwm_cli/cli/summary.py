"""A finished run in a few lines."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cwm_cli.cli.messages import progress, say, short_path, warn

if TYPE_CHECKING:
    from cwm_cli.api.results import Result
    from cwm_cli.model import Fit
    from cwm_cli.spec import Spec

_MOST_CLUSTERS = 12
_LONGEST_EQUATION = 160


def run_and_report(spec: "Spec", jobs: int | None) -> None:
    from cwm_cli.api.running import run_spec

    with progress() as report:
        result = run_spec(spec, jobs, report)
    fit = result.fit
    sections = (_outline(fit), _candidates(fit), _clusters(fit), _labels(fit), _scores(fit))
    say("\n\n".join(filter(None, map("\n".join, sections))) + "\n")
    for warning in fit.warnings:
        warn(warning)
    report_files(result)


def report_files(result: "Result") -> None:
    if result.previous:
        say(f"The earlier contents of the folder moved to {short_path(result.previous)}")
    files = [name for name in result.summary["files"] if "/" not in name]
    say(f"Wrote {short_path(result.directory)}: {', '.join(files)}")
    if _working_directory_is_gone(result.previous):
        warn(f"The working directory was replaced. Enter it again: cd {result.directory}")


def _working_directory_is_gone(moved: Path | None) -> bool:
    try:
        return Path.cwd() == moved
    except OSError:
        return True


def aligned(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}" if 1000 <= abs(value) < 1e10 else f"{value:.4g}"
    return "" if value is None or value is False else "*" if value is True else str(value)


def _outline(fit: "Fit") -> Iterator[str]:
    from cwm_cli.spec.wording import counted

    schema = fit.model.schema
    yield f"{fit.spec.name}: {fit.model.outline}"
    inputs = ", ".join(variable.name for variable in schema.inputs)
    yield f"Predicts {schema.target.name} from {inputs}, fitted on {len(fit.train):,} rows."
    yield from fit.notes
    if not fit.model.is_ensemble:
        state = "converged" if fit.converged else "not converged"
        yield f"EM ran {counted(fit.iterations[-1], 'iteration')} ({state})."


def _candidates(fit: "Fit") -> Iterator[str]:
    if fit.tried:
        yield fit.choice
        rows = [list(row.values()) for row in fit.candidates if row.get("weight") != 0]
        more = ["weight"] if fit.model.is_ensemble else ["± of gap", "chosen"]
        yield from aligned([["candidate", "NLL (lower is better)", *more], *rows])


def _clusters(fit: "Fit") -> Iterator[str]:
    if fit.model.is_ensemble:
        shares = sorted(fit.relevance.items(), key=lambda item: -item[1])
        yield "Relevance: " + ", ".join(f"{name} {share:.0%}" for name, share in shares)
        return
    for cluster in fit.clusters[:_MOST_CLUSTERS]:
        near = ", ".join(f"{name} = {value}" for name, value in cluster.centers.items())
        shape = "".join(f", {name} {value:.3g}" for name, value in cluster.shape.items())
        equation = cluster.equation
        if len(equation) > _LONGEST_EQUATION:
            equation = equation[:_LONGEST_EQUATION].rpartition(" ")[0] + " …"
        yield f"Cluster {cluster.number} ({cluster.weight:.0%}), near {near}"
        yield f"  {equation}{shape}"
    if len(fit.clusters) > _MOST_CLUSTERS:
        yield f"… and {len(fit.clusters) - _MOST_CLUSTERS} more, in coefficients.csv."


def _labels(fit: "Fit") -> Iterator[str]:
    if confusion := fit.confusion:
        index = confusion.adjusted_rand
        yield f"Known groups by cluster; adjusted Rand index {index:.3f} (1 is best)."
        rows = zip(confusion.labels[:20], confusion.counts.tolist(), strict=False)
        yield from aligned([["", *range(1, fit.model.clusters + 1)], *([a, *b] for a, b in rows)])


def _scores(fit: "Fit") -> Iterator[str]:
    if fit.bic is not None:
        yield (
            f"Log-likelihood {fit.log_likelihood:.2f} (higher is better); "
            f"AIC {fit.aic:.1f} and BIC {fit.bic:.1f} (lower is better)."
        )
    if scores := fit.scores:
        names = [name for name in ("nll", "rmse", "crps") if scores[name] is not None]
        errors = ", ".join(f"{name.upper()} {scores[name]:.4g}" for name in names)
        if "accuracy" in scores:
            hits = f"{scores['accuracy']:.1%} are classed rightly"
        else:
            hits = f"the {100 * fit.spec.output.level:g}% band holds {scores['coverage']:.1%}"
        yield f"On {scores['rows']:,} held-out rows: {errors} (lower is better); {hits}."
