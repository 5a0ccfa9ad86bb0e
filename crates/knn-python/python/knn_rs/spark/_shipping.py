"""Sends saved files to the executors, where all the workers of each map one copy."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pyspark import SparkFiles
from pyspark.sql import SparkSession

from knn_rs import load
from knn_rs._base import NeighborsBase


def ship(spark: SparkSession, save: Callable[[Path], None]) -> str:
    """The name under which executors find the file that `save` writes."""
    # Spark deletes this folder when the application ends, and cannot forget a file before then.
    folder = Path(SparkFiles.getRootDirectory(), "knn")
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        save(path := Path(scratch, "file"))
        # Named for its contents, it is sent once however many calls use it.
        digest = hashlib.sha256()
        with path.open("rb") as file:
            for chunk in iter(lambda: file.read(1 << 20), b""):
                digest.update(chunk)
        name = f"knn-{digest.hexdigest()}"
        os.replace(path, folder / name)
    if not any(file.endswith(name) for file in spark.sparkContext.listFiles):
        spark.sparkContext.addFile(str(folder / name))
    return name


class Shipped(NamedTuple):
    """An estimator on its way to the executors."""

    name: str
    functions: dict[str, Any]
    """Those of its parameters that a file cannot hold."""

    @classmethod
    def of(cls, spark: SparkSession, estimator: NeighborsBase) -> "Shipped":
        given = {name: getattr(estimator, name, None) for name in ("metric", "weights")}
        functions = {name: value for name, value in given.items() if callable(value)}
        if "metric" in functions:
            functions["metric_params"] = estimator.metric_params
        return cls(ship(spark, estimator.save), functions)

    def open(self) -> Any:
        path = SparkFiles.get(self.name)
        return load(path, mmap=True, **self.functions) if self.functions else _mapped(path)


# A worker outlives its task, and verifying the file again would read all of it.
@lru_cache(maxsize=4)
def _mapped(path: str) -> Any:
    return load(path, mmap=True)
