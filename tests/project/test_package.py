import os
import subprocess
import sys
from pathlib import Path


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
