"""CURVE keys, in ZeroMQ's certificate files."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import zmq
from zmq.auth.certs import create_certificates, load_certificate

from irseg_protocol.sockets import KEY_CHARACTERS, are_keys

KeyFile = str | os.PathLike[str]


def curve_options(key: KeyFile | None, server_key: KeyFile | None) -> dict[int, bytes]:
    """The socket options for the client's secret certificate and the daemon's public one."""
    if key is None and server_key is None:
        return {}
    if key is None or server_key is None:
        raise ValueError("CURVE needs both the client's key and the server key")
    public, secret = _load(key)
    if secret is None:
        raise ValueError(f"{key} holds no secret key; give the client's .key_secret file")
    server, _ = _load(server_key)
    return {zmq.CURVE_PUBLICKEY: public, zmq.CURVE_SECRETKEY: secret, zmq.CURVE_SERVERKEY: server}


def create_keys(name: str) -> tuple[Path, Path]:
    """Write NAME.key and NAME.key_secret, or neither if one exists."""
    public, secret = Path(f"{name}.key"), Path(f"{name}.key_secret")
    # pyzmq overwrites, and leaves the mode to the umask. So it writes in a private directory.
    with TemporaryDirectory() as directory:
        public_text, secret_text = (
            Path(made).read_bytes() for made in create_certificates(directory, "new")
        )
    _create(public, public_text, 0o644)
    try:
        _create(secret, secret_text, 0o600)
    except OSError:
        public.unlink()
        raise
    return public, secret


def _load(path: KeyFile) -> tuple[bytes, bytes | None]:
    with suppress(IndexError):  # pyzmq's answer to a key without "=".
        public, secret = load_certificate(path)
        if are_keys(public, secret):
            return public, secret
    raise ValueError(f"{path} is damaged: a key is {KEY_CHARACTERS} characters of Z85")


def _create(path: Path, content: bytes, mode: int) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
