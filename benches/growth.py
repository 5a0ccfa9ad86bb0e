"""Times jobs at a usual size and at ten times it, each in a fresh process, with its peak memory.

It needs Linux or macOS, 8 GB of memory, and release builds of the command and the Python package.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import tables
from timing import KNN, run

SEARCH = """
import sys, time, numpy as np, knn_rs
rows, columns, queries = map(int, sys.argv[1:])
X, Q = (np.random.default_rng(n).random((n, columns), np.float32) for n in (rows, queries))
start = time.perf_counter()
knn_rs.NearestNeighbors(n_neighbors=10).fit(X).kneighbors(Q)
print(time.perf_counter() - start)
"""

Cost = tuple[float, float]


def least(measure: Callable[[], Cost]) -> Cost:
    return min(measure() for _ in range(3))


def search(*sizes: int) -> Cost:
    _, megabytes = run(sys.executable, "-c", SEARCH, *map(str, sizes), output="seconds")
    return float(Path("seconds").read_text()), megabytes


def command(rows: int) -> list[Cost]:
    tables.write(rows)
    print(f"{rows:,} rows are {os.path.getsize('train.csv') / 1e6:.0f} MB", file=sys.stderr)
    return [
        least(lambda: run(KNN, "fit", "train.csv", "-k", "5", "-o", "model")),
        least(lambda: run(KNN, "predict", "model", "new.csv")),
    ]


def show(job: str, usual: Cost, large: Cost) -> None:
    cells = (f"{seconds:.2f} | {megabytes:,.0f}" for seconds, megabytes in (usual, large))
    print(f"| {job} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    print("| Job | Seconds | MB | Ten times, seconds | MB |\n| --- |" + " ---: |" * 4)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        show(
            "1,000,000 x 3, and a tenth as many queries",
            least(lambda: search(1_000_000, 3, 100_000)),
            least(lambda: search(10_000_000, 3, 1_000_000)),
        )
        show(
            "100,000 x 128, and always 4,000 queries",
            least(lambda: search(100_000, 128, 4000)),
            least(lambda: search(1_000_000, 128, 4000)),
        )
        for job, *costs in zip(
            ("fit", "predict"), command(1_200_000), command(12_000_000), strict=True
        ):
            show(f"`knn {job}` on 1,200,000 x 10", *costs)


if __name__ == "__main__":
    main()
