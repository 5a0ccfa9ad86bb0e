"""Exact k-nearest-neighbour search and models with scikit-learn's interface, written in Rust."""

from knn_rs._classifiers import KNeighborsClassifier, RadiusNeighborsClassifier
from knn_rs._cross_validated import KNeighborsClassifierCV, KNeighborsRegressorCV
from knn_rs._dbscan import DBSCAN
from knn_rs._graphs import kneighbors_graph, radius_neighbors_graph
from knn_rs._loading import load
from knn_rs._neighbors import NearestNeighbors
from knn_rs._regressors import KNeighborsRegressor, RadiusNeighborsRegressor
from knn_rs._transformers import KNeighborsTransformer, RadiusNeighborsTransformer
from knn_rs._trees import BallTree, KDTree

__all__ = [
    "DBSCAN",
    "BallTree",
    "KDTree",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "KNeighborsTransformer",
    "NearestNeighbors",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "RadiusNeighborsTransformer",
    "kneighbors_graph",
    "load",
    "radius_neighbors_graph",
]
