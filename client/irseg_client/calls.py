"""The clients' methods, written once and without I/O.

Each function turns its arguments into a `Call`. `Client` and `AsyncClient` wrap it as a method
that sends the call and returns what its `finish` makes of the result.
"""

import inspect
import sys
from array import array
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from irseg_client.results import DaemonInfo, Expansion
from irseg_client.signatures import Errors, Granularity, OffsetUnit, Text
from irseg_protocol import UNICODE_ERRORS, WORD_SEPARATOR, InvalidParamsError, Params

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])

# The method of the wire, its parameters, and `finish`.
Call = tuple[str, Params, Callable[[Any], Result]]

_TEXT_COLUMNS = frozenset(["words", "terms"])


def call(method: str, params: Params | None = None) -> Call[Any]:
    """Send any request and return its result as it came."""
    return method, params or {}, _unchanged


def initialize() -> Call[DaemonInfo]:
    """Return the daemon's versions, methods, limits and fingerprints."""
    return call("initialize")


def ping() -> Call[dict[str, Any]]:
    """Return an empty dict once the daemon has answered."""
    return call("ping")


def cut(
    text: Text,
    method: str = "learned",
    *,
    html: bool = False,
    encoding: str | None = None,
    errors: Errors = "strict",
    dictionary: str | None = None,
) -> Call[list[str]]:
    """Return the words of a text."""
    params = {"text": text, "method": method, "packed": True}
    return "segment", _reading(params, html, encoding, errors, dictionary), _words


def segment(
    text: Text | None = None,
    *,
    texts: Iterable[Text] | None = None,
    html: bool = False,
    encoding: str | None = None,
    errors: Errors = "strict",
    method: str = "learned",
    dictionary: str | None = None,
    words: bool = True,
    offsets: bool = False,
    offset_unit: OffsetUnit = "codepoint",
    packed: bool = False,
) -> Call[Any]:
    """Return a dict of `words`, with `starts` and `ends` if `offsets`; for `texts`, a list of them.

    With `packed`, the words are UTF-8 bytes joined by newlines and the offsets are `array("i")`.
    Without `words`, the result is the offsets alone.
    """
    options = {"method": method, "offsets": offsets, "offset_unit": offset_unit}
    if words is not True:
        options["words"] = words
    return _tokens(
        "segment", text, texts, _reading(options, html, encoding, errors, dictionary), packed
    )


def analyze(
    text: Text | None = None,
    *,
    texts: Iterable[Text] | None = None,
    html: bool = False,
    encoding: str | None = None,
    errors: Errors = "strict",
    granularity: Granularity = "full",
    method: str = "learned",
    dictionary: str | None = None,
    offset_unit: OffsetUnit = "codepoint",
    packed: bool = False,
) -> Call[Any]:
    """Return the index `terms`, `starts`, `ends` and `positions`; for `texts`, a list of them.

    With `packed`, the terms are UTF-8 bytes joined by newlines and the numbers are `array("i")`.
    """
    options = {"granularity": granularity, "method": method, "offset_unit": offset_unit}
    return _tokens(
        "analyze", text, texts, _reading(options, html, encoding, errors, dictionary), packed
    )


def expand(
    query: str,
    *,
    granularity: Granularity = "full",
    method: str = "learned",
    dictionary: str | None = None,
    covering: bool = True,
) -> Call[Expansion]:
    """Return the `clauses` of a query, for an index that was analyzed with the same options."""
    params = {"query": query, "granularity": granularity, "method": method, "covering": covering}
    if dictionary is not None:
        params["dictionary"] = dictionary
    return call("expand", params)


def highlight(
    text: Text | None = None,
    query: str | None = None,
    *,
    texts: Iterable[Text] | None = None,
    html: bool = False,
    encoding: str | None = None,
    errors: Errors = "strict",
    fuzzy: bool = True,
    phonetic: bool = False,
    pre: str = "<mark>",
    post: str = "</mark>",
    escape: bool = True,
    snippets: int = 0,
    method: str = "learned",
    dictionary: str | None = None,
    offset_unit: OffsetUnit = "codepoint",
) -> Call[Any]:
    """Return the `marked` text, its `spans` and its best `snippets`; for `texts`, a list of them.

    `pre` and `post` are trusted markup, and are inserted as they are.
    """
    params: Params = {
        "query": query,
        "fuzzy": fuzzy,
        "phonetic": phonetic,
        "pre": pre,
        "post": post,
        "escape": escape,
        "snippets": snippets,
        "method": method,
        "offset_unit": offset_unit,
    }
    if text is not None:
        params["text"] = text
    if texts is not None:
        params["texts"] = _batch(texts)
    return call("highlight", _reading(params, html, encoding, errors, dictionary))


def described_as(build: Callable[..., Any], method: Method) -> Method:
    """Give a client's method the name, docstring and parameters of the function that it wraps."""
    method.__name__ = method.__qualname__ = build.__name__
    method.__doc__ = build.__doc__
    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    parameters = [receiver, *inspect.signature(build).parameters.values()]
    method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return method


def _reading(
    params: Params, html: bool, encoding: str | None, errors: Errors, dictionary: str | None
) -> Params:
    """Add the options that most calls leave alone, only if set, to keep short requests quick."""
    if html is not False:
        params["html"] = html
    if encoding is not None:
        params["encoding"] = encoding
    if errors != "strict":
        params["errors"] = errors
    if dictionary is not None:
        params["dictionary"] = dictionary
    return params


def _batch(texts: Iterable[Text]) -> list[Text]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InvalidParamsError(f"'texts' must be a list of strings, not {type(texts).__name__}")
    return list(texts)


def _tokens(
    method: str, text: Text | None, texts: Iterable[Text] | None, options: Params, packed: bool
) -> Call[Any]:
    """Ask for columns. They always travel packed, as one split beats unpacking many strings."""
    params = {**options, "packed": True}
    finish = partial(columns, packed, "i")
    if text is not None:
        params["text"] = text
    if texts is None:
        return method, params, finish
    params["texts"] = _batch(texts)
    return method, params, lambda results: list(map(finish, results))


def columns(packed: bool, number_type: str, result: dict[str, bytes]) -> dict[str, Any]:
    """Read a packed result, whose numbers have the given type code of `array`."""
    read: dict[str, Any] = {}
    for name, column in result.items():
        if name in _TEXT_COLUMNS:
            read[name] = column if packed else _split(column)
        else:
            numbers = array(number_type, column)
            if sys.byteorder == "big":
                numbers.byteswap()
            read[name] = numbers if packed else numbers.tolist()
    return read


def _words(result: dict[str, bytes]) -> list[str]:
    return _split(result["words"])


def _split(joined: bytes) -> list[str]:
    return joined.decode("utf-8", UNICODE_ERRORS).split(WORD_SEPARATOR) if joined else []


def _unchanged(result: Any) -> Any:
    return result
