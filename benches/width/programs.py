"""Each job through Rust and through the command, which read their data from a folder."""

import json
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from cases import PYTHON_METRICS, Case, Data


def supports(case: Case) -> bool:
    return case.metric not in PYTHON_METRICS


def write(case: Case, data: Data, folder: Path) -> None:
    in_units = np.degrees if case.metric == "haversine" else np.asarray
    np.save(folder / "points.npy", in_units(data.points))
    np.save(folder / "queries.npy", in_units(data.queries))
    np.save(folder / "labels.npy", data.labels)
    if case.job in ("classify", "plot"):
        np.save(folder / "labelled.npy", np.column_stack([data.points, data.labels]))


def rust_seconds(case: Case, data: Data, folder: Path) -> float:
    arguments = [folder, case.job, case.dtype, case.metric, str(data.extent)]
    return float(subprocess.check_output([_built()["width"], *map(str, arguments)]))


def command(case: Case, data: Data, folder: Path) -> Callable[[], None] | None:
    def knn(*lines: str) -> None:
        for line in lines:
            quiet = subprocess.DEVNULL
            words = [_built()["knn"], *line.split()]
            subprocess.run(words, cwd=folder, stdout=quiet, stderr=quiet, check=True)

    model = f"labelled.npy -k {case.k} --scale none --task classify"
    lines = {
        "nearest": [f"search points.npy queries.npy -k {case.k} --metric {case.metric}"],
        "within": [f"search points.npy queries.npy --radius {data.extent}"],
        "load": [f"search command.knn queries.npy -k {case.k}"],
        "classify": [f"fit {model} -o command.knn", "predict command.knn queries.npy"],
        "cluster": [f"cluster points.npy --eps {data.extent}"],
        "plot": [f"plot {model} --x 1 --y 2 -o plot.png"],
    }
    if case.job == "load":
        knn("index points.npy -o command.knn")
    return (lambda: knn(*lines[case.job])) if case.job in lines else None


@cache
def _built() -> dict[str, str]:
    build = "cargo build --release -p knn-cli --bin knn -p knn-benches --bench width"
    output = subprocess.check_output(
        [*build.split(), "--message-format=json"], cwd=Path(__file__).parent
    )
    units = map(json.loads, output.splitlines())
    return {unit["target"]["name"]: unit["executable"] for unit in units if unit.get("executable")}
