"""Clients for irsegd. They need only pyzmq and msgpack."""

from irseg_client.asynchronous import AsyncClient
from irseg_client.blocking import Client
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
