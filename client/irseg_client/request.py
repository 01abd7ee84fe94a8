"""A request from its encoding to its outcome."""

from time import monotonic
from typing import TYPE_CHECKING, Any

from irseg_client.connection import Connection
from irseg_protocol import BusyError, ServiceError

if TYPE_CHECKING:
    from asyncio import Future

# The one endpoint, or the one connection, that a request is for. None lets it go anywhere.
Target = str | Connection | None


class Request:
    """What few requests change is left to the class, to keep the making of one quick."""

    outcome: Any = None  # The result, or a `ServiceError` that is yet to be raised.
    is_done = False
    future: "Future[None] | None" = None  # Is resolved when it is done.
    connection: Connection | None = None  # Where it is in flight, or was answered.
    losses = 0  # How many daemons died or fell silent with it.
    stranded: float | None = None  # Since when it has had no daemon to go to.
    busy: BusyError | None = None
    refusals = 0
    not_before = 0.0

    def __init__(self, request_id: int, frame: bytes, target: Target) -> None:
        self.id = request_id
        self.frame = frame
        self.target = target
        self.started = monotonic()

    def result(self) -> Any:
        """Return the outcome of a request that is done, or raise it if it is an error."""
        if isinstance(self.outcome, ServiceError):
            raise self.outcome
        return self.outcome
