"""Where a client finds the daemon when no endpoint is given."""

import os
import socket
from pathlib import Path

from irseg_client.errors import DaemonUnavailableError
from irseg_protocol.sockets import is_listening, secure_directory, user_socket

ENDPOINT_VARIABLE = "IRSEG_ENDPOINT"
SYSTEM_SOCKET = Path("/run/irseg/irseg.sock")


def find_endpoint() -> str:
    """Return IRSEG_ENDPOINT, else the user's socket, else the system service's.

    While neither socket is live, the user's is the one to wait on.
    """
    if endpoint := os.environ.get(ENDPOINT_VARIABLE):
        return endpoint
    if not (hasattr(os, "geteuid") and hasattr(socket, "AF_UNIX")):
        raise DaemonUnavailableError(
            "this system has no default socket for irsegd; "
            f"give an endpoint such as tcp://HOST:PORT, or set {ENDPOINT_VARIABLE}"
        )
    try:
        path = user_socket()
        if not is_listening(path) and is_listening(SYSTEM_SOCKET):
            return f"ipc://{SYSTEM_SOCKET}"
        secure_directory(path.parent)
    except OSError as error:
        raise DaemonUnavailableError(f"cannot use the user's irsegd socket: {error}") from None
    return f"ipc://{path}"
