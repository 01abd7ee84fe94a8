"""Column functions for Spark, from the extra `irseg[spark]`.

Rows cross to Python as Arrow batches, and the engine's packed results become Arrow arrays with no
Python object per token.
"""

import json
import os
from functools import lru_cache
from typing import Any, NamedTuple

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
from irseg.text.decoding import as_text

__all__ = ["analyze", "segment"]

# A worker outlives its tasks, and keeps this many engines: enough for the columns of one query,
# while those of an edited dictionary do not pile up.
KEPT_ENGINES = 8

_STRING_FIELDS = ("words", "terms")


def segment(
    column: Column | str,
    *,
    html: bool = False,
    encoding: str | None = None,
    errors: str = "strict",
    method: str = "learned",
    words: bool = True,
    offsets: bool = False,
    offset_unit: str = "codepoint",
    model: StrPath | None = None,
    user_dicts: Paths = (),
    dict_encoding: str = "utf-8",
) -> Column:
    """`Engine.segment` of each row, as a struct of arrays. A null row gives null.

    A binary column needs an `encoding`. `model` and `user_dicts` must be at the same paths on the
    driver and the workers.
    """
    fields = ["words"] if words else []
    if offsets or not words:
        fields += ["starts", "ends"]
    return _apply(
        "segment",
        column,
        fields,
        _Files.of(model, user_dicts, dict_encoding),
        html=html,
        encoding=encoding,
        errors=errors,
        method=method,
        words=words,
        offsets=offsets,
        offset_unit=offset_unit,
    )


def analyze(
    column: Column | str,
    *,
    html: bool = False,
    encoding: str | None = None,
    errors: str = "strict",
    granularity: str = "full",
    method: str = "learned",
    offset_unit: str = "codepoint",
    model: StrPath | None = None,
    user_dicts: Paths = (),
    dict_encoding: str = "utf-8",
) -> Column:
    """`Engine.analyze` of each row, as a struct of arrays. Nulls and files are as in `segment`."""
    return _apply(
        "analyze",
        column,
        ["terms", "starts", "ends", "positions"],
        _Files.of(model, user_dicts, dict_encoding),
        html=html,
        encoding=encoding,
        errors=errors,
        granularity=granularity,
        method=method,
        offset_unit=offset_unit,
    )


class _Files(NamedTuple):
    """What travels to the workers in place of an engine."""

    model: str | None
    user_dicts: tuple[str, ...]
    encoding: str

    @classmethod
    def of(cls, model: StrPath | None, user_dicts: Paths, encoding: str) -> "_Files":
        names = tuple(os.fspath(path) for path in as_paths(user_dicts))
        return cls(None if model is None else os.fspath(model), names, encoding)

    def load(self) -> Engine:
        return Engine(self.model, self.user_dicts, encoding=self.encoding)


def _apply(
    job: str, column: Column | str, fields: list[str], files: _Files, **options: Any
) -> Column:
    # A bad file or option is reported here, and not from a task after the cluster has started.
    checked = files.load()
    getattr(checked, job)(texts=[], **options)
    as_text("", options["encoding"], options["errors"])
    fingerprints = json.dumps(checked.fingerprints)

    def process(texts: pa.Array) -> pa.Array:
        call = getattr(_worker_engine(files, fingerprints), job)
        results = call(texts=texts.drop_null().to_pylist(), packed=True, **options)
        return _structs(results, fields, texts.is_null())

    process.__name__ = job  # Spark names the column after it.
    schema = ", ".join(
        f"{field} array<{'string' if field in _STRING_FIELDS else 'int'}>" for field in fields
    )
    return arrow_udf(process, schema)(column)


@lru_cache(KEPT_ENGINES)
def _worker_engine(files: _Files, fingerprints: str) -> Engine:
    """Tasks share nothing but their process, so the engine can be kept only in this module."""
    engine = files.load()
    if json.dumps(engine.fingerprints) != fingerprints:
        names = ", ".join([files.model or "the shipped model", *files.user_dicts])
        raise InputError(f"one of these differs between this worker and the driver: {names}")
    return engine


def _structs(results: list[Columns], fields: list[str], nulls: pa.BooleanArray) -> pa.StructArray:
    """A row for each of `nulls`. Those that are not null take the packed `results` in order."""
    is_present = ~nulls.to_numpy(zero_copy_only=False)
    lengths, columns = np.zeros(len(nulls), np.int64), []
    for field in fields:
        flatten = _strings if field in _STRING_FIELDS else _integers
        values, lengths[is_present] = flatten([result[field] for result in results])
        bounds = pa.array(np.cumsum(np.append(0, lengths)), pa.int32())
        columns.append(pa.ListArray.from_arrays(bounds, values))
    return pa.StructArray.from_arrays(columns, fields, mask=nulls)


def _strings(rows: list[bytes]) -> tuple[pa.Array, Array]:
    """All the rows' tokens, and how many each row has."""
    # Splitting an empty row would give one empty token, whereas a null gives none.
    joined = pa.array([row or None for row in rows], pa.binary()).view(pa.string())
    tokens = pc.split_pattern(joined, "\n")
    return tokens.values, np.diff(tokens.offsets.to_numpy())


def _integers(rows: list[Array]) -> tuple[pa.Array, Array]:
    """All the rows' numbers, and how many each row has."""
    numbers = np.concatenate([np.empty(0, np.int32), *rows])
    return pa.array(numbers, pa.int32()), np.array([len(row) for row in rows], np.int64)
