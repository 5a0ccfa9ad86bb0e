"""Each job as a Python user writes it, with our package or with a peer."""

import io
import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import sklearn.cluster
import sklearn.neighbors
from cases import Case, Data
from matplotlib.figure import Figure
from scipy.spatial import cKDTree
from sklearn.inspection import DecisionBoundaryDisplay

import knn_rs

Work = Callable[[], Any]

_ORDERS = {"euclidean": 2, "manhattan": 1, "chebyshev": float("inf")}


def ours(case: Case, data: Data, folder: Path) -> Work | None:
    search = knn_rs.NearestNeighbors(n_neighbors=case.k, **data.options)
    if case.job == "filter":
        search.fit(data.points)
        return lambda: search.kneighbors(data.queries, mask=data.labels == 0)
    if case.job in ("load", "map"):
        search.fit(data.points).save(folder / "python.knn")
        return lambda: knn_rs.load(folder / "python.knn", mmap=case.job == "map").kneighbors(
            data.queries
        )
    return None if case.job == "plot" else _estimator(knn_rs, knn_rs.DBSCAN, case, data, folder)


def peers(case: Case, data: Data, folder: Path) -> Iterator[tuple[str, Work]]:
    """For a filter they index only the rows that pass, and that is part of their time."""
    case = replace(case, job="load") if case.job == "map" else case
    for n_jobs in (-1, None) if case.queries <= 50 else (-1,):
        threaded = data._replace(options=data.options | {"n_jobs": n_jobs})
        dbscan = sklearn.cluster.DBSCAN
        yield "scikit-learn", _estimator(sklearn.neighbors, dbscan, case, threaded, folder)
    p = data.options.get("p", _ORDERS.get(case.metric))
    if p and case.columns <= 16 and case.job not in ("classify", "cluster", "plot"):
        yield "SciPy", _tree(case, data, folder, p=p, workers=-1 if case.queries > 50 else 1)


def _estimator(package: Any, dbscan: Any, case: Case, data: Data, folder: Path) -> Work:
    points, queries, labels, extent, options = data
    extents = {"radius": extent} if case.job == "within" else {"n_neighbors": case.k}
    search = package.NearestNeighbors(**extents, **options)
    model = package.KNeighborsClassifier(case.k, **options)
    if case.job in ("one query", "load"):
        (folder / "estimator").write_bytes(pickle.dumps(search.fit(points)))
    return {
        "nearest": lambda: search.fit(points).kneighbors(queries),
        "within": lambda: search.fit(points).radius_neighbors(queries),
        "one query": lambda: search.kneighbors(queries),
        "filter": lambda: search.fit(points[labels == 0]).kneighbors(queries),
        "load": lambda: _unpickled(folder / "estimator").kneighbors(queries),
        "classify": lambda: model.fit(points, labels).predict(queries),
        "cluster": lambda: dbscan(extent, **options).fit_predict(points),
        "plot": lambda: _plot(model.fit(points, labels), data),
    }[case.job]


def _tree(case: Case, data: Data, folder: Path, **options: Any) -> Work:
    def build(points: Any = data.points) -> Any:
        return cKDTree(points, balanced_tree=False)

    def ask(tree: Any) -> Any:
        return tree.query(data.queries, case.k, **options)

    (folder / "tree").write_bytes(pickle.dumps(tree := build()))
    return {
        "nearest": lambda: ask(build()),
        "within": lambda: build().query_ball_point(data.queries, data.extent, **options),
        "one query": lambda: ask(tree),
        "filter": lambda: ask(build(data.points[data.labels == 0])),
        "load": lambda: ask(_unpickled(folder / "tree")),
    }[case.job]


def _unpickled(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def _plot(model: Any, data: Data) -> None:
    axes = (figure := Figure((8, 6))).subplots()
    DecisionBoundaryDisplay.from_estimator(
        model, data.points, ax=axes, grid_resolution=300, response_method="predict"
    )
    axes.scatter(*data.points.T, c=data.labels)
    figure.savefig(io.BytesIO(), format="png")
