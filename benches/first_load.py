"""Times a process's first load and query from Python, beside unpickling a peer's index.

It needs a release build of the package: `pip install ./crates/knn-python`.
"""

import pickle
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

import knn_rs

SHAPES = [(200, 4), (10_000, 8), (200_000, 4), (2_000_000, 3), (30_000, 60), (100_000, 128)]
RUNS = 9
PROGRAM = """
import pickle, sys, time, numpy, {module}
query, start = numpy.zeros((1, {columns})), time.perf_counter()
index = {load}
index.{ask}(query, 10)
print(time.perf_counter() - start)
"""


def milliseconds(path: Path, module: str, ask: str, columns: int) -> tuple[float, float]:
    """The least and the median, without the imports."""
    load = (
        "knn_rs.load(sys.argv[1])" if module == "knn_rs" else "pickle.load(open(sys.argv[1], 'rb'))"
    )
    program = PROGRAM.format(module=module, columns=columns, load=load, ask=ask)
    command = [sys.executable, "-c", program, str(path)]
    times = [1e3 * float(subprocess.check_output(command)) for _ in range(RUNS)]
    return min(times), statistics.median(times)


def compare(rows: int, columns: int, path: Path) -> str:
    points = np.random.default_rng(0).normal(size=(rows, columns))
    knn_rs.NearestNeighbors().fit(points).save(path)
    ours = milliseconds(path, "knn_rs", "kneighbors", columns)
    path.write_bytes(pickle.dumps(NearestNeighbors().fit(points)))
    peers = [(milliseconds(path, "sklearn.neighbors", "kneighbors", columns), "scikit-learn")]
    if columns <= 16:
        path.write_bytes(pickle.dumps(cKDTree(points)))
        peers.append((milliseconds(path, "scipy.spatial", "query", columns), "SciPy"))
    theirs, peer = min(peers)
    leads = " | ".join(f"{their / our:.1f}" for their, our in zip(theirs, ours, strict=True))
    shape = f"{rows:,} \N{MULTIPLICATION SIGN} {columns}"
    return f"| {shape} | {ours[0]:.2f} | {peer} {theirs[0]:.2f} | {leads} |"


print("| Points, f64 | Ours | Fastest peer | Lead | Lead in medians |")
print("| --- |" + " ---: |" * 4)
for shape in SHAPES:
    with tempfile.TemporaryDirectory() as folder:
        print(compare(*shape, Path(folder) / "index"), flush=True)
