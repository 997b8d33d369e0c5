"""What summary.json says about a run or a sweep."""

from typing import Any

from cwm_cli.model import Fit, Sweep
from cwm_cli.version import __version__


def run_summary(fit: Fit) -> dict[str, Any]:
    model, single = fit.model, not fit.model.is_ensemble
    summary = {
        "name": fit.spec.name,
        "version": __version__,
        "seed": fit.spec.seed,
        "data_sha256": fit.spec.data.sha256,
        "method": fit.spec.fit.method,
        "family": model.family,
        "target": model.schema.target.name,
        "inputs": [variable.name for variable in model.schema.inputs],
        "rows": len(fit.train),
        "rows_left_out": fit.dataset.rows_left_out,
        "clusters": model.clusters if single else None,
        "order": model.order if single else None,
        "parameters": fit.parameter_count,
        "iterations": fit.iterations[-1] if single else None,
        "converged": fit.converged if single else None,
        "log_likelihood": fit.log_likelihood,
        "aic": fit.aic,
        "bic": fit.bic,
        "warnings": fit.warnings,
        "notes": fit.notes,
        "relevance": fit.relevance,
    }
    if fit.scores:
        summary["holdout"] = fit.scores
    if fit.tried:
        summary |= {"choice": fit.choice, "candidates": fit.candidates}
    if confusion := fit.confusion:
        counts = dict(zip(confusion.labels, confusion.counts.tolist(), strict=True))
        summary["labels"] = {"confusion": counts, "adjusted_rand": confusion.adjusted_rand}
    return summary


def sweep_summary(sweep: Sweep) -> dict[str, Any]:
    return {
        "name": sweep.spec.name,
        "version": __version__,
        "seed": sweep.spec.seed,
        "varied": list(sweep.keys),
        "best": [run.directory for run in sweep.runs if run.best],
        "runs": sweep.rows(),
    }
