"""A view arranges charts. Each name in `spec.names.VIEWS` is a module here, with a `VIEW`."""

from importlib import import_module

from cwm_cli.errors import InputError
from cwm_cli.model import Schema
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.views.one_input import has_branches
from cwm_cli.render.views.view import View
from cwm_cli.spec import Spec, names

VIEWS: dict[str, View] = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}").VIEW for name in names.VIEWS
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
    return VIEWS["density"] if view is VIEWS["band"] and has_branches(subject) else view
