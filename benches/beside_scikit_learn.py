"""Times choosing k, DBSCAN, radius search and counting beside scikit-learn and SciPy, on all cores.

Every point is a query, and each time includes building the index. It needs `cargo` on the path.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from sklearn.cluster import DBSCAN
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from timing import fastest


def ours(points: Any, labels: Any, radius: float) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/points.npy", points)
        np.save(f"{folder}/labels.npy", labels)
        command = ["cargo", "bench", "-qp", "knn-benches", "--bench", "models", "--", folder]
        output = subprocess.check_output([*command, str(radius)], cwd=Path(__file__).parent)
    rows = map(str.split, output.decode().splitlines())
    return {job: (float(seconds), float(answer)) for job, seconds, answer in rows}


def peers(points: Any, labels: Any, radius: float) -> list[tuple[str, str, Callable[[], float]]]:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    grid = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": range(1, 31)}, cv=folds, n_jobs=-1, refit=False
    )
    search, dbscan = NearestNeighbors(radius=radius, n_jobs=-1), DBSCAN(radius, n_jobs=-1)

    def ball(**options: bool) -> Any:
        tree = cKDTree(points, balanced_tree=False)
        return tree.query_ball_point(points, radius, workers=-1, **options)

    def total(found: Any) -> float:
        return sum(map(len, found))

    return [
        ("choose", "GridSearchCV", lambda: grid.fit(points, labels).best_score_),
        ("cluster", "DBSCAN", lambda: dbscan.fit(points).labels_.max() + 1),
        (
            "within",
            "NearestNeighbors",
            lambda: total(search.fit(points).radius_neighbors(points)[1]),
        ),
        ("within", "cKDTree", lambda: total(ball(return_sorted=False))),
        ("count", "cKDTree", lambda: ball(return_length=True).sum()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", help="a .npy file with a row for each point")
    parser.add_argument("radius", type=float)
    parser.add_argument(
        "--labels", help="a .npy file; by default, 8 noisy bands of the first column"
    )
    arguments = parser.parse_args()
    points = np.ascontiguousarray(np.load(arguments.points), np.float64)
    if arguments.labels:
        labels = np.unique(np.load(arguments.labels), return_inverse=True)[1]
    else:
        noisy = points[:, 0] / points[:, 0].std() * 8 + np.random.default_rng(0).normal(
            size=len(points)
        )
        labels = (noisy // 3).astype(np.int64) % 8

    times = ours(points, labels, arguments.radius)
    print("| Job | Ours, ms | Peer | Its ms | Lead | Our answer | Its answer |")
    print("| --- | ---: | --- | ---: | ---: | ---: | ---: |")
    for job, peer, work in peers(points, labels, arguments.radius):
        (mine, my_answer), answer, theirs = times[job], work(), fastest(work)
        cells = f"{mine * 1e3:.1f} | {peer} | {theirs * 1e3:.0f} | {theirs / mine:.1f}"
        print(f"| {job} | {cells} | {my_answer:.9g} | {answer:.9g} |", flush=True)
    for job in ["classify", "regress"]:
        print(f"To {job} takes {times[job][0] / times[job][1]:.2f} times as long as its search.")


if __name__ == "__main__":
    main()
