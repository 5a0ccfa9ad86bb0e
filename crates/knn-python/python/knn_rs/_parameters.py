"""What each parameter may be. scikit-learn's own checks would outlast a small fit."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

MOST_ROWS = 2**32 - 1


class ParameterError(ValueError, TypeError):
    """A parameter has a wrong value or type. scikit-learn's error is both of these too."""


class Rule(NamedTuple):
    allows: Callable[[Any], bool]
    requirement: str

    def or_none(self) -> "Rule":
        return Rule(lambda value: value is None or self.allows(value), self.requirement)

    def check(self, name: str, value: object) -> None:
        if not self.allows(value):
            raise ParameterError(f"{name} is {value!r}, but must be {self.requirement}")


def is_whole(value: object) -> bool:
    return isinstance(value, (int, np.integer))


def _is_real(value: object) -> bool:
    return isinstance(value, (int, float, np.integer, np.floating))


def one_of(*names: str) -> Rule:
    listed = ", ".join(map(repr, names))
    return Rule(lambda value: isinstance(value, str) and value in names, f"one of {listed}")


def _or_function(rule: Rule) -> Rule:
    return Rule(lambda v: callable(v) or rule.allows(v), f"{rule.requirement}, or a function")


def _is_class_weight(value: object) -> bool:
    if isinstance(value, str):
        return value == "balanced"
    each = value if isinstance(value, list) else [value]
    return all(isinstance(one, dict) and all(map(POSITIVE.allows, one.values())) for one in each)


COUNT = Rule(lambda v: is_whole(v) and 1 <= v <= MOST_ROWS, f"a whole number from 1 to {MOST_ROWS}")
COUNTS = Rule(
    lambda v: (
        COUNT.allows(v) or (isinstance(v, Collection) and len(v) > 0 and all(map(COUNT.allows, v)))
    ),
    "some whole numbers, each at least 1",
)
POSITIVE = Rule(lambda v: _is_real(v) and v > 0, "a number above 0")
RADIUS = Rule(lambda v: _is_real(v) and v >= 0, "a number, 0 or more")
MODE = one_of("connectivity", "distance")
WEIGHTS = _or_function(one_of("uniform", "distance", "gaussian")).or_none()

RULES: Mapping[str, Rule] = {
    "algorithm": one_of("auto", "ball_tree", "brute", "kd_tree"),
    "class_weight": Rule(_is_class_weight, "'balanced', or dicts of weights above 0").or_none(),
    "eps": POSITIVE,
    "leaf_size": COUNT,
    "metric": _or_function(Rule(lambda v: isinstance(v, str), "the name of a metric")),
    "metric_params": Rule(lambda v: isinstance(v, dict), "a dict").or_none(),
    "min_samples": COUNT,
    "mode": MODE,
    "n_jobs": Rule(lambda v: is_whole(v) and 0 < abs(v) < 2**31, "a whole number, not 0").or_none(),
    "n_neighbors": COUNT.or_none(),
    "outlier_label": Rule(lambda v: not callable(v), "a label, or one for each output"),
    "p": POSITIVE.or_none(),
    "radius": RADIUS.or_none(),
    "tie_break": one_of("lowest_label", "nearest"),
    "weights": WEIGHTS,
}


def checked_parameters(estimator: object, rules: Mapping[str, Rule]) -> dict[str, Any]:
    """Those attributes of `estimator` that have a rule, once each has passed it."""
    parameters = {name: value for name, value in vars(estimator).items() if name in rules}
    for name, value in parameters.items():
        rules[name].check(name, value)
    return parameters
