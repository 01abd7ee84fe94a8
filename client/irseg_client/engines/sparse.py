"""Sparse vectors whose dot product is BM25, for Qdrant, Milvus and pgvector; see docs/rag.md."""

import math
import zlib
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from irseg_protocol.results import Analysis, Expansion

# The most that pgvector allows. Qdrant and Milvus take 32 bits.
DIMENSIONS = 1_000_000_000
PGVECTOR_ELEMENTS = 16_000


class Vector(NamedTuple):
    """The `indices` ascend, and no value is zero."""

    indices: list[int]
    values: list[float]

    def as_dict(self) -> dict[int, float]:
        """The form that Milvus takes."""
        return dict(zip(self.indices, self.values, strict=True))

    def as_sparsevec(self) -> str:
        """pgvector's text form, which counts from 1."""
        if len(self.indices) > PGVECTOR_ELEMENTS:
            raise ValueError(
                f"pgvector holds {PGVECTOR_ELEMENTS:,} distinct terms, and this text has "
                f"{len(self.indices):,}. Divide it"
            )
        # Nine digits tell all 32-bit floats apart.
        elements = ",".join(f"{index + 1}:{value:.9g}" for index, value in self.as_dict().items())
        return f"{{{elements}}}/{DIMENSIONS}"


def term_id(term: str) -> int:
    """Users store these, so they must never change. Every language has CRC-32."""
    return zlib.crc32(term.encode(errors="surrogatepass")) % DIMENSIONS


def document_vector(
    analysis: Analysis, average_length: float, *, k1: float = 1.2, b: float = 0.75
) -> Vector:
    """BM25's weight for each term, short of IDF, which changes as documents are added.

    `average_length` is the mean number of terms in a document. Terms of one id count as one term.
    """
    terms = analysis["terms"]
    if isinstance(terms, bytes):
        raise TypeError("the analysis is packed; call analyze without packed=True")
    if not 0 < average_length < math.inf:
        raise ValueError("average_length must be a positive number of terms")
    if not (0 <= k1 < math.inf and 0 <= b <= 1):
        raise ValueError("k1 must not be negative, and b must be from 0 to 1")
    norm = k1 * (1 - b + b * len(terms) / average_length)
    counts = Counter(map(term_id, terms))
    return _vector({index: count / (count + norm) for index, count in counts.items()})


def query_vector(expansion: Expansion) -> Vector:
    """The expansion's weights, short of IDF. Qdrant can apply that; otherwise use `with_idf`."""
    if expansion.get("quoted") or expansion.get("excluded"):
        raise ValueError("a vector cannot require or exclude a phrase; expand without syntax=True")
    weights: dict[int, float] = {}
    for term, weight in (each for clause in expansion["clauses"] for each in clause["terms"]):
        index = term_id(term)
        weights[index] = weights.get(index, 0.0) + weight
    return _vector(weights)


def with_idf(query: Vector, frequencies: Mapping[int, int], documents: int) -> Vector:
    """Apply Lucene's IDF. `frequencies` says how many of the `documents` have each index."""
    weights = {}
    for index, weight in query.as_dict().items():
        holders = frequencies.get(index, 0)
        if not 0 <= holders <= documents:
            raise ValueError(f"a term cannot be in {holders:,} of {documents:,} documents")
        weights[index] = weight * math.log1p((documents - holders + 0.5) / (holders + 0.5))
    return _vector(weights)


def _vector(elements: Mapping[int, float]) -> Vector:
    indices = sorted(index for index, value in elements.items() if value)
    return Vector(indices, [elements[index] for index in indices])
