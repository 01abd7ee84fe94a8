"""Where the daemon and its clients meet when no endpoint is given. Both follow these rules."""

import os
import socket
import stat
import tempfile
from pathlib import Path

from irseg_client.errors import DaemonUnavailableError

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


def user_socket() -> Path:
    """Return the path of this user's socket. Call `secure_directory` on its parent before use."""
    if runtime := os.environ.get("XDG_RUNTIME_DIR"):
        return Path(runtime, "irseg", "irseg.sock")
    return Path(tempfile.gettempdir(), f"irseg-{os.geteuid()}", "irseg.sock")


def secure_directory(directory: Path) -> None:
    """Create a directory for this user alone, or raise `OSError` if it exists and is not that.

    Under /tmp anyone could have made it first, to read the texts sent to a socket of their own.
    """
    directory.mkdir(mode=0o700, exist_ok=True)
    status = directory.lstat()
    if not stat.S_ISDIR(status.st_mode):
        fault = "is a symbolic link"
    elif status.st_uid != os.geteuid():
        fault = f"belongs to user {status.st_uid}"
    elif status.st_mode & 0o077:
        fault = f"is open to other users (mode {stat.S_IMODE(status.st_mode):o}, not 700)"
    else:
        return
    raise PermissionError(f"{directory} must be a private directory, but it {fault}")


def is_listening(path: Path) -> bool:
    """Tell a socket that may be live from a missing one, or one that a killed process left."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an unreadable parent)
        return False
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except OSError as error:
            return not isinstance(error, ConnectionRefusedError | FileNotFoundError)
    return True
