"""Reading every file that the settings name: the one step of a start, a check and a reload."""

from typing import TYPE_CHECKING, NamedTuple

import irseg
from irseg.jit import load_entries
from irseg.userdata.dictionary import DICTIONARY_KERNELS
from irseg_daemon.config import Config
from irseg_daemon.errors import SetupError
from irseg_daemon.service import Service

if TYPE_CHECKING:
    from irseg_daemon.curve import Keys


class Loaded(NamedTuple):
    service: Service
    keys: "Keys | None"


def load(config: Config) -> Loaded:
    keys = None
    if config.curve:
        from irseg_daemon.curve import read_keys

        keys = read_keys(config.curve)
    try:
        if config.user_dicts or config.dictionaries:
            load_entries(DICTIONARY_KERNELS)  # Or the compiler's memory would stay in this process.
        engine = irseg.Engine(
            config.model,
            config.user_dicts,
            named_dicts=config.dictionaries,
            synonyms=config.synonyms,
            encoding=config.encoding,
            errors=config.errors,
        )
        return Loaded(Service(engine), keys)
    except irseg.IrsegError as error:
        raise SetupError(str(error)) from None
