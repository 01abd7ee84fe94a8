"""CURVE keys, and the ZAP handler without which ZeroMQ would admit any client."""

import logging
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import zmq
from zmq.auth import load_certificate
from zmq.auth.asyncio import AsyncioAuthenticator

from irseg_daemon.config import Curve
from irseg_daemon.errors import SetupError
from irseg_protocol.sockets import are_keys

log = logging.getLogger(__name__)

# A refused client may try again many times a second, so refusals are logged no more often.
REFUSAL_LOG_SECONDS = 10.0


class ServerKeys(NamedTuple):
    server_secret: bytes
    clients: frozenset[bytes]


def read_keys(curve: Curve) -> ServerKeys:
    path = curve.server_key
    _, secret = _read_certificate(path)
    if secret is None:
        raise SetupError(f"{path} holds no secret key. Name the .key_secret file", path)
    if path.stat().st_mode & stat.S_IROTH:
        log.warning("%s can be read by every user. Run chmod 600 on it", path)
    return ServerKeys(secret, frozenset(_read_certificate(each)[0] for each in curve.client_keys))


def _read_certificate(path: Path) -> tuple[bytes, bytes | None]:
    try:
        with suppress(ValueError, IndexError):
            public, secret = load_certificate(path)
            if are_keys(public, secret):
                return public, secret
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror or 'No such file'}", path) from None
    raise SetupError(f"{path} is not a ZeroMQ certificate. `irsegctl keygen` makes one", path)


class Gate:
    """Admits the clients whose public keys are allowed, for as long as they are."""

    def __init__(self, keys: ServerKeys) -> None:
        self.server_secret, self._allowed = keys
        self.revoked: frozenset[bytes] = frozenset()  # Their connections may still be open.
        self._quiet_until = 0.0

    def allow(self, keys: frozenset[bytes]) -> None:
        self._allowed, self.revoked = keys, (self.revoked | self._allowed) - keys

    def is_revoked(self, frame: zmq.Frame) -> bool:
        try:
            # The handshake's answer gave the key as the User-Id, which a client cannot override.
            return str(frame.get("User-Id")).encode() in self.revoked
        except zmq.ZMQError:  # It came over ipc.
            return False

    @contextmanager
    def guarding(self, context: zmq.Context[zmq.Socket[bytes]]) -> Iterator[None]:
        """Answer handshakes on the running loop. Enter this before binding, and leave it last."""
        authenticator = AsyncioAuthenticator(context)
        authenticator.configure_curve_callback(credentials_provider=self)
        authenticator.start()
        try:
            yield
        finally:
            authenticator.stop()

    def callback(self, _domain: str, key: bytes) -> bool:
        """pyzmq calls this for each CURVE handshake, with the client's key in Z85."""
        if key in self._allowed:
            return True
        if monotonic() >= self._quiet_until:
            self._quiet_until = monotonic() + REFUSAL_LOG_SECONDS
            log.warning("refused a client whose key is not in client_keys: %s", key.decode())
        return False
