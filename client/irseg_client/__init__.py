"""Clients for irsegd. They need only pyzmq and msgpack."""

from importlib import import_module
from typing import TYPE_CHECKING

from irseg_client.columns import Numbers
from irseg_client.errors import ClientClosedError, DaemonUnavailableError, RequestTimeoutError
from irseg_protocol import (
    BusyError,
    InternalError,
    InvalidParamsError,
    InvalidRequestError,
    MethodNotFoundError,
    ParseError,
    RequestCancelledError,
    RequestFailedError,
    ServiceError,
    results,
)
from irseg_protocol.results import (
    Analysis,
    Clause,
    DaemonInfo,
    Expansion,
    Highlighting,
    KeywordList,
    Offsets,
    Segmentation,
)

if TYPE_CHECKING:
    from irseg_client.asynchronous import AsyncClient
    from irseg_client.blocking import Client
else:

    def __getattr__(name: str) -> type:
        """Import a client when it is first named, so that `irseg` does not wait for ZeroMQ."""
        if module := {"AsyncClient": "asynchronous", "Client": "blocking"}.get(name):
            return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


PackedAnalysis = results.PackedAnalysis[Numbers]
PackedOffsets = results.PackedOffsets[Numbers]
PackedSegmentation = results.PackedSegmentation[Numbers]

__all__ = [
    "Analysis",
    "AsyncClient",
    "BusyError",
    "Clause",
    "Client",
    "ClientClosedError",
    "DaemonInfo",
    "DaemonUnavailableError",
    "Expansion",
    "Highlighting",
    "InternalError",
    "InvalidParamsError",
    "InvalidRequestError",
    "KeywordList",
    "MethodNotFoundError",
    "Offsets",
    "PackedAnalysis",
    "PackedOffsets",
    "PackedSegmentation",
    "ParseError",
    "RequestCancelledError",
    "RequestFailedError",
    "RequestTimeoutError",
    "Segmentation",
    "ServiceError",
]
