"""The plan for few points: one index, built on the driver and searched by every executor."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import DataFrame

from knn_rs.spark._job import Job, result_schema
from knn_rs.spark._rows import Rows
from knn_rs.spark._shard import Shard, check_count
from knn_rs.spark._shipping import Shipped, ship


def broadcast_join(queries: DataFrame, points: DataFrame, job: Job) -> DataFrame:
    table = points.toArrow()
    check_count(len(table), job.k)
    parts = table.to_batches()
    shard = Shard.build(
        (Rows.of_batch("point", part, job.points.width) for part in parts), job.unfitted
    )
    index = Shipped.of(points.sparkSession, shard.neighbors)
    ids = ship(points.sparkSession, partial(_save_ids, shard.ids))

    def search(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        mapped = Shard(_map_ids(SparkFiles.get(ids)), index.open())
        step = job.block_rows(job.points.row_bytes)
        for batch in batches:
            for start in range(0, len(batch), step):
                block = Rows.of_batch("query", batch.slice(start, step), job.points.width)
                yield mapped.search(block, job.k).to_batch(block.ids, job)

    return queries.mapInArrow(search, result_schema(queries, points))


def _save_ids(ids: pa.Array, path: Path) -> None:
    batch = pa.record_batch({"id": ids})
    with pa.ipc.new_stream(str(path), batch.schema) as file:
        file.write(batch)


def _map_ids(path: str) -> pa.Array:
    return pa.ipc.open_stream(pa.memory_map(path)).read_next_batch()["id"]
