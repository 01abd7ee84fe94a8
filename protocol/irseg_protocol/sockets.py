"""What the daemon and its clients must agree on to meet: the user's socket, and a key's form."""

import os
import re
import socket
import stat
import tempfile
from pathlib import Path

KEY_CHARACTERS = 40  # 32 bytes in Z85
_KEY = rb"[-0-9a-zA-Z.:+=^!/*?&<>()\[\]{}@%%$#]{%d}" % KEY_CHARACTERS


def are_keys(public: bytes, secret: bytes | None) -> bool:
    """Whether a CURVE certificate's public key, and its secret one if any, are well formed."""
    return all(re.fullmatch(_KEY, key) for key in (public, secret) if key is not None)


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
