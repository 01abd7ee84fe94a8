"""The requests of the wire, and the checking of their parameters."""

from typing import Any

from irseg_protocol.errors import InvalidParamsError, MethodNotFoundError
from irseg_protocol.limits import MAX_BATCH_TEXTS, MAX_QUOTED_CHARACTERS
from irseg_protocol.operations import SERVED

Params = dict[str, Any]

# Only types are checked here. The engine checks the values, once for each set of options.
PARAMETERS: dict[str, dict[str, type]] = {
    "initialize": {},
    "ping": {},
    **{
        name: {each.name: each.kind for each in operation.parameters.values()}
        for name, operation in SERVED.items()
    },
    "stream/open": {"method": str, "params": dict},
    "stream/write": {"stream": int, "text": str},
    "stream/close": {"stream": int},
    "$/cancelRequest": {"id": int},
    "stats": {},
    "reload": {},
}

_REQUIRED = {
    **{
        name: required
        for name, operation in SERVED.items()
        if (required := tuple(each.name for each in operation.inputs if each.is_required))
    },
    "stream/open": ("method",),
    "stream/write": ("stream", "text"),
    "stream/close": ("stream",),
    "$/cancelRequest": ("id",),
}
# The second type that some parameters can have.
_ALSO = {"text": bytes, "id": str, "params": list}
_STREAMED = [name for name, operation in SERVED.items() if operation.is_streamed]

_TYPE_NAMES: dict[type, str] = {
    type(None): "nil",
    bool: "a boolean",
    int: "an integer",
    float: "a float",
    str: "a string",
    bytes: "binary data",
    list: "an array",
    dict: "a map",
}


def type_name(kind: type) -> str:
    """Name a decoded value's type as msgpack does, since the peer may not be Python."""
    return _TYPE_NAMES.get(kind, "an extension value")


def check_params(operation: str, params: object) -> Params:
    """Return a request's parameters without the nil ones, or raise an error that names a fault."""
    expected = PARAMETERS.get(operation)
    if expected is None:
        raise MethodNotFoundError(
            f"unknown method {_quote(operation)}; the methods are {', '.join(PARAMETERS)}"
        )
    if not isinstance(params, dict):
        params = _as_map(params)
    for name, value in params.items():
        if type(value) is not expected.get(name):
            params = _without_nils(operation, params)
            break
        if type(value) is list:
            _check_items(name, value)
    if "texts" in params:
        _check_batch(params)
    elif "text" not in params and "texts" in expected and "text" in expected:
        raise InvalidParamsError(f"{operation} needs 'text' or 'texts'")
    if operation in _REQUIRED:
        for name in _REQUIRED[operation]:
            if name not in params:
                raise InvalidParamsError(f"{operation} needs '{name}'")
        if operation == "stream/open":
            params["params"] = _check_streamed(params["method"], params.get("params"))
    return params


def _as_map(params: object) -> Params:
    # PHP has one type for arrays and maps, and packs an empty one as an array.
    if params is None or params == []:
        return {}
    if not isinstance(params, dict):
        raise InvalidParamsError(f"'params' must be a map, not {type_name(type(params))}")
    return params


def _check_streamed(operation: str, given: object) -> Params:
    if operation not in _STREAMED:
        raise InvalidParamsError(f"a stream's method must be {' or '.join(_STREAMED)}")
    params = _without_nils(operation, _as_map(given))
    if "text" in params or "texts" in params:
        raise InvalidParamsError("a stream's text goes in stream/write, not in stream/open")
    return params


def _without_nils(operation: str, params: Params) -> Params:
    """Look closely at parameters that failed the quick check. Nils and second types pass."""
    expected = PARAMETERS[operation]
    for name, value in params.items():
        if name not in expected:
            known = ", ".join(expected) or "none"
            raise InvalidParamsError(f"unknown parameter {_quote(name)}; {operation} takes {known}")
        if type(value) is _ALSO.get(name):
            continue
        if value is not None and type(value) is not expected[name]:
            raise InvalidParamsError(
                f"'{name}' must be {type_name(expected[name])}, not {type_name(type(value))}"
            )
        if type(value) is list:
            _check_items(name, value)
    return {name: value for name, value in params.items() if value is not None}


def _check_items(name: str, items: list[Any]) -> None:
    for index, item in enumerate(items if name != "scores" else ()):  # The engine checks those.
        if type(item) is not str and (type(item) is not bytes or name != "texts"):
            raise InvalidParamsError(
                f"'{name}[{index}]' must be a string, not {type_name(type(item))}"
            )


def _check_batch(params: Params) -> None:
    if "text" in params:
        raise InvalidParamsError("give 'text' or 'texts', not both")
    if (count := len(params["texts"])) > MAX_BATCH_TEXTS:
        raise InvalidParamsError(
            f"a batch of {count:,} texts is over the limit of {MAX_BATCH_TEXTS:,}"
        )


def _quote(name: str) -> str:
    return repr(name[:MAX_QUOTED_CHARACTERS])
