"""Times the Python package beside scikit-learn, on iris and on the data given.

Both have all cores. scikit-learn gets the better of `n_jobs=None` and `n_jobs=-1` for each job.
Install a release build first: `pip install ./crates/knn-python`.
"""

import argparse
import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import sklearn.neighbors
from sklearn.datasets import load_iris
from timing import fastest

import knn_rs

# The radius is the median distance to this neighbour, so that a typical query finds as many.
NEIGHBORS_IN_RADIUS = 20


def read(path: Path) -> Any:
    """A .npy file, or a gzipped IDX file of bytes, as the MNIST family is published."""
    if path.suffix == ".npy":
        return np.load(path)
    raw = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(raw, ">u4", raw[3], 4)
    values = np.frombuffer(raw, np.uint8, offset=4 + shape.nbytes)
    return values.reshape(shape[0], -1) if len(shape) > 1 else values


def data_sets(arguments: list[list[Path]]) -> Iterator[tuple[str, Any, Any]]:
    yield "iris", *load_iris(return_X_y=True)
    for points_path, *labels_path in arguments:
        points = read(points_path)
        if labels_path:
            labels = read(labels_path[0])
        else:
            labels = np.digitize(points[:, 0], np.quantile(points[:, 0], [0.25, 0.5, 0.75]))
        yield points_path.name, points, labels


def jobs(model: Any, search: Any, train: Any, labels: Any, queries: Any) -> dict[str, Any]:
    model.fit(train, labels)
    search.fit(train)
    one = queries[:1]
    return {
        "fit": lambda: model.fit(train, labels),
        "predict, one row": lambda: model.predict(one),
        "predict": lambda: model.predict(queries),
        "predict_proba": lambda: model.predict_proba(queries),
        "radius_neighbors": lambda: search.radius_neighbors(queries),
        "kneighbors_graph": lambda: model.kneighbors_graph(queries),
    }


def compare(name: str, points: Any, labels: Any, most_queries: int) -> None:
    order = np.random.default_rng(0).permutation(len(points))
    held_out, kept = np.split(order, [min(len(points) // 5, most_queries)])
    train, queries = points[kept], points[held_out]
    distances, _ = knn_rs.NearestNeighbors().fit(train).kneighbors(queries, NEIGHBORS_IN_RADIUS)
    radius = np.median(distances[:, -1])

    def times(package: Any, n_jobs: int | None) -> dict[str, float]:
        model = package.KNeighborsClassifier(n_jobs=n_jobs)
        search = package.NearestNeighbors(radius=radius, n_jobs=n_jobs)
        work = jobs(model, search, train, labels[kept], queries)
        return {job: fastest(call) for job, call in work.items()}

    ours, theirs = times(knn_rs, None), [times(sklearn.neighbors, n_jobs) for n_jobs in (None, -1)]
    for job, mine in ours.items():
        best = min(peer[job] for peer in theirs)
        cells = f"{job} | {mine * 1e3:.3f} | {best * 1e3:.3f} | {best / mine:.1f}"
        print(f"| {name} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        action="append",
        default=[],
        nargs="+",
        type=Path,
        metavar=("POINTS", "LABELS"),
        help=".npy or gzipped IDX files; with no labels, the quartile of the first column serves",
    )
    parser.add_argument("--queries", type=int, default=4000, help="held out, up to a fifth")
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float64")
    arguments = parser.parse_args()
    print("| Data | Job | Ours, ms | scikit-learn, ms | Lead |")
    print("| --- | --- | ---: | ---: | ---: |")
    for name, points, labels in data_sets(arguments.data):
        compare(name, points.astype(arguments.dtype), labels, arguments.queries)


if __name__ == "__main__":
    main()
