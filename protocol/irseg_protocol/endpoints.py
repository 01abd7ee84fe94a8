"""Where the daemon and its clients meet when no endpoint is given.

This is the one module of the protocol that touches the file system, since both sides must apply
the same rules. It carries no messages.
"""

import os
import socket
import stat
import tempfile
from pathlib import Path

ENDPOINT_VARIABLE = "IRSEG_ENDPOINT"
SYSTEM_SOCKET = Path("/run/irseg/irseg.sock")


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
