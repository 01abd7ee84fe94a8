"""What the daemon answers: a request frame in, a reply frame out, and no sockets."""

import logging
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import irseg
from irseg.search.limits import MAX_QUERY
from irseg_daemon.columns import ColumnEncoder
from irseg_daemon.marks import check_marks_fit
from irseg_protocol import (
    MAX_BATCH_TEXTS,
    MAX_MARK_BYTES,
    MAX_REQUEST_BYTES,
    PROTOCOL_VERSION,
    Encoder,
    InternalError,
    InvalidParamsError,
    Params,
    ServiceError,
    check_params,
    decode_request,
    salvage_id,
)

log = logging.getLogger(__name__)


class Service:
    """The methods of the wire over one engine. Kernels are warm once it has been created."""

    def __init__(self, engine: irseg.Engine) -> None:
        engine.warm_up()
        self._engine = engine
        self._encoder = Encoder()
        self._columns = ColumnEncoder(self._encoder)
        # A handler takes checked parameters and returns its result as msgpack.
        self._handlers: dict[str, Callable[[Params], bytes]] = {
            "initialize": self._initialize,
            "ping": self._ping,
            "segment": partial(self._tokens, engine.segment),
            "analyze": partial(self._tokens, engine.analyze),
            "expand": self._expand,
            "highlight": self._highlight,
        }

    def answer(self, frame: bytes) -> bytes | None:
        """Return the one reply to a frame, or None for a notification. Never raises."""
        try:
            request_id, method, params = decode_request(frame)
        except ServiceError as error:
            return self._encoder.error(salvage_id(frame), error)
        try:
            params = check_params(method, params)
            result = self._handlers[method](params)
        except Exception as error:
            failure = _for_peer(error)
            return None if request_id is None else self._encoder.error(request_id, failure)
        return None if request_id is None else self._encoder.result(request_id, result)

    def _initialize(self, _: Params) -> bytes:
        return self._encoder.value(
            {
                "protocol": PROTOCOL_VERSION,
                "version": irseg.__version__,
                "methods": list(self._handlers),
                "segmenters": self._engine.methods,
                "limits": {
                    "request_bytes": MAX_REQUEST_BYTES,
                    "batch_texts": MAX_BATCH_TEXTS,
                    "query_characters": MAX_QUERY,
                    "mark_bytes": MAX_MARK_BYTES,
                },
                "fingerprints": self._engine.fingerprints,
            }
        )

    def _ping(self, _: Params) -> bytes:
        return self._encoder.value({})

    def _expand(self, params: Params) -> bytes:
        return self._encoder.value(self._engine.expand(**params))

    def _highlight(self, params: Params) -> bytes:
        check_marks_fit(self._engine.highlight, params)
        return self._encoder.value(self._engine.highlight(**params))

    def _tokens(self, tokenize: Callable[..., Any], params: Params) -> bytes:
        """Serve an engine method that returns columns of tokens."""
        encode = self._columns.as_binary if params.get("packed") else self._columns.as_arrays
        params["packed"] = True
        result = tokenize(**params)
        if "texts" in params:
            return self._encoder.array([encode(columns) for columns in result])
        return encode(result)


def _for_peer(error: Exception) -> ServiceError:
    """Decide whose fault an error was. Peers never see a traceback."""
    if isinstance(error, ServiceError):
        return error
    if isinstance(error, irseg.InputError):
        return InvalidParamsError(str(error))
    # An exception's message may quote the user's text, so only its type and place are logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    log.error("a request failed with %s\n%s", type(error).__name__, place)
    return InternalError("the daemon failed on this request; its log has the details")
