"""Finds a frame's ids and features, in whichever form it has them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from pyspark.ml.functions import vector_to_array
from pyspark.sql import Column, DataFrame, functions, types

Features: TypeAlias = str | Sequence[str]

# Arrow orders these as Spark does.
_ID_TYPES = (
    types.IntegralType,
    types.StringType,
    types.DecimalType,
    types.DateType,
    types.BinaryType,
)
_NUMBER_TYPES = (types.NumericType, types.BooleanType)
_BYTES = {"double": 8, "float": 4, "tinyint": 1}


class Size(NamedTuple):
    rows: int
    width: int
    """The commonest length of the features. Any other is the fault of its row."""
    row_bytes: float
    id_bytes: float
    """Means for a row: of its features and its id, and of its id alone."""


def column_named(frame: DataFrame, name: str) -> Column:
    # Unquoted, a dot would name a field of a struct.
    return frame[f"`{name.replace('`', '``')}`" if name in frame.columns else name]


def id_column(frame: DataFrame, name: str) -> Column:
    column, kind = _find(frame, name)
    if not isinstance(kind, _ID_TYPES):
        raise TypeError(
            f"the id column {name!r} is of {kind.simpleString()}, but must hold whole numbers, "
            "decimals, text, dates or bytes"
        )
    return column


def label_column(frame: DataFrame, name: str | None) -> Column:
    """Text that names each row in an error, from any column or from none."""
    unknown = functions.lit("unknown")
    return (
        unknown
        if name is None
        else functions.coalesce(_find(frame, name)[0].cast("string"), unknown)
    )


def feature_column(frame: DataFrame, features: Features) -> Column:
    """An array of floats or of bytes if that is what the frame has, and otherwise of doubles."""
    found = [_find(frame, name) for name in _names(features)]
    column, kind = found[0]
    elements = {_element(kind).simpleString() for _, kind in found}
    number = elements.pop() if elements in ({"float"}, {"tinyint"}) else "double"
    if len(found) == 1 and kind.simpleString() == "vector":
        column = functions.when(column.isNotNull(), vector_to_array(column))
    elif len(found) > 1 or not isinstance(kind, types.ArrayType):
        for name, (_, kind) in zip(_names(features), found, strict=True):
            _check_numeric(name, kind)
        column = functions.array(*(column.cast(number) for column, _ in found))
    else:
        _check_numeric(_names(features)[0], kind.elementType)
    return column.cast(f"array<{number}>")


def ids_and_features(frame: DataFrame, id: str, features: Features) -> DataFrame:
    """The two columns `id` and `features`, which is all that the plans see of a frame."""
    return frame.select(
        id_column(frame, id).alias("id"), feature_column(frame, features).alias("features")
    )


def measure(frame: DataFrame) -> Size:
    """Takes one pass over the result of `ids_and_features`."""
    id_bytes = functions.lit(8)
    if isinstance(frame.schema["id"].dataType, (types.StringType, types.BinaryType)):
        id_bytes += functions.coalesce(functions.octet_length("id"), functions.lit(0))
    widths = frame.groupBy(functions.array_size("features").alias("width"))
    groups = widths.agg(functions.count("*").alias("rows"), functions.sum(id_bytes).alias("bytes"))
    found = groups.collect()
    rows = sum(group.rows for group in found)
    width = max(((group.rows, group.width) for group in found if group.width), default=(0, 1))[1]
    mean = sum(group.bytes for group in found) / max(rows, 1)
    number = _element(frame.schema["features"].dataType).simpleString()
    return Size(rows, width, width * _BYTES[number] + mean, mean)


def _names(features: Features) -> list[str]:
    names = [features] if isinstance(features, (str, Column)) else list(features)
    if not names:
        raise ValueError("features is empty, but must name at least one column")
    return names


def _find(frame: DataFrame, name: str) -> tuple[Column, types.DataType]:
    if not isinstance(frame, DataFrame):
        raise TypeError(f"expected a Spark DataFrame, but found a {type(frame).__name__}")
    if not isinstance(name, str):
        raise TypeError(f"a column is given as {name!r}, but must be given by its name")
    column = column_named(frame, name)
    return column, frame.select(column).schema[0].dataType


def _element(kind: types.DataType) -> types.DataType:
    return kind.elementType if isinstance(kind, types.ArrayType) else kind


def _check_numeric(name: str, kind: types.DataType) -> None:
    if not isinstance(kind, _NUMBER_TYPES):
        raise TypeError(
            f"the column {name!r} holds {kind.simpleString()}, but features must be one array of "
            "numbers, one vector, or columns of numbers"
        )
