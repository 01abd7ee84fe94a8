"""Errors that arise in the client. Those that the daemon sends are in `irseg_protocol`."""

from irseg_protocol import ServiceError


class DaemonUnavailableError(ServiceError, ConnectionError):
    """No daemon could be reached, or it went away and did not come back in time."""


class RequestTimeoutError(ServiceError, TimeoutError):
    """A daemon took the request but did not answer in time."""


class ClientClosedError(ServiceError):
    """The client was closed before or during the call."""
