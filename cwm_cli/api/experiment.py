"""The steps that a run and each run of a sweep share."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from cwm_cli.core.search import Report, silent
from cwm_cli.data import fingerprint
from cwm_cli.data.limits import MAX_TEXT_BYTES, check_limit
from cwm_cli.data.streams import reading
from cwm_cli.errors import InputError
from cwm_cli.model import Dataset, Fit, Source, load_source, prepare
from cwm_cli.spec import Spec
from cwm_cli.spec.keys import STDIN
from cwm_cli.store.files import writing
from cwm_cli.store.folder import SUMMARY
from cwm_cli.store.model_file import model_json
from cwm_cli.store.traces import write_traces

KEPT_INPUT = "data.csv"
_PIPED = "standard input"


def changed(spec: Spec, section: str, **keys: Any) -> Spec:
    return spec.model_copy(update={section: getattr(spec, section).model_copy(update=keys)})


def overrides(keys: Mapping[str, Any] | None, out: str | Path | None) -> dict[str, Any]:
    return {**(keys or {}), **({"output.directory": out} if out else {})}


def _is_stream(file: Path | None) -> bool:
    """Whether the data can be read only once, so that the run must keep a copy."""
    with reading(str(file)):
        return file is not None and (file == STDIN or file.is_fifo())


@contextmanager
def spooled_input(spec: Spec) -> Iterator[Path | None]:
    """Standard input or a pipe as a file, if the spec reads one."""
    file = spec.data.file
    if not (file and _is_stream(file)):
        yield None
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stdin")
        with (
            writing(path),
            nullcontext(sys.stdin.buffer) if file == STDIN else file.open("rb") as stream,
            path.open("wb") as copy,
        ):
            while copy.write(stream.read(1 << 20)):
                check_limit(_PIPED, copy.tell(), MAX_TEXT_BYTES, "bytes")
        yield path


def read_source(spec: Spec, spool: Path | None) -> tuple[Source, str]:
    """The spec's data and its fingerprint."""
    if not (spool and _is_stream(spec.data.file)):
        source = load_source(spec)
        return source, fingerprint(spec.data.file or source.table)
    try:
        source = load_source(changed(spec, "data", file=spool))
    except InputError as error:
        raise InputError(str(error).replace(str(spool), _PIPED)) from None
    return Source(replace(source.table, source=_PIPED)), fingerprint(spool)


def settle(spec: Spec, source: Source, sha256: str, home: Path) -> tuple[Spec, Dataset]:
    """The spec as it will be saved, with its data's fingerprint, and its rows."""
    dataset = prepare(spec, source)
    if spec.output.formats:
        from cwm_cli.render import check_view

        check_view(spec, dataset.schema)
    if spec.data.sha256 not in (None, sha256):
        warning = "The data has changed since this spec was saved, so this is not the same run."
        dataset = replace(dataset, warnings=(warning, *dataset.warnings))
    if spec.output.trace_rows != "all" and len(dataset.train) > spec.output.trace_rows:
        note = (
            f"The traces follow {spec.output.trace_rows:,} of the {len(dataset.train):,} rows, "
            "sampled evenly; see `output.trace_rows`."
        )
        dataset = replace(dataset, notes=(*dataset.notes, note))
    file = home / KEPT_INPUT if _is_stream(spec.data.file) else spec.data.file
    roles = {}
    if file:
        schema = dataset.schema
        roles = {"target": schema.target.name, "inputs": tuple(v.name for v in schema.predictors)}
    return changed(spec, "data", sha256=sha256, file=file, **roles), dataset


def write_run(fit: Fit, folder: Path, spec_text: str, report: Report = silent) -> None:
    """Every file of a run but its summary."""
    report("Writing traces", 0, None)
    (folder / "spec.yaml").write_text(spec_text, encoding="utf-8")
    (folder / "model.json").write_bytes(model_json(fit.model))
    write_traces(fit, folder)
    if fit.spec.output.formats:
        from cwm_cli.render import draw_run

        report("Drawing", 0, None)
        draw_run(fit, folder, spec_text)


def keep_data(file: Path | None, spool: Path | None, home: Path, draft: Path) -> None:
    """Data that lives in the folder being replaced must also be in the new one."""
    if file and file.is_relative_to(home):
        copy = draft / file.relative_to(home)
        if copy.exists() or copy.name in (SUMMARY, "sweep.csv"):
            raise InputError(f"{file} would be replaced by this run. Choose another `--out`.")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(spool if spool and file == home / KEPT_INPUT else file, copy)
