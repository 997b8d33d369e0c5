"""Every command, method, family and view on 100,000 rows and on ten times as many.

python benchmarks/scale.py
"""

import subprocess
import tempfile
import time
from contextlib import chdir, suppress

import polars as pl
import psutil
from timing import CWM, curve, wave

from cwm_cli.spec import FAMILIES

FIT = "fit {}.csv --target y --out run"
EIGHT = FIT + " --clusters 8"
LINES = [
    *(
        line
        for family in FAMILIES
        for line in (
            EIGHT.format(family) + f" --set model.family={family}",
            f"predict run {family}.csv",
            f"score run {family}.csv",
        )
    ),
    FIT.format("gaussian"),
    "sample run gaussian.csv --count 1",
    FIT.format("gaussian") + " --ensemble",
    "predict run gaussian.csv",
    *(EIGHT.format("gaussian") + f" --set fit.method={method}" for method in ("ml", "classic")),
    EIGHT.format("gaussian") + " --set output.view=diagnostics",
    *(
        EIGHT.format("one") + f" --set output.view={view}"
        for view in ("band", "density", "textbook")
    ),
    EIGHT.format("one") + " --set data.lags=auto",
    "forecast run one.csv --steps 100",
    "sweep --clusters 1,2,3,8 --set data.file=one.csv --out sweep",
]


def measure(line):
    """Seconds, and the peak resident memory of the command and its helpers together."""
    begin, peak = time.perf_counter(), 0
    process = psutil.Popen([*CWM, "--quiet", *line.split()], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"`cwm {line}` failed.")
    return f"{time.perf_counter() - begin:.1f} s, {peak / 1e6:,.0f} MB"


def frame(x, y):
    return pl.DataFrame({f"x{number}": column for number, column in enumerate(x.T, 1)} | {"y": y})


def measure_all(rows):
    for family in FAMILIES:
        frame(*wave(family, rows, 2)).write_csv(f"{family}.csv")
    frame(*wave("gaussian", rows, 1)).write_csv("one.csv")
    return [measure(line) for line in LINES]


def shown(line):
    return line.replace(" --target y --out run", "").replace(" --out sweep", "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        print("| `cwm` | 100,000 rows | 1,000,000 rows |\n| --- | --- | --- |")
        for line, *cells in zip(LINES, measure_all(10**5), measure_all(10**6), strict=True):
            print(f"| `{shown(line)}` |", " | ".join(cells), "|", flush=True)
        for rows in (2 * 10**6, 2 * 10**7):
            frame(*curve(rows, 1)).write_parquet("tanh.parquet")
            print(f"`cwm fit tanh.parquet`, {rows:,} rows:", measure("fit tanh.parquet --target y"))
