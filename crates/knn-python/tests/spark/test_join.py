import gc
import math
import uuid
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from pyspark import TaskContext
from pyspark.errors import PythonException
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import functions, types

from knn_rs import KNeighborsClassifier, NearestNeighbors
from knn_rs.spark import knn_join, predict
from knn_rs.spark._columns import Size, ids_and_features
from knn_rs.spark._job import Job
from knn_rs.spark._tasks import pack_block

# On a coarse grid, so that most neighbours are tied. The ids are in no order.
RANDOM = np.random.default_rng(0)
POINTS, QUERIES = RANDOM.integers(0, 5, (400, 3)) / 3, RANDOM.integers(0, 9, (150, 3)) / 7
POINT_IDS, QUERY_IDS = RANDOM.permutation(400) - 200, RANDOM.permutation(150)

BROADCAST, SHARDED = {"plan": "broadcast"}, {"plan": "sharded", "shard_bytes": 4500}
either_plan = pytest.mark.parametrize("plan", [BROADCAST, SHARDED], ids=["broadcast", "sharded"])


def frame(spark, ids, values):
    return spark.createDataFrame(pa.table({"id": pa.array(ids), "features": list(values)}))


def rows_of(joined):
    assert joined.columns == ["query", "rank", "neighbor", "distance"]
    return sorted(map(tuple, joined.collect()))


def on_one_machine(k, queries=(QUERY_IDS, QUERIES), points=(POINT_IDS, POINTS), **options):
    order = sorted(range(len(points[0])), key=points[0].__getitem__)
    distances, rows = NearestNeighbors(**options).fit(points[1][order]).kneighbors(queries[1], k)
    return sorted(
        (query, rank + 1, points[0][order[rows[i, rank]]], distances[i, rank])
        for i, query in enumerate(queries[0])
        for rank in range(k)
    )


@pytest.fixture(scope="module")
def frames(spark):
    return frame(spark, QUERY_IDS, QUERIES), frame(spark, POINT_IDS, POINTS)


@either_plan
@pytest.mark.parametrize("partitions", [1, 7])
def test_any_partitioning_gives_the_single_machine_answer(frames, plan, partitions):
    # There are five values to partition by, so of seven partitions some are empty.
    queries, points = (f.repartition(partitions, functions.pmod("id", 5)) for f in frames)
    assert rows_of(knn_join(queries, points, 9, **plan)) == on_one_machine(9)


def test_one_shard_is_shared_between_the_cores(frames):
    joined = knn_join(*frames, 400, plan="sharded", metric="cosine")
    assert rows_of(joined) == on_one_machine(400, metric="cosine")


def test_shards_may_be_empty_or_smaller_than_k(spark, frames):
    points = POINT_IDS[:6], POINTS[:6]
    joined = knn_join(frames[0], frame(spark, *points), 5, shard_bytes=1)
    assert rows_of(joined) == on_one_machine(5, points=points)


def test_points_beyond_one_shard_never_reach_the_driver(frames, monkeypatch):
    collected, kind = [], type(frames[1])
    collect = kind.toArrow
    monkeypatch.setattr(kind, "toArrow", lambda self: collected.append(self) or collect(self))
    knn_join(*frames, 3, shard_bytes=400 * 48 - 1)
    assert not collected
    knn_join(*frames, 3, shard_bytes=400 * 48)
    assert len(collected) == 1


def test_a_worker_keeps_nothing_of_a_block():
    job = Job(NearestNeighbors(), Size(1, 2, 16, 8), leaves_own_out=False, has_large_types=False)
    queries = pa.table({"id": range(1000), "features": [[0.0, 1.0]] * 1000})
    gc.collect()
    before = pa.total_allocated_bytes()
    assert len(pack_block(pa.scalar(0), queries, job)) == 1
    assert pa.total_allocated_bytes() <= before


def test_the_same_index_is_shipped_once(spark, frames):
    knn_join(*frames, 3)
    shipped = sorted(spark.sparkContext.listFiles)
    knn_join(frames[0], frames[1].repartition(3), 3)
    assert sorted(spark.sparkContext.listFiles) == shipped


