"""Exact k-nearest-neighbour joins and predictions on Apache Spark. It needs `knn-rs[spark]`."""

from knn_rs.spark._join import knn_join
from knn_rs.spark._predict import predict

__all__ = ["knn_join", "predict"]
