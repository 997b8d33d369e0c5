"""Speed, as ratios beside peers in the same run. Both sides have the same number of threads.

python benchmarks/speed.py [iterations] [fits] [commands] [calls] [drawing] [cores]
"""

import os
import sys
import warnings

import applying
import cores
import drawing
import fitting
from threadpoolctl import threadpool_info

GROUPS = {
    "iterations": fitting.iterations,
    "fits": fitting.fits,
    "commands": applying.commands,
    "calls": applying.calls,
    "drawing": drawing.measure,
    "cores": cores.measure,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    kernels = {
        library["architecture"] for library in threadpool_info() if "architecture" in library
    }
    print(f"{os.cpu_count()} cores, BLAS kernels {', '.join(kernels)}.")
    print("Sizes are rows × inputs × clusters.\n")
    print("| Work | Beside | Ours, s | Theirs, s | Ratio | Target |\n" + "| --- " * 6 + "|")
    for group in sys.argv[1:] or GROUPS:
        for work, peer, ours, theirs, target in GROUPS[group]():
            verdict = f"{target}×" + ("" if theirs / ours >= target else ", missed")
            cells = [work, peer, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.1f}×", verdict]
            print("|", " | ".join(cells), "|", flush=True)
