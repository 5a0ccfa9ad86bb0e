"""The join's parameters, and its choice of plan."""

from math import ceil
from typing import Literal

import numpy as np
from pyspark.sql import DataFrame
from sklearn.base import clone

from knn_rs import NearestNeighbors
from knn_rs._parameters import COUNT, POSITIVE, ParameterError, one_of
from knn_rs._types import Algorithm, Metric, MetricParams
from knn_rs.spark._broadcast import broadcast_join
from knn_rs.spark._columns import Features, ids_and_features, measure
from knn_rs.spark._job import Job
from knn_rs.spark._settings import is_on
from knn_rs.spark._sharded import sharded_join

# A worker then stays within 1 GiB, and the driver within Spark's default limit on results.
SHARD_BYTES = 128 << 20

# The bytes for each row that sorting and indexing take, which tell where rows are short.
ROW_OVERHEAD = 16


def knn_join(
    queries: DataFrame | None,
    points: DataFrame,
    k: int,
    features: Features = "features",
    id: str = "id",
    plan: Literal["auto", "broadcast", "sharded"] = "auto",
    *,
    metric: Metric = "minkowski",
    p: float | None = 2,
    metric_params: MetricParams = None,
    algorithm: Algorithm = "auto",
    shard_bytes: int = SHARD_BYTES,
) -> DataFrame:
    """The exact `k` nearest `points` of each of `queries`, by distance and then by id.

    It reads the points at once, to size them, and again for the plan.

    Parameters
    ----------
    queries, points : DataFrame
        Each has the columns that `features` and `id` name. With `queries=None`, it finds each
        point's neighbours, excluding itself. If both are the same frame, a point finds itself too.
    k : int
        The number of neighbours, which the points must have.
    features : str or list of str, default="features"
        An array column, an ML vector column, or several numeric columns. Floats and bytes keep
        their size, and other numbers become doubles. Distances are computed in float64.
    id : str, default="id"
        The column that names each row. Ids need not be unique.
    plan : {"auto", "broadcast", "sharded"}, default="auto"
        "broadcast" collects the points on the driver, and ships their index to every executor.
        "sharded" collects nothing. "auto" broadcasts points that make only one shard. The answer
        is the same.
    metric, p, metric_params, algorithm
        As in `NearestNeighbors`, but not "precomputed", "mahalanobis" or "seuclidean".
    shard_bytes : int, default=128 MiB
        The size of a shard's features and ids. A task takes up to four times that, and 400 MB.

    Returns
    -------
    DataFrame
        `k` rows for each query, in no set order: `query` and `neighbor` are ids, `rank` counts
        from 1, and `distance` is a double.
    """
    COUNT.check("k", k)
    POSITIVE.check("shard_bytes", shard_bytes)
    one_of("auto", "broadcast", "sharded").check("plan", plan)
    if metric == "precomputed":
        raise ParameterError("a join measures features, so its metric cannot be 'precomputed'")
    if metric in ("mahalanobis", "seuclidean"):
        raise ParameterError(
            f"each shard would round {metric!r} differently: whiten or scale the features first, "
            "and join by the Euclidean metric"
        )
    # A frame may give other rows each time it is read, so a plan reads it once for both sides.
    own, others = queries is None, None if queries is points else queries
    points = ids_and_features(points, id, features)
    asking = None if others is None else ids_and_features(others, id, features)
    size = measure(points)
    if k + own > size.rows:
        raise ValueError(f"k is {k}, but there are only {size.rows} points")
    unfitted = NearestNeighbors(
        n_neighbors=int(k) + own,
        metric=metric,
        p=p,
        metric_params=metric_params,
        algorithm=algorithm,
    )
    # A bad parameter is then an error here, and not in every task.
    clone(unfitted).fit(np.zeros((1, size.width)))
    large = is_on(points.sparkSession, "spark.sql.execution.arrow.useLargeVarTypes")
    job = Job(unfitted, size, own, large)
    shards = max(min(ceil(size.rows * (size.row_bytes + ROW_OVERHEAD) / shard_bytes), size.rows), 1)
    if plan == "broadcast" or (plan == "auto" and shards == 1):
        return broadcast_join(asking, points, job)
    return sharded_join(asking, points, job, shards)
