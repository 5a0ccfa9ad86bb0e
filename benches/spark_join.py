"""Times `knn_join` beside Spark's `nearestByJoin`, and then a large sharded join.

It runs two executors on this machine. It needs Java, psutil, pyspark 4.2 or later, and a release
build of the package: `pip install "./crates/knn-python[spark]"`.
"""

import contextlib
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet
from pyspark.sql import DataFrame, SparkSession, functions
from timing import fastest

from knn_rs import NearestNeighbors
from knn_rs.spark import knn_join

K = 10


def frame(
    spark: SparkSession, folder: Path, rows: int, columns: int, dtype: str
) -> tuple[DataFrame, Any]:
    values = np.random.default_rng(rows).random((rows, columns), dtype)
    features = pa.FixedSizeListArray.from_arrays(values.ravel(), columns)
    path = folder / f"{rows}x{columns}.parquet"
    pyarrow.parquet.write_table(pa.table({"id": np.arange(rows), "features": features}), path)
    return spark.read.parquet(str(path)), values


def beside_nearest_by(spark: SparkSession, folder: Path) -> None:
    queries, points = (
        frame(spark, folder, rows, 2, "float64")[0].repartition(2).cache()
        for rows in (2000, 50_000)
    )
    others = points.toDF("neighbor", "place")
    x, y = (queries.features[axis] - others.place[axis] for axis in range(2))
    distance = functions.sqrt(x * x + y * y)
    built_in = queries.nearestByJoin(others, distance, K, "exact", "distance")
    results = {}

    def run(name: str, joined: DataFrame) -> None:
        results[name] = joined.toArrow().sort_by(
            [("query", "ascending"), ("distance", "ascending")]
        )

    print("| Join of 2,000 to 50,000 | Seconds | Same distances |\n| --- | ---: | --- |")
    joins = {
        "nearestByJoin": lambda: built_in.select(
            queries.id.alias("query"), distance.alias("distance")
        ),
        "broadcast": lambda: knn_join(queries, points, K),
        "sharded": lambda: knn_join(queries, points, K, plan="sharded"),
    }
    for name, join in joins.items():
        # The first run starts the workers and compiles the plan.
        run(name, join())
        seconds = fastest(lambda name=name, join=join: run(name, join()))
        same = results[name]["distance"].equals(results["nearestByJoin"]["distance"])
        print(f"| {name} | {seconds:.2f} | {same} |", flush=True)


@contextlib.contextmanager
def watching_workers() -> Iterator[list[int]]:
    """Gives the resident bytes of the Python workers, sampled fifty times a second."""
    samples, done = [0], threading.Event()

    def watch() -> None:
        while not done.is_set():
            with contextlib.suppress(psutil.Error):
                workers = [p for p in psutil.Process().children(True) if "python" in p.name()]
                for _ in range(50):
                    samples.extend(worker.memory_info().rss for worker in workers)
                    time.sleep(0.02)

    threading.Thread(target=watch).start()
    try:
        yield samples
    finally:
        done.set()


def shuffled_bytes(spark: SparkSession) -> int:
    executors = spark.sparkContext._jsc.sc().statusStore().executorList(True)
    return sum(executors.apply(i).totalShuffleWrite() for i in range(executors.size()))


def large(
    spark: SparkSession, folder: Path, rows: int, columns: int, count: int, dtype: str
) -> None:
    (queries, Q), (points, X) = (frame(spark, folder, n, columns, dtype) for n in (count, rows))
    before, output = shuffled_bytes(spark), folder / "joined"
    with watching_workers() as resident:
        start = time.perf_counter()
        knn_join(queries, points, K).write.parquet(str(output), "overwrite")
        seconds = time.perf_counter() - start
    found = pyarrow.parquet.read_table(output).sort_by(
        [("query", "ascending"), ("rank", "ascending")]
    )
    start = time.perf_counter()
    expected = NearestNeighbors().fit(X).kneighbors(Q, K)
    alone = time.perf_counter() - start
    same = all(map(np.array_equal, (found["distance"], found["neighbor"]), map(np.ravel, expected)))
    megabytes = f"{(shuffled_bytes(spark) - before) / 1e6:.0f} | {max(resident) / 1e6:.0f}"
    sizes = f"{count:,} | {rows:,} x {columns}, {dtype}"
    print(f"| {sizes} | {seconds:.1f} | {alone:.1f} | {megabytes} | {same} |", flush=True)


def main() -> None:
    os.environ.update(
        PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13"
    )
    builder = SparkSession.builder.master("local-cluster[2,1,2048]").config(
        "spark.executor.memory", "2g"
    )
    with (
        builder.config("spark.ui.enabled", False)
        .config("spark.ui.showConsoleProgress", False)
        .getOrCreate() as spark,
        tempfile.TemporaryDirectory() as name,
    ):
        beside_nearest_by(spark, Path(name))
        print("\n| Queries | Points | Seconds | No Spark | Shuffled MB | Worker's MB | Same |")
        print("| ---: | --- |" + " ---: |" * 4 + " --- |")
        large(spark, Path(name), 1_000_000, 3, 1_000_000, "float64")
        large(spark, Path(name), 10_000_000, 3, 1_000_000, "float64")
        large(spark, Path(name), 1_000_000, 128, 50_000, "float32")


if __name__ == "__main__":
    main()
