"""Exact k-nearest-neighbour search with scikit-learn's interface, written in Rust."""

from knn_rs._neighbors import NearestNeighbors, NotFittedError

__all__ = ["NearestNeighbors", "NotFittedError"]
