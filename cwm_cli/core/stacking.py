"""Building an ensemble from cross-validated candidates."""

from dataclasses import replace

from cwm_cli.core.design import Design
from cwm_cli.core.ensemble import Ensemble, Member
from cwm_cli.core.search import search
from cwm_cli.core.selection import Candidate


def stack(design, rows, folds, effort, orders):
    runs = [
        search(Design(replace(design.structure, clusters=k), design.scaling), rows, effort)
        for k in (4, 2, 8)
    ]
    ensemble = Ensemble(tuple(Member((run.model,), 1 / 3) for run in runs))
    return ensemble, [Candidate(run.design.structure, 0.0, 0.0, 1 / 3) for run in runs], runs[0]
