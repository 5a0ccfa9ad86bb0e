"""`device`. Set KNN_TEST_DEVICE=cuda to run the tests that need a GPU."""

import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import knn_rs
from samples import CODES, POINTS, QUERIES

GPU, ABSENT = os.environ.get("KNN_TEST_DEVICE"), "cuda:999"
needs_gpu = pytest.mark.skipif(not GPU, reason="needs a GPU")

ESTIMATORS = [
    knn_rs.NearestNeighbors(),
    knn_rs.KNeighborsClassifier(weights="distance"),
    knn_rs.KNeighborsRegressor(metric="cosine"),
    knn_rs.KNeighborsClassifierCV(),
    knn_rs.KNeighborsRegressorCV(),
    knn_rs.RadiusNeighborsClassifier(),
    knn_rs.RadiusNeighborsRegressor(),
    knn_rs.KNeighborsTransformer(),
    knn_rs.RadiusNeighborsTransformer(),
    knn_rs.DBSCAN(0.4),
]


def fitted(estimator, device):
    return clone(estimator).set_params(device=device).fit(POINTS, CODES)


def answer(model):
    if hasattr(model, "labels_"):
        return model.labels_
    if hasattr(model, "transform"):
        return model.transform(QUERIES).toarray()
    return model.predict(QUERIES) if hasattr(model, "predict") else model.kneighbors(QUERIES)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_a_gpu_that_is_not_there_is_an_error(estimator):
    with pytest.raises(RuntimeError, match="cannot search on the GPU"):
        fitted(estimator, ABSENT)


def test_what_a_gpu_cannot_do_is_refused():
    for options, error, cause in [
        ({"device": "gpu"}, ValueError, "must be 'cpu', 'cuda'"),
        ({"algorithm": "kd_tree"}, RuntimeError, "no trees"),
        ({"metric": "manhattan"}, RuntimeError, "its metrics are"),
        ({"metric": "precomputed"}, ValueError, "needs points"),
    ]:
        for estimator in (knn_rs.NearestNeighbors, knn_rs.DBSCAN):
            with pytest.raises(error, match=cause):
                estimator(**{"device": "cuda"} | options).fit(np.ones((5, 5)))
    with pytest.raises(RuntimeError, match="GPU"):
        knn_rs.kneighbors_graph(POINTS, 3, device=ABSENT)
    with pytest.raises(ValueError, match="the estimator's is 'cpu'"):
        knn_rs.kneighbors_graph(fitted(ESTIMATORS[0], "cpu"), 3, device=ABSENT)
    precomputed = knn_rs.NearestNeighbors(metric="precomputed").fit(np.ones((9, 9)))
    with pytest.raises(ValueError, match="needs points"):
        precomputed.set_params(device=ABSENT).kneighbors()


def test_a_model_for_a_gpu_opens_without_one(tmp_path):
    model = fitted(ESTIMATORS[1], "cpu")
    expected = answer(model)
    copy = pickle.loads(pickle.dumps(model.set_params(device=ABSENT)))
    with pytest.raises(RuntimeError, match="GPU"):
        answer(copy)
    copy.save(tmp_path / "model.knn")
    assert_array_equal(answer(copy.set_params(device="cpu")), expected)
    assert_array_equal(answer(knn_rs.load(tmp_path / "model.knn")), expected)
    with pytest.raises(RuntimeError, match="GPU"):
        knn_rs.load(tmp_path / "model.knn", device=ABSENT)


@needs_gpu
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_a_gpu_gives_the_processors_answers(estimator, tmp_path):
    on_cpu, on_gpu = fitted(estimator, "cpu"), fitted(estimator, GPU)
    expected = answer(on_cpu)
    models = [on_gpu, pickle.loads(pickle.dumps(on_gpu)), on_cpu.set_params(device=GPU)]
    if hasattr(on_gpu, "save"):
        on_gpu.save(tmp_path / "model.knn")
        models.append(knn_rs.load(tmp_path / "model.knn", device=GPU))
        assert models[-1].device == GPU
    for model in models:
        assert_array_equal(answer(model), expected)
