"""What the failover policy keeps track of: connections, and the requests sent over them."""

from abc import ABC, abstractmethod
from asyncio import Future
from math import inf
from typing import Any, Generic, Literal, TypeVar

from irseg_protocol import BusyError, Params, ServiceError

# opening   The handshake is under way.
# probing   It would replace a silent connection, and has yet to answer its first ping.
# up        It takes requests.
# silent    A ping has gone unanswered. Any reply brings it up again.
# closed    For good. The endpoint gets a new connection.
State = Literal["opening", "probing", "up", "silent", "closed"]


class Connection(ABC):
    """The policy owns the attributes, and acts through the methods, which never call it back."""

    state: State = "opening"
    since = 0.0  # When it entered that state.
    heard = -inf  # When its last reply came.
    pinged = -inf
    awaits_pong = False  # Nothing has come since that ping.
    streams = 0  # How many are open on it.

    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint

    @abstractmethod
    def send(self, frame: bytes) -> bool:
        """Return whether the daemon was still there to take the frame."""

    @abstractmethod
    def ping(self) -> None: ...

    @abstractmethod
    def notify(self, method: str, params: Params) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


AnyConnection = TypeVar("AnyConnection", bound=Connection)


class Exchange(Generic[AnyConnection]):
    """A request and its outcome. What few change is left to the class, so that making is quick."""

    endpoint: str | None = None  # The only one that it may go to.
    pin: AnyConnection | None = None  # The only connection, which is that of its stream.
    opens_stream = False  # If it succeeds, its connection is kept until `Policy.end_stream`.

    outcome: Any = None  # The result, or a `ServiceError` that is yet to be raised.
    is_done = False
    future: Future[None] | None = None  # Is resolved when it is done.

    connection: AnyConnection | None = None  # Where it is in flight, or was answered.
    left: AnyConnection | None = None  # The silent one that it left, which may yet answer first.
    losses = 0  # How many connections died or fell silent with it.
    stranded: float | None = None  # Since when it has had no daemon to go to.
    busy: BusyError | None = None
    refusals = 0
    not_before = -inf

    def __init__(self, request_id: int, frame: bytes, started: float, timeout: float) -> None:
        self.id = request_id
        self.frame = frame
        self.started = started
        self.timeout = timeout

    def settle(self, outcome: Any) -> None:
        self.outcome = outcome
        self.is_done = True
        if (future := self.future) is not None and not future.done():
            future.set_result(None)

    def result(self) -> Any:
        """Return the outcome of one that is done, or raise it if it is an error."""
        if isinstance(self.outcome, ServiceError):
            try:
                raise self.outcome
            finally:
                self.outcome = None  # A cycle through the traceback would keep the caller's frames.
        return self.outcome
