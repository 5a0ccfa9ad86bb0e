"""Seeded data with no tied distances, so that scikit-learn's answers are comparable."""

import numpy as np

_RANDOM = np.random.default_rng(0)
POINTS, QUERIES = _RANDOM.uniform(-1, 1, (400, 4)), _RANDOM.uniform(-1, 1, (30, 4))
VALUES = POINTS.sum(axis=1) + _RANDOM.normal(0, 0.5, len(POINTS))
CODES = np.digitize(VALUES, [-0.5, 0.5])
NAMES = np.array(["low", "middle", "high"])[CODES]
WEIGHTS = _RANDOM.integers(0, 4, len(POINTS))


def inverse_square(distances):
    return 1 / (distances**2 + 0.01)


def scaled_gap(a, b, scale=1):
    return scale * np.abs(a - b).sum()
