"""Refusing a `highlight` whose marks would make the reply far larger than the request."""

from collections.abc import Callable
from typing import Any

from irseg_protocol import MAX_MARK_BYTES, UNICODE_ERRORS, InvalidParamsError, Params

_SPAN_BYTES = 11  # An array of two 32-bit integers, in msgpack.

# Snippets are escaped, so in them this can only be a mark.
_TALLY = "<"


def check_marks_fit(highlight: Callable[..., Any], params: Params) -> None:
    """Count the marks before any is made, unless they would fit even on every character."""
    tags = params.get("pre", "<mark>") + params.get("post", "</mark>")
    each = len(tags.encode("utf-8", UNICODE_ERRORS)) + _SPAN_BYTES
    texts = params["texts"] if "texts" in params else [params["text"]]
    copies = 2 if params.get("snippets") else 1  # Snippets never overlap.
    if copies * sum(map(len, texts)) * each <= MAX_MARK_BYTES:
        return
    trial = {**params, "texts": None, "pre": _TALLY, "post": "", "escape": False}
    marks = 0
    for text in texts:
        result = highlight(**{**trial, "text": text})
        marks += len(result["spans"]) + "".join(result["snippets"]).count(_TALLY)
        if marks * each > MAX_MARK_BYTES:
            raise InvalidParamsError(
                f"the reply would be too large: {marks:,} marks of {each:,} bytes are over the "
                f"limit of {MAX_MARK_BYTES >> 20} MiB; send less text, or shorten 'pre' and 'post'"
            )
