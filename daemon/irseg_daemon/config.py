"""The daemon's settings: a TOML file, and the flags that override it."""

import argparse
import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from irseg_daemon.core.capacity import Capacity
from irseg_daemon.errors import SetupError
from irseg_daemon.zeromq.binding import MAX_PORT


class Curve(Struct, forbid_unknown_fields=True):
    server_key: Path
    client_keys: Annotated[list[Path], Meta(min_length=1)]


class Metrics(Struct, forbid_unknown_fields=True):
    port: Annotated[int, Meta(ge=0, le=MAX_PORT)]
    host: Annotated[str, Meta(min_length=1)] = "127.0.0.1"


class Http(Struct, forbid_unknown_fields=True):
    bind: str
    token_file: Path | None = None
    # The default fits in the file descriptors that ZeroMQ's connections must leave free.
    connections: Annotated[int, Meta(gt=0, le=MAX_PORT)] = 512


class Config(Struct, forbid_unknown_fields=True):
    """The keys of the file. docs/daemon.md describes each."""

    bind: list[str] = field(default_factory=list)
    model: Path | None = None
    user_dicts: list[Path] = field(default_factory=list)
    dictionaries: dict[Annotated[str, Meta(min_length=1)], list[Path]] = field(default_factory=dict)
    synonyms: list[Path] = field(default_factory=list)
    encoding: str = "utf-8"
    errors: Literal["strict", "replace"] = "strict"
    limits: Capacity = field(default_factory=Capacity)
    curve: Curve | None = None
    http: Http | None = None
    metrics: Metrics | None = None


def read_config(flags: argparse.Namespace) -> Config:
    """Each flag replaces its key in the file that `--config` names."""
    config = _read_file(flags.config) if flags.config else Config()
    lists: dict[str | None, list[Path]] = {}
    for name, path in flags.user_dict:
        lists.setdefault(name, []).append(path)
    if flags.busy_poll is not None:
        table = asdict(config.limits) | {"busy_poll_microseconds": flags.busy_poll}
        try:
            config.limits = msgspec.convert(table, Capacity)
        except msgspec.ValidationError as error:
            raise SetupError(f"--busy-poll: {error}") from None
    if flags.http is not None:
        config.http = replace(config.http, bind=flags.http) if config.http else Http(flags.http)
    return replace(
        config,
        bind=flags.bind or config.bind,
        model=flags.model or config.model,
        user_dicts=lists.get(None, config.user_dicts),
        dictionaries=config.dictionaries | {name: each for name, each in lists.items() if name},
        synonyms=flags.synonyms or config.synonyms,
        encoding=flags.encoding or config.encoding,
        errors=flags.errors or config.errors,
    )


def _read_file(path: Path) -> Config:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        config = msgspec.convert(table, Config, dec_hook=partial(_file_in, path.parent))
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise SetupError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not valid TOML: {error}") from None
    except msgspec.ValidationError as error:
        raise SetupError(f"{path}: {str(error).replace('`$.', '`')}") from None
    return replace(config, bind=[_endpoint_in(path.parent, each) for each in config.bind])


def _file_in(folder: Path, _: type, name: object) -> Path:
    if not isinstance(name, str) or not name or "\0" in name:
        raise TypeError("Expected a file's name, in quotes")
    return folder.absolute() / name


def _endpoint_in(folder: Path, endpoint: str) -> str:
    transport, _, name = endpoint.partition("://")
    is_file = transport == "ipc" and name and not name.startswith(("@", "*"))
    return f"ipc://{folder.absolute() / name}" if is_file else endpoint
