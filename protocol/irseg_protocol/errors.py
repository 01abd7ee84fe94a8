"""An exception class for each error code of the wire."""


class ServiceError(Exception):
    """The base of every error that a call to the daemon can raise."""

    code: int | None = None
    """The code on the wire, or None for an error that arose in the client."""


class ParseError(ServiceError):
    """The sender's fault: the frame is not one msgpack value."""

    code = -32700


class InvalidRequestError(ServiceError):
    """The sender's fault: the message is not shaped as a request, or is too large."""

    code = -32600


class MethodNotFoundError(ServiceError):
    """The sender's fault: the daemon has no such method."""

    code = -32601


class InvalidParamsError(ServiceError, ValueError):
    """The sender's fault: a parameter is missing, unknown or has a wrong value."""

    code = -32602


class InternalError(ServiceError):
    """The daemon's fault. Its log has the details."""

    code = -32603


class BusyError(ServiceError):
    """The daemon is overloaded or stopping, and did not begin the request. It can be sent again."""

    code = -32000


class RequestCancelledError(ServiceError):
    """The sender cancelled the request."""

    code = -32800


class RequestFailedError(ServiceError):
    """The request was valid, but what it needs is gone or broken: a stream, or a reloaded file."""

    code = -32803


def error_from_code(code: int, message: str) -> ServiceError:
    """Return the exception for an error reply. A code from a newer daemon gets the base class."""
    kinds = {kind.code: kind for kind in ServiceError.__subclasses__()}
    error = kinds.get(code, ServiceError)(message)
    error.code = code
    return error
