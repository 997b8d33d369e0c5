import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def python(*words, **options):
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_imports_point_down(checkout):
    lint = "from importlinter.cli import lint_imports_command; lint_imports_command()"
    assert "0 broken" in python("-c", lint, "--no-cache", cwd=checkout)


def test_the_wheel_works_outside_the_checkout(checkout, scratch):
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", checkout)
    [wheel] = Path("dist").iterdir()
    offline = ["--no-index", "--no-deps", "--no-compile", "--disable-pip-version-check"]
    python("-m", "pip", "install", *offline, "--target", "site", wheel)

    def cwm(line):
        site = {"PYTHONPATH": str(scratch / "site")}
        return python("site/bin/cwm", *line.split(), env=os.environ | site)

    assert "generator: tanh" in cwm("init")
    example = cwm("init motorcycle")
    assert str(scratch / "site") in example
    Path("crash.yaml").write_text(example)
    cwm("sweep crash.yaml --clusters 1,2 --jobs 1 --set fit.iterations=1 --set output.formats=html")
    assert Path("outputs/crash-sweep/clusters-2/report.html").exists()


ADDITIONS = {
    "data/generators/wide_bowl.py": "def curve(x):\n    return 9 + x[:, 0] ** 2\n",
    "core/families/exponential.py": """
import numpy as np
from cwm_cli.core.families.gamma import GammaAmounts
from cwm_cli.core.families.generalised import Derivatives
from cwm_cli.core.families.linked import Linked

class Exponential(Linked):
    def usual_score(self, params, eta, rows):
        ratio = rows.y * np.exp(-eta)
        return -eta - ratio, lambda weights: Derivatives((ratio - 1) * weights, weights)

    def predict(self, params, view):
        return GammaAmounts(self.mean(params, view), np.ones((self.clusters, 1)))
""",
    "render/views/observed.py": """
from cwm_cli.render.charts.scatters import observed_chart
from cwm_cli.render.views.view import View

VIEW = View(lambda subject: [(1, [observed_chart(subject)])], lambda schema: True, "nothing")
""",
}
REGISTRATIONS = {
    "RECIPES = {": '"wide-bowl": Recipe(200, 0.1, (-3.0, 3.0)),',
    "FAMILY_LINKS = {": '"exponential": ("log", "inverse"),',
    "VIEWS = (": '"observed", ',
}


def test_a_generator_family_or_view_is_one_file_and_one_registration(checkout, scratch):
    shutil.copytree(checkout / "cwm_cli", "cwm_cli")
    for name, source in ADDITIONS.items():
        Path("cwm_cli", name).write_text(source)
    names = Path("cwm_cli/spec/names.py")
    for table, entry in REGISTRATIONS.items():
        names.write_text(names.read_text("utf-8").replace(table, table + entry), "utf-8")
    Path("new.yaml").write_text(
        "data: {generator: wide-bowl}\n"
        "model: {family: exponential, link: inverse, clusters: 2}\n"
        "output: {view: observed, formats: html}\n"
    )
    python("-m", "cwm_cli", "run", "new.yaml")
    assert "Observed against forecast" in Path("outputs/new/report.html").read_text("utf-8")
    Path("x.csv").write_text("x\n2\n")
    row = python("-m", "cwm_cli", "predict", "outputs/new", "x.csv").splitlines()[1].split(",")
    assert float(row[1]) == pytest.approx(13, rel=0.1)
