"""irseg's wire protocol: messages, errors and limits. docs/protocol.md is the specification."""

from irseg_protocol.errors import (
    BusyError,
    InternalError,
    InvalidParamsError,
    InvalidRequestError,
    MethodNotFoundError,
    ParseError,
    RequestCancelledError,
    RequestFailedError,
    ServiceError,
)
from irseg_protocol.limits import (
    MAX_BATCH_TEXTS,
    MAX_FRAME_BYTES,
    MAX_REQUEST_BYTES,
)
from irseg_protocol.messages import (
    UNICODE_ERRORS,
    WORD_SEPARATOR,
    Encoder,
    RequestId,
    decode_reply,
    decode_request,
)
from irseg_protocol.requests import PARAMETERS, Params, check_params

__all__ = [
    "MAX_BATCH_TEXTS",
    "MAX_FRAME_BYTES",
    "MAX_REQUEST_BYTES",
    "PARAMETERS",
    "UNICODE_ERRORS",
    "WORD_SEPARATOR",
    "BusyError",
    "Encoder",
    "InternalError",
    "InvalidParamsError",
    "InvalidRequestError",
    "MethodNotFoundError",
    "Params",
    "ParseError",
    "RequestCancelledError",
    "RequestFailedError",
    "RequestId",
    "ServiceError",
    "check_params",
    "decode_reply",
    "decode_request",
]
