"""Errors whose messages are written for the user."""


class IrsegError(Exception):
    """The base of every error that irseg raises on purpose."""


class ModelError(IrsegError):
    """A model file is missing, damaged or too new."""


class InputError(IrsegError, ValueError):
    """The caller's text, parameter or file cannot be used."""
