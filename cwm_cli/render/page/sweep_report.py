"""A sweep's report: the fits side by side, a table that links to the runs, and their scores."""

from pathlib import Path
from urllib.parse import quote

from cwm_cli.model import Sweep
from cwm_cli.render.page.markup import figure, join, player, section, table, tag, write_page
from cwm_cli.render.page.payload import Payload
from cwm_cli.render.scene import Film


def write_sweep_report(path: Path, sweep: Sweep, fits: Film | None, scores: Film) -> None:
    payload, rows = Payload(), sweep.rows()
    for row, run in zip(rows, sweep.runs, strict=True):
        row["best"] = run.best
        if run.fit:
            page = "report.html" if "html" in run.fit.spec.output.formats else ""
            row["directory"] = tag("a", run.directory, href=f"./{quote(run.directory)}/{page}")
    marked = [{"class_": "best" if run.best else None} for run in sweep.runs]
    hint = "Lower is better for holdout_nll, aic and bic. Select a heading to sort by it."
    sections = [
        player(payload.add(fits), wraps=False) if fits else None,
        section("Runs", tag("p", hint), table(rows, marked, sortable=True)),
        section("Scores", figure(payload.add(scores))),
    ]
    write_page(path, scores.scene.title, scores.scene.subtitle, join(sections), payload)
