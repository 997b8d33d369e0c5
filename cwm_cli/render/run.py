"""A run's pictures and report."""

from pathlib import Path

from cwm_cli.model import Fit
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.page.run_report import write_run_report
from cwm_cli.render.playback import Track, play
from cwm_cli.render.scene import Film, Row
from cwm_cli.render.views import choose_view
from cwm_cli.render.wording import describe
from cwm_cli.render.writers import animating, write_stills, writing


def draw_run(fit: Fit, folder: Path, spec_text: str) -> None:
    """Write each of the spec's `output.formats` into a folder."""
    formats, size = fit.spec.output.formats, fit.spec.output.size
    if not formats:
        return
    subject = Subject(fit)
    film = run_film(subject)
    with writing(folder), animating(film, size, folder / "animation", formats):
        write_stills(film, size, folder / "fit", formats)
        if "html" in formats:
            write_run_report(folder / "report.html", subject, film, spec_text)


def run_film(subject: Subject) -> Film:
    fit, output = subject.fit, subject.fit.spec.output
    arrangement = choose_view(subject).arrange(subject)
    rows = [Row([chart.panel for chart in charts], height) for height, charts in arrangement]
    track = Track(fit, [chart for _, charts in arrangement for chart in charts])
    return play([track], rows, output.title or fit.spec.name, describe(fit), output.frame_ms)
