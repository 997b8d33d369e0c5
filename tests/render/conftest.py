import shutil
from functools import cache

import polars as pl
import pytest

from cwm_cli.model import Sweep, SweepRun, fit_experiment
from cwm_cli.spec import load_spec


def _spec(keys):
    """Keys are written `section__key`. One start and a few iterations keep the tests quick."""
    values = {key.replace("__", "."): value for key, value in keys.items()}
    quick = {"model.clusters": 3, "fit.restarts": 1, "fit.iterations": 4}
    return load_spec(values={k: v for k, v in (quick | values).items() if v is not None})


@pytest.fixture(scope="session")
def fitted():
    return cache(lambda **keys: fit_experiment(_spec(keys)))


@pytest.fixture
def fitted_table(tmp_path):
    """Fit a dict of columns, of which the last is the target."""

    def fit(columns, **keys):
        path = tmp_path / "data.csv"
        pl.DataFrame(columns).write_csv(path)
        return fit_experiment(_spec({"data__file": path, "data__target": [*columns][-1], **keys}))

    return fit


@pytest.fixture(scope="session")
def swept(fitted):
    """A sweep over sizes and orders, in which sizes above 50 fail and the second run is best."""

    def sweep(sizes, orders=(1,), **keys):
        runs = []
        for order in orders:
            for size in sizes:
                values = {"clusters": str(size), "order": str(order)}
                folder = f"clusters-{size}_order-{order}"
                if size > 50:
                    runs.append(SweepRun(values, folder, "too <b>many</b> clusters"))
                    continue
                fit = fitted(model__clusters=size, model__order=order, fit__iterations=size + 1)
                best = len(runs) == 1
                runs.append(SweepRun(values, folder, "ok", fit, fit.scores["nll"], 0.05, best))
        return Sweep(_spec(keys), ("clusters", "order"), runs)

    return sweep


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("the report's browser tests need Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    offline = ["background-networking", "component-update", "domain-reliability", "sync"]
    flags = [f"--disable-{feature}" for feature in offline]
    flags += ["--no-pings", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=flags)
        yield chromium
        chromium.close()
