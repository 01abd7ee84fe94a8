"""Column functions for Spark, from the extra `irseg[spark]`.

Rows cross to Python as Arrow batches, and the engine's packed results become Arrow arrays with no
Python object per token.
"""

import json
import os
from functools import lru_cache, partial
from typing import Any, TypedDict, Unpack, get_args, get_origin, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column
from pyspark.sql.functions import arrow_udf

from irseg.engine import Engine
from irseg.errors import InputError
from irseg.files import Paths, StrPath, as_paths
from irseg.jit import Array
from irseg.runtime.columns import Columns
from irseg_protocol.operations import SERVED
from irseg_protocol.options import AnalyzeKeywords, SegmentKeywords

__all__ = ["analyze", "apply", "segment"]

# A worker outlives its tasks, and keeps this many engines: enough for the columns of one query,
# while those of an edited dictionary do not pile up.
KEPT_ENGINES = 8

# Spark's and Arrow's type for the items of a column.
_ITEMS = {str: ("string", pa.string()), int: ("int", pa.int32()), float: ("double", pa.float64())}


class _FileKeywords(TypedDict, total=False):
    model: StrPath | None
    user_dicts: Paths
    dict_encoding: str


class _SegmentKeywords(SegmentKeywords, _FileKeywords, total=False):
    words: bool


class _AnalyzeKeywords(AnalyzeKeywords, _FileKeywords):
    pass


def segment(column: Column | str, **keywords: Unpack[_SegmentKeywords]) -> Column:
    """`Engine.segment` of each row. See `apply`."""
    return apply("segment", column, **keywords)


def analyze(column: Column | str, **keywords: Unpack[_AnalyzeKeywords]) -> Column:
    """`Engine.analyze` of each row. See `apply`."""
    return apply("analyze", column, **keywords)


def apply(
    operation: str,
    column: Column | str,
    *,
    model: StrPath | None = None,
    user_dicts: Paths = (),
    dict_encoding: str = "utf-8",
    **options: Any,
) -> Column:
    """An operation's result for each row, as a struct of arrays. A null row gives null.

    A binary column needs an `encoding`. `model` and `user_dicts` must be at the same paths on the
    driver and the workers.
    """
    names = tuple(os.fspath(path) for path in as_paths(user_dicts))
    model_name = None if model is None else os.fspath(model)
    # A bad file or option is reported here, and not from a task after the cluster has started.
    checked = Engine(model_name, names, encoding=dict_encoding)
    fields, fingerprints = _fields(checked, operation, options), json.dumps(checked.fingerprints)
    is_packed = "packed" in SERVED[operation].parameters

    def process(texts: pa.Array) -> pa.Array:
        engine = _worker_engine(model_name, names, dict_encoding, fingerprints)
        call = partial(getattr(engine, operation), **options)
        if is_packed:
            results = call(texts=texts.drop_null().to_pylist(), packed=True)
            return _structs(results, fields, texts.is_null())
        struct = pa.struct({name: pa.list_(_ITEMS[item][1]) for name, item in fields.items()})
        return pa.array([None if row is None else call(row) for row in texts.to_pylist()], struct)

    process.__name__ = operation  # Spark names the column after it.
    schema = ", ".join(f"{name} array<{_ITEMS[item][0]}>" for name, item in fields.items())
    return arrow_udf(process, schema)(column)


def _fields(engine: Engine, operation: str, options: dict[str, Any]) -> dict[str, type]:
    """The columns that these options give, each with the declared type of its items."""
    declared = SERVED.get(operation)
    if declared and declared.is_batched:
        hints = get_type_hints(declared.result)
        lists = {
            name: get_args(hint)[0] for name, hint in hints.items() if get_origin(hint) is list
        }
        columns = getattr(engine, operation)("", **options)
        if all(lists.get(name) in _ITEMS for name in columns):
            return {name: lists[name] for name in columns}
    raise InputError(f"{operation!r} is not an operation that turns a text into columns")


@lru_cache(KEPT_ENGINES)
def _worker_engine(
    model: str | None, user_dicts: tuple[str, ...], encoding: str, fingerprints: str
) -> Engine:
    """Tasks share nothing but their process, so the engine can be kept only in this module."""
    engine = Engine(model, user_dicts, encoding=encoding)
    if json.dumps(engine.fingerprints) != fingerprints:
        names = ", ".join([model or "the shipped model", *user_dicts])
        raise InputError(f"one of these differs between this worker and the driver: {names}")
    return engine


def _structs(
    results: list[Columns], fields: dict[str, type], nulls: pa.BooleanArray
) -> pa.StructArray:
    """A row for each of `nulls`. Those that are not null take the packed `results` in order."""
    is_present = ~nulls.to_numpy(zero_copy_only=False)
    lengths, columns = np.zeros(len(nulls), np.int64), []
    for field, item in fields.items():
        rows = [result[field] for result in results]
        values, lengths[is_present] = _strings(rows) if item is str else _numbers(rows, item)
        bounds = pa.array(np.cumsum(np.append(0, lengths)), pa.int32())
        columns.append(pa.ListArray.from_arrays(bounds, values))
    return pa.StructArray.from_arrays(columns, list(fields), mask=nulls)


def _strings(rows: list[bytes]) -> tuple[pa.Array, Array]:
    """All the rows' tokens, and how many each row has."""
    # Splitting an empty row would give one empty token, whereas a null gives none.
    joined = pa.array([row or None for row in rows], pa.binary()).view(pa.string())
    tokens = pc.split_pattern(joined, "\n")
    return tokens.values, np.diff(tokens.offsets.to_numpy())


def _numbers(rows: list[Array], item: type) -> tuple[pa.Array, Array]:
    """All the rows' numbers, and how many each row has."""
    numbers = np.concatenate([np.empty(0, np.int32), *rows])
    return pa.array(numbers, _ITEMS[item][1]), np.array([len(row) for row in rows], np.int64)
