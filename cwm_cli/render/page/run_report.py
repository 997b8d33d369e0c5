"""A run's report: the animation to explore, then what the fit found and how far to trust it."""

from pathlib import Path

from cwm_cli.model import Fit
from cwm_cli.render.charts import checks
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.page.markup import (
    Html,
    figure,
    join,
    player,
    prose,
    section,
    table,
    tag,
    write_page,
)
from cwm_cli.render.page.payload import Payload
from cwm_cli.render.page.readout import Readout
from cwm_cli.render.scene import Film, Row, Scene
from cwm_cli.render.theme import cluster_color
from cwm_cli.render.wording import number
from cwm_cli.spec.wording import counted

_MOST_CHECKED = 2000


def write_run_report(path: Path, subject: Subject, film: Film, spec_text: str) -> None:
    fit, payload = subject.fit, Payload(Readout(subject))
    sections = [
        player(payload.add(film), _readout()),
        _warnings(fit),
        _scores(fit),
        _clusters(fit),
        _checks(subject, payload),
        _candidates(fit),
        _relevance(fit),
        _confusion(fit),
        section("Spec", tag("pre", spec_text)),
    ]
    write_page(path, film.scene.title, film.scene.subtitle, join(sections), payload)


def _readout() -> Html:
    hint = tag("p", "Point at the plot to see the prediction there.", class_="place")
    parts = tag("h3", "Predicted distribution"), hint, tag("div", class_="curve"), tag("dl")
    return tag("div", *parts, class_="readout")


def _warnings(fit: Fit) -> Html | None:
    items = [tag("li", prose(warning), class_="warning") for warning in fit.warnings]
    items += [tag("li", prose(note)) for note in fit.notes]
    heading = "Warnings and notes" if fit.warnings else "Notes"
    return section(heading, tag("ul", *items)) if items else None


def _scores(fit: Fit) -> Html | None:
    held_out = fit.scores or {}
    coverage = held_out.get("coverage")
    level = f"{100 * fit.spec.output.level:g}%"
    cards = [
        ("Held-out NLL", held_out.get("nll"), "lower is better"),
        ("Held-out RMSE", held_out.get("rmse"), "lower is better"),
        ("Held-out CRPS", held_out.get("crps"), "lower is better"),
        (
            "Held-out coverage",
            None if coverage is None else f"{coverage:.1%}",
            f"ideally {level}",
        ),
        ("Log-likelihood", fit.log_likelihood, "higher is better"),
        ("AIC", fit.aic, "lower is better"),
        ("BIC", fit.bic, "lower is better"),
        ("Parameters", fit.parameter_count, ""),
    ]
    shown = [
        tag("div", tag("dt", name), tag("dd", number(value)), tag("dd", hint, class_="hint"))
        for name, value, hint in cards
        if number(value)
    ]
    return section("Scores", tag("dl", *shown, class_="cards")) if shown else None


def _clusters(fit: Fit) -> Html:
    def name(cluster_number: int) -> Html:
        swatch = tag("i", class_="swatch", style=f"background:{cluster_color(cluster_number - 1)}")
        return tag("button", swatch, str(cluster_number), data_cluster=cluster_number - 1)

    summaries = [
        {
            "Cluster": name(cluster.number),
            "Weight": cluster.weight,
            "Local model": tag("code", cluster.equation),
            **{key.replace("_", " ").capitalize(): value for key, value in cluster.shape.items()},
            "Centre": ", ".join(f"{key} = {value}" for key, value in cluster.centers.items()),
        }
        for cluster in fit.clusters
    ]
    coefficients = [
        {"Cluster": name(cluster.number), "Term": term, "Value": value, "Standard error": error}
        for cluster in fit.clusters
        for term, value, error in cluster.coefficients
    ]
    return section(
        "Clusters of the leading member" if fit.model.is_ensemble else "Clusters",
        tag("p", "In the data's units. Select a cluster to highlight it in the plots."),
        table(summaries),
        tag("details", tag("summary", "Coefficients and standard errors"), table(coefficients)),
    )


def _checks(subject: Subject, payload: Payload) -> Html:
    fit = subject.fit
    rows = (fit.holdout or fit.train).thin(_MOST_CHECKED)
    prediction = fit.model.predict_array(rows.x, rows.trials)
    panels = [
        checks.convergence_panel(fit),
        checks.calibration_panel(subject, rows, prediction),
        checks.residual_panel(subject, rows, prediction),
    ]
    ending = "converged after" if fit.converged else "stopped, without converging, after"
    source = f"{counted(len(rows), 'row')} that were held out of the fit."
    if not fit.holdout:
        source = (
            f"{counted(len(rows), 'training row')}. These were not held out, so they flatter "
            "the model; set `data.holdout` for a fair check."
        )
    text = (
        f"EM {ending} {counted(fit.iterations[-1], 'iteration')}. A well calibrated model follows "
        f"the diagonal. Calibration and residuals use {source}"
    )
    film = Film.still(Scene("", "", [Row(panels)]))
    return section("Checks", tag("p", prose(text)), figure(payload.add(film)))


def _candidates(fit: Fit) -> Html | None:
    if not fit.candidates:
        return None
    names = {"nll": "Validation NLL", "name": "Model"}
    rows = [
        {names.get(key, key.replace("_", " ").capitalize()): value for key, value in row.items()}
        for row in fit.candidates
    ]
    marked = [{"class_": "best" if row.get("chosen") else None} for row in fit.candidates]
    heading = "Members of the ensemble" if fit.model.is_ensemble else "Candidates"
    return section(heading, tag("p", fit.choice), table(rows, marked, sortable=True))


def _relevance(fit: Fit) -> Html | None:
    if len(fit.relevance) < 2:
        return None
    rows = [
        {"Input": name, "Share": tag("span", tag("meter", value=f"{share:.3f}"), f" {share:.0%}")}
        for name, share in sorted(fit.relevance.items(), key=lambda pair: -pair[1])
    ]
    text = "Each input's share of the influence on the forecast."
    return section("Relevance", tag("p", text), table(rows))


def _confusion(fit: Fit) -> Html | None:
    if not (confusion := fit.confusion):
        return None
    rows = [
        {"Group": label, **{f"Cluster {m}": int(count) for m, count in enumerate(counts, 1)}}
        for label, counts in zip(confusion.labels, confusion.counts, strict=True)
    ]
    text = (
        f"The adjusted Rand index is {number(confusion.adjusted_rand)}: "
        "1 is full agreement, and 0 is chance."
    )
    return section("Known groups against clusters", tag("p", text), table(rows))
