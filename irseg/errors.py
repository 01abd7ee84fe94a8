"""Errors whose messages are written for the user, and whose fields are for programs."""

import os


class IrsegError(Exception):
    """The base of every error that irseg raises on purpose.

    `path` and `line` say where in a file the fault is, and `parameter` names the argument that is
    wrong or that would cure it. Each is None where it does not apply.
    """

    def __init__(
        self,
        message: str,
        *,
        path: str | os.PathLike[str] | None = None,
        line: int | None = None,
        parameter: str | None = None,
    ) -> None:
        super().__init__(message)
        self.path = None if path is None else os.fspath(path)
        self.line, self.parameter = line, parameter


class ModelError(IrsegError):
    """A model file is missing, damaged or too new."""


class InputError(IrsegError, ValueError):
    """The caller's text, parameter or file cannot be used."""
