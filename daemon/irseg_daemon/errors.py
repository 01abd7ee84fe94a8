"""Errors for the operator. Their messages may quote files, so no peer is sent one."""


class SetupError(Exception):
    """A setting, or a file or an endpoint that it names, cannot be used."""


class BindError(SetupError):
    """An endpoint is unsafe, malformed or taken."""

    def __init__(self, endpoint: str, reason: object) -> None:
        super().__init__(f"cannot listen on {endpoint}: {reason}")