@either_plan
def test_ids_may_be_text_or_decimals_and_may_repeat(spark, plan):
    points = [f"{'aéZ'[id % 3]}{id % 90}" for id in POINT_IDS], POINTS.astype(np.float32)
    queries = [Decimal(int(id) % 20) for id in QUERY_IDS], QUERIES
    joined = knn_join(frame(spark, *queries), frame(spark, *points), 6, metric="l1", **plan)
    assert rows_of(joined) == on_one_machine(6, queries, points, metric="l1")


@either_plan
def test_bytes_stay_bytes_and_queries_stay_finer(spark, plan):
    points = POINT_IDS, np.int8(POINTS * 3)
    frames = frame(spark, QUERY_IDS, QUERIES), frame(spark, *points)
    assert ids_and_features(frames[1], "id", "features").dtypes[1][1] == "array<tinyint>"
    expected = on_one_machine(4, points=(POINT_IDS, np.float64(points[1])))
    assert rows_of(knn_join(*frames, 4, **plan)) == expected


@pytest.mark.parametrize("plan", ["broadcast", "sharded"])
def test_no_queries_have_no_neighbors(frames, plan):
    queries, points = frames[0].where("id < 0"), frames[1].where("id between 0 and 3")
    assert rows_of(knn_join(queries, points, 3, plan=plan, shard_bytes=1)) == []


@either_plan
def test_each_point_finds_its_others_even_among_duplicates(frames, plan):
    order = POINT_IDS.argsort()
    distances, rows = NearestNeighbors().fit(POINTS[order]).kneighbors(None, 2)
    ids = POINT_IDS[order]
    expected = [
        (ids[i], rank + 1, ids[row], distances[i, rank]) for (i, rank), row in np.ndenumerate(rows)
    ]
    assert rows_of(knn_join(None, frames[1], 2, **plan)) == expected


@either_plan
@pytest.mark.parametrize("is_given_twice", [False, True])
def test_a_frame_that_differs_each_time_is_joined_to_itself(spark, plan, is_given_twice):
    # Spark takes this function to be deterministic. The squares leave no ties.
    random_id = functions.udf(lambda row: f"{row:03} {uuid.uuid4()}")
    points = spark.range(150).select(
        random_id("id").alias("id"), functions.array(functions.pow("id", 2)).alias("features")
    )
    found = rows_of(knn_join(points if is_given_twice else None, points, 1, **plan))
    ids = [row[0] for row in found]
    nearest = range(150) if is_given_twice else [1, *range(149)]
    assert found == [(ids[i], 1, ids[j], abs(i * i - j * j)) for i, j in enumerate(nearest)]


def test_shards_of_a_self_join_may_be_empty_or_copied(spark):
    points = frame(spark, [1, 2, 3, 4], np.array([[0.0], [1], [3], [7]]))
    for shard_bytes in (1, 1000):
        joined = knn_join(None, points, 1, plan="sharded", shard_bytes=shard_bytes)
        assert rows_of(joined) == [(1, 1, 2, 1), (2, 1, 1, 1), (3, 1, 2, 2), (4, 1, 3, 4)]


def test_arrows_large_types_change_nothing(spark, frames):
    points, setting = (
        ([f"p{id}" for id in POINT_IDS], POINTS),
        "spark.sql.execution.arrow.useLargeVarTypes",
    )
    named = frame(spark, *points)
    spark.conf.set(setting, "true")
    try:
        for plan in (BROADCAST, SHARDED):
            assert rows_of(knn_join(frames[0], named, 3, **plan)) == on_one_machine(
                3, points=points
            )
        model = KNeighborsClassifier(1).fit(POINTS[:1], ["only"])
        assert predict(model, named).first().prediction == "only"
    finally:
        spark.conf.unset(setting)


def test_features_may_be_vectors_or_columns(spark, frames):
    schema = types.StructType().add("key", "long").add("v", VectorUDT())
    rows = zip(POINT_IDS.tolist(), POINTS, strict=True)
    vectors = [
        (id, Vectors.sparse(3, enumerate(v)) if id % 2 else Vectors.dense(v)) for id, v in rows
    ]
    queries = frames[0].toDF("key", "v")
    joined = knn_join(queries, spark.createDataFrame(vectors, schema), 4, "v", "key")
    assert rows_of(joined) == on_one_machine(4)

    names = ["petal.length", "b `c`", "d"]
    columns = [functions.col("features")[i].alias(name) for i, name in enumerate(names)]
    assert rows_of(
        knn_join(*(f.select("id", *columns) for f in frames), 4, names)
    ) == on_one_machine(4)


