"""Errors for the operator. Their messages may quote files, so no peer is sent one."""

from pathlib import Path


class SetupError(Exception):
    """A setting, or a file or an endpoint that it names, cannot be used.

    It is not an `IrsegError`, since importing the engine is slow.
    """

    def __init__(
        self, message: str, path: str | Path | None = None, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.path, self.line = path, line


class BindError(SetupError):
    """An endpoint is unsafe, malformed or taken."""

    def __init__(self, endpoint: str, reason: object) -> None:
        super().__init__(f"cannot listen on {endpoint}: {reason}")
