"""The views by name. A view arranges charts, and knows nothing of files or pixels."""

from cwm_cli.errors import InputError
from cwm_cli.model import Schema
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.views.diagnostics import DIAGNOSTICS
from cwm_cli.render.views.maps import MAPS
from cwm_cli.render.views.one_input import BAND, DENSITY, TEXTBOOK, has_branches
from cwm_cli.render.views.series import SERIES
from cwm_cli.render.views.view import View
from cwm_cli.spec import Spec

# `auto` takes the first that can show the data.
VIEWS = {
    "series": SERIES,
    "band": BAND,
    "density": DENSITY,
    "textbook": TEXTBOOK,
    "maps": MAPS,
    "diagnostics": DIAGNOSTICS,
}


def check_view(spec: Spec, schema: Schema) -> None:
    """Refuse an `output.view` that cannot show this data."""
    name = spec.output.view
    if name != "auto" and not VIEWS[name].can_show(schema):
        others = ", ".join(other for other, view in VIEWS.items() if view.can_show(schema))
        raise InputError(
            f"output.view: `{name}` needs {VIEWS[name].needs}. For this data use auto, {others}."
        )


def choose_view(subject: Subject) -> View:
    spec = subject.fit.spec
    check_view(spec, subject.schema)
    if spec.output.view != "auto":
        return VIEWS[spec.output.view]
    view = next(view for view in VIEWS.values() if view.can_show(subject.schema))
    return DENSITY if view is BAND and has_branches(subject) else view
