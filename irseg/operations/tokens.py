"""`tokens`: an analysis as text for a search engine's white space tokenizer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from irseg.jit import Array, entry
from irseg.operations.analyze import Analyze
from irseg.runtime.columns import Columns
from irseg.runtime.jobs import Job, Steps
from irseg.runtime.resources import Resources
from irseg.runtime.workspace import REUSED_CAPACITY
from irseg.terms.token_columns import sort_sounds, sort_terms
from irseg.text.alphabet import from_code_points, to_code_points
from irseg.text.document import Document
from irseg.text.utf8 import NEWLINE
from irseg_protocol.operations import TOKENS
from irseg_protocol.options import AnalyzeOptions, TokensOptions
from irseg_protocol.results import TokenColumns
from irseg_protocol.tokens import escape


class Tokens(Job[TokensOptions, TokenColumns]):
    operation, options_type = TOKENS, TokensOptions
    kernels = (sort_terms, sort_sounds)

    def __init__(self, resources: Resources, options: TokensOptions) -> None:
        super().__init__(resources, options)
        self._analyze = Analyze(resources, AnalyzeOptions(**options._asdict(), packed=True))

    def compute(self, text: str, *_: Any) -> TokenColumns:
        if len(text) > REUSED_CAPACITY and not self.options.html:
            return self._from_packed([self._analyze.compute(text)])
        borrowed = self.resources.workspaces.borrow()
        work, (dictionary, method) = borrowed.holding(text, self.options.html), self._analyze.cutter
        indexer, count = work.find_terms(dictionary.words, method, self._analyze.flags)[:2]
        columns = self._columns(indexer.terms.text, indexer.terms.positions, count)
        self.resources.workspaces.give_back(borrowed)
        return columns

    def compute_in_steps(self, parts: Sequence[str], *_: Any) -> Steps[TokenColumns]:
        stream, pieces = self._analyze.stream(), []
        for part in parts:
            pieces.append(stream.write(part))
            yield
        return self._from_packed([*pieces, stream.close()])

    def _from_packed(self, pieces: list[Columns]) -> TokenColumns:
        terms = b"".join(piece["terms"] + b"\n" for piece in pieces if piece["terms"])
        positions = np.concatenate([piece["positions"] for piece in pieces], dtype=np.int32)
        spans = _as_spans(terms.decode(errors="surrogatepass"))
        return self._columns(spans, positions, len(positions))

    def _columns(self, terms: Document, positions: Array, count: int) -> TokenColumns:
        chars, in_parts, has_signs = entry(sort_terms)(terms.address, positions, count)
        both = from_code_points(chars)
        parts, words, sounds = both[: max(in_parts - 1, 0)], both[in_parts:-1], ""
        if has_signs:
            parts, words = escape(parts), escape(words)
        if self.options.phonetic:
            sounds = from_code_points(entry(sort_sounds)(terms.address, positions, count))
        return {"parts": parts, "words": words, "sounds": sounds}


def _as_spans(lines: str) -> Document:
    document, chars = Document(len(lines)), to_code_points(lines)
    ends = np.flatnonzero(chars == NEWLINE)
    document.chars[: len(chars)], document.ends[: len(ends)] = chars, ends
    document.starts[0], document.starts[1 : len(ends) + 1] = 0, ends + 1
    return document
