import numpy as np
import pytest
import sklearn.cluster
import sklearn.neighbors
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import knn_rs
from samples import NAMES, POINTS, VALUES

EXPORTS = [getattr(knn_rs, name) for name in knn_rs.__all__]
ESTIMATORS = [kind() for kind in EXPORTS if hasattr(kind, "fit")]


def expected_failures(estimator):
    if type(estimator) not in (knn_rs.KNeighborsClassifier, knn_rs.KNeighborsRegressor):
        return {}
    reason = "a repeated row takes several of the k places, and a heavier row takes one"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


def with_outlier_label(estimator):
    """The checks of weights predict far from every row, which without one is rightly an error."""
    if isinstance(estimator, knn_rs.RadiusNeighborsClassifier):
        return clone(estimator).set_params(outlier_label="most_frequent")
    return estimator


@parametrize_with_checks(
    list(map(with_outlier_label, ESTIMATORS)), expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("ours", [e for e in ESTIMATORS if not hasattr(e, "cv")], ids=repr)
def test_parameters_and_defaults_are_scikit_learns(ours):
    name = type(ours).__name__
    theirs = getattr(sklearn.cluster if name == "DBSCAN" else sklearn.neighbors, name)()
    assert theirs.get_params().items() <= ours.get_params().items()


@pytest.mark.parametrize("kind", ["Classifier", "Regressor"])
def test_searching_a_pipeline_in_other_processes(kind):
    def scores(package, n_jobs):
        last = getattr(package, f"KNeighbors{kind}")(metric="precomputed")
        pipeline = make_pipeline(StandardScaler(), package.KNeighborsTransformer(), last)
        grid = {f"kneighbors{kind.lower()}__n_neighbors": [1, 5]}
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=n_jobs)
        return cross_val_score(search, POINTS, NAMES if is_classifier(last) else VALUES, cv=2)

    np.testing.assert_allclose(scores(knn_rs, 2), scores(sklearn.neighbors, None))