@either_plan
def test_tasks_that_fail_once_change_nothing(spark, plan, tmp_path):
    queries, points = (QUERY_IDS[:20], QUERIES[:20]), (POINT_IDS[:200], POINTS[:200])

    def fail_at_first(stage):
        task = TaskContext.get()
        if task is not None and task.attemptNumber() == 0:
            (tmp_path / stage).touch()
            raise OSError("lost")

    def metric(a, b, scales):
        fail_at_first("searching")
        return math.dist(a * scales.T, b * scales.T)

    options = {"metric": metric, "metric_params": {"scales": np.array([1, 2, 3])}}

    def failing(stage):
        def shuffle_and_fail(batches):
            for batch in batches:
                yield batch.take(np.random.default_rng().permutation(len(batch)))
                fail_at_first(stage)

        return lambda frame: frame.mapInArrow(shuffle_and_fail, frame.schema)

    inputs = (failing("reading")(frame(spark, *side).repartition(2)) for side in (queries, points))
    joined = failing("merging")(knn_join(*inputs, 5, **options, **plan))
    assert rows_of(joined) == on_one_machine(5, queries, points, **options)
    # A broadcast join's first attempt ends in the search, before it has anything to give.
    stages = {"reading", "searching", *["merging"] * (plan is SHARDED)}
    assert {path.name for path in tmp_path.iterdir()} >= stages


@pytest.mark.parametrize(
    ("plan", "side", "row", "message"),
    [
        (BROADCAST, 1, (977, None), "the features of the point with id 977 are null"),
        (BROADCAST, 1, (977, [1.0, None, 2.0]), "feature 1 of the point with id 977 is null"),
        (BROADCAST, 1, (977, []), "the point with id 977 has 0 features, not 3"),
        (BROADCAST, 1, (977, [0.0, 0.0, math.inf]), "feature 2 of the point with id 977 is inf"),
        (BROADCAST, 1, (None, [0.0] * 3), "the id of a point is null"),
        (BROADCAST, 0, (977, [math.nan] * 3), "feature 0 of the query with id 977 is NaN"),
        (SHARDED, 0, (977, [0.0] * 4), "the query with id 977 has 4 features, not 3"),
        (SHARDED, 0, (977, [math.nan] * 3), "feature 0 of the query with id 977 is NaN"),
        (SHARDED, 1, (977, None), "the features of the point with id 977 are null"),
        (SHARDED, 1, (977, [math.nan] * 3), "feature 0 of the point with id 977 is NaN"),
    ],
)
def test_a_bad_row_is_named_by_its_id(spark, frames, plan, side, row, message):
    sides = list(frames)
    sides[side] = spark.createDataFrame([row], "id long, features array<double>").union(sides[side])
    with pytest.raises((ValueError, PythonException), match=message):
        knn_join(*sides, 3, **plan).collect()


def test_a_null_vector_is_named_by_its_id(spark, frames):
    schema = types.StructType().add("id", "string").add("features", VectorUDT())
    points = spark.createDataFrame([("a", Vectors.dense(1, 2, 3)), ("b", None)], schema)
    with pytest.raises(ValueError, match="the features of the point with id 'b' are null"):
        knn_join(frames[0], points, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 401}, "k is 401, but there are only 400 points"),
        ({"k": 0}, "k is 0"),
        ({"plan": "fast"}, "plan is 'fast'"),
        ({"metric": "haversine", "plan": "sharded"}, "expected 2 columns"),
        ({"metric": "mahalanobis"}, "whiten"),
        ({"features": ["id", "features"]}, "'features' holds array<double>"),
        ({"features": [7]}, "by its name"),
        ({"features": []}, "at least one column"),
        ({"id": "features"}, "the id column 'features' is of array<double>"),
    ],
)
def test_bad_parameters_are_refused_at_once(frames, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        knn_join(*frames, **{"k": 3} | options)


def test_examples_in_the_manual(spark, run_examples):
    run_examples("docs/spark.md", spark=spark)
