"""Clients for irsegd. They need only pyzmq and msgpack."""

from irseg_client.asynchronous import AsyncClient
from irseg_client.blocking import Client
from irseg_client.errors import ClientClosedError, DaemonUnavailableError, RequestTimeoutError
from irseg_protocol import (
    InternalError,
    InvalidParamsError,
    InvalidRequestError,
    MethodNotFoundError,
    ParseError,
    ServiceError,
)

__all__ = [
    "AsyncClient",
    "Client",
    "ClientClosedError",
    "DaemonUnavailableError",
    "InternalError",
    "InvalidParamsError",
    "InvalidRequestError",
    "MethodNotFoundError",
    "ParseError",
    "RequestTimeoutError",
    "ServiceError",
]
