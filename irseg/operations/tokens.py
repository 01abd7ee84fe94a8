"""`tokens`: an analysis as text for a search engine's white space tokenizer."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from irseg.jit import Array, entry
from irseg.operations.analyze import Analyze
from irseg.runtime.jobs import Job, Steps
from irseg.runtime.resources import Resources
from irseg.search.token_columns import sort_terms
from irseg_protocol.operations import TOKENS
from irseg_protocol.options import AnalyzeOptions, TokensOptions
from irseg_protocol.positions import terms_by_position
from irseg_protocol.results import Analysis, TokenColumns
from irseg_protocol.tokens import escape, sound_tokens


class Tokens(Job[TokensOptions, TokenColumns]):
    operation, options_type = TOKENS, TokensOptions
    kernels = (sort_terms,)

    def __init__(self, resources: Resources, options: TokensOptions) -> None:
        super().__init__(resources, options)
        self._analyze = Analyze(resources, AnalyzeOptions(**options._asdict(), packed=True))

    def compute(self, text: str, *_: Any) -> TokenColumns:
        packed = self._analyze.compute(text)
        return self._columns(packed["terms"], packed["positions"])

    def compute_in_steps(self, parts: Sequence[str], *_: Any) -> Steps[TokenColumns]:
        stream, pieces = self._analyze.stream(), []
        for part in [*parts, None]:
            packed = stream.close() if part is None else stream.write(part)
            pieces.append((packed["terms"], packed["positions"]))
            yield
        terms, positions = zip(*pieces, strict=True)
        return self._columns(
            b"\n".join(filter(None, terms)), np.concatenate(positions, dtype=np.int32)
        )

    def _columns(self, terms: bytes, positions: Array) -> TokenColumns:
        parts, words = entry(sort_terms)(np.frombuffer(terms, np.uint8), positions)
        sounds = ""
        if self.options.phonetic and terms:
            analysis = {"terms": _decoded(terms).split("\n"), "positions": positions.tolist()}
            sounds = "\n".join(sound_tokens(terms_by_position(cast("Analysis", analysis))))
        return {
            "parts": escape(_decoded(parts)),
            "words": escape(_decoded(words)),
            "sounds": sounds,
        }


def _decoded(utf8: Any) -> str:
    return str(utf8, "utf-8", "surrogatepass")
