"""Writes what scikit-learn gives on small seeded data without ties, for the tests to compare with.

python scripts/scikit_learn_fixtures.py > crates/knn-rs/tests/suite/scikit_learn.json
"""

import json
from itertools import product
from typing import Any

import numpy as np
import sklearn
from sklearn import cluster, metrics, model_selection, neighbors, pipeline, preprocessing

SCALERS = {
    "none": preprocessing.FunctionTransformer,
    "standard": preprocessing.StandardScaler,
    "minmax": preprocessing.MinMaxScaler,
    "robust": preprocessing.RobustScaler,
}
WEIGHTS = {"uniform": "uniform", "distance": "distance", "gaussian": lambda d: np.exp(-d * d / 8)}

random = np.random.default_rng(0)
rows = (random.normal(size=(92, 3)) * [1, 4, 0.3] + [0, 10, -2]).round(5)
values = (rows @ [[1, 0], [0.2, -0.1], [0, 3]] + random.normal(size=(92, 2)) / 2).round(3)
labels = np.digitize(values - values.mean(axis=0), [-0.5, 0.9])
POINTS, QUERIES = rows[:80], rows[80:]


def model(extent: dict[str, Any], weights: str, scaling: str, metric: str) -> dict[str, Any]:
    kind = "KNeighbors" if "n_neighbors" in extent else "RadiusNeighbors"
    weigh = WEIGHTS[weights]
    if callable(weigh) and kind == "RadiusNeighbors":
        weigh = np.frompyfunc(weigh, 1, 1)
    options = {**extent, "weights": weigh, "metric": metric}

    def fit(task: str, targets: Any) -> Any:
        steps = SCALERS[scaling](), getattr(neighbors, kind + task)(**options)
        return pipeline.make_pipeline(*steps).fit(POINTS, targets[:80])

    classifier, regressor = fit("Classifier", labels), fit("Regressor", values)
    return {
        **extent,
        "weights": weights,
        "scaling": scaling,
        "metric": metric,
        "labels": classifier.predict(QUERIES).T,
        "probabilities": [shares.ravel().round(12) for shares in classifier.predict_proba(QUERIES)],
        "values": regressor.predict(QUERIES).T.round(12),
    }


def scores() -> dict[str, Any]:
    (truth, guess), (exact, rough) = labels.T, values.T
    by_class = metrics.precision_recall_fscore_support(truth, guess)
    return {
        "accuracy": metrics.accuracy_score(truth, guess),
        "balanced": metrics.balanced_accuracy_score(truth, guess),
        "confusion": metrics.confusion_matrix(truth, guess).ravel(),
        "by_class": np.ravel(by_class[:3], order="F"),
        "macro": metrics.precision_recall_fscore_support(truth, guess, average="macro")[:3],
        "r2_mae_rmse": [
            metrics.r2_score(exact, rough),
            metrics.mean_absolute_error(exact, rough),
            metrics.root_mean_squared_error(exact, rough),
        ],
    }


def folds(kind: Any) -> dict[str, Any]:
    splitter, targets = kind(3, shuffle=True, random_state=7), labels[:80, 0]
    classify = kind is model_selection.StratifiedKFold
    estimator = neighbors.KNeighborsClassifier() if classify else neighbors.KNeighborsRegressor()
    search = model_selection.GridSearchCV(estimator, {"n_neighbors": range(1, 13)}, cv=splitter)
    search.fit(POINTS, targets if classify else values[:80, 0])
    return {
        "tests": [test for _, test in splitter.split(POINTS, targets)],
        "curve": search.cv_results_["mean_test_score"],
    }


def clusters(eps: float, min_points: int, metric: str) -> dict[str, Any]:
    found = cluster.DBSCAN(eps, min_samples=min_points, metric=metric).fit(rows)
    return {
        "eps": eps,
        "min_points": min_points,
        "metric": metric,
        "labels": found.labels_,
        "cores": found.core_sample_indices_,
    }


settings = zip(product(WEIGHTS, SCALERS), ["euclidean", "manhattan", "cosine"] * 4, strict=True)
fixtures = {
    "version": sklearn.__version__,
    "rows": rows.ravel(),
    "labels": labels.T,
    "values": values.T,
    "models": [model({"n_neighbors": 6}, *pair, metric) for pair, metric in settings]
    + [model({"radius": 2.2}, weights, "standard", "euclidean") for weights in WEIGHTS],
    "scores": scores(),
    "shuffled": folds(model_selection.KFold),
    "stratified": folds(model_selection.StratifiedKFold),
    "dbscan": [
        clusters(0.9, 4, "euclidean"),
        clusters(1.1, 3, "manhattan"),
        clusters(4e-4, 5, "cosine"),
    ],
}
print(json.dumps(fixtures, default=np.ndarray.tolist, separators=(",", ":")))
