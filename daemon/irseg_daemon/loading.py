"""Reading every file that the settings name: the one step of a start, a check and a reload."""

from typing import NamedTuple

import irseg
from irseg.serving import JSON_KERNELS, LIST_KERNELS, MSGPACK_KERNELS, load_entries
from irseg_daemon.config import Config
from irseg_daemon.core.service import Service
from irseg_daemon.errors import SetupError
from irseg_daemon.packing.payload import locate_strings
from irseg_daemon.web import access
from irseg_daemon.zeromq.curve import ServerKeys, read_keys


class Loaded(NamedTuple):
    service: Service
    keys: ServerKeys | None
    token: bytes | None


def load(config: Config) -> Loaded:
    token = None
    kernels: list[object] = [*MSGPACK_KERNELS, locate_strings]
    if config.http:
        from irseg_daemon.web.frames import copy_strings

        token = access.check(config.http)
        kernels += *JSON_KERNELS, copy_strings
    keys = read_keys(config.curve) if config.curve else None
    try:
        if config.user_dicts or config.dictionaries or config.synonyms:
            load_entries(LIST_KERNELS)  # Or the compiler's memory would stay in this process.
        engine = irseg.Engine(
            config.model,
            config.user_dicts,
            named_dicts=config.dictionaries,
            synonyms=config.synonyms,
            encoding=config.encoding,
            errors=config.errors,
        )
        engine.warm_up(*kernels)
        return Loaded(Service(engine), keys, token)
    except irseg.IrsegError as error:
        raise SetupError(str(error), error.path, error.line) from None
