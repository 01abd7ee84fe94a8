"""Where HTTP may listen, and who may call it."""

import codecs
import hmac
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from importlib.util import find_spec
from ipaddress import ip_address

from irseg_daemon.config import Http
from irseg_daemon.errors import BindError, SetupError
from irseg_daemon.zeromq.binding import MAX_PORT
from irseg_protocol import InvalidRequestError, ServiceError

TOKEN_VARIABLE = "IRSEG_HTTP_TOKEN"

# Nothing slows a guesser down, so a token must be long.
_TOKEN = re.compile(rb"[!-~]{16,1024}")
_HOSTS = {"localhost": "127.0.0.1", "*": "0.0.0.0"}
# No one else's DNS can answer for these.
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d*)?", re.IGNORECASE)


class RefusalError(Exception):
    """A request that HTTP turns away with a status of its own. A string is an invalid request."""

    def __init__(self, status: HTTPStatus, error: ServiceError | str) -> None:
        self.status = status
        self.error = InvalidRequestError(error) if isinstance(error, str) else error


def check(settings: Http) -> bytes | None:
    """Return the token, or raise `SetupError` if HTTP cannot be served safely."""
    if not find_spec("aiohttp"):
        raise SetupError("serving HTTP needs aiohttp. Install the extra irseg[http]")
    host, _ = address(settings)
    token = _read_token(settings)
    if token is None and not ip_address(host).is_loopback:
        raise BindError(
            settings.bind,
            f"HTTP beyond loopback (127.0.0.1) needs a token. Set {TOKEN_VARIABLE}, "
            "or token_file in the [http] table of the configuration",
        )
    return token


def address(settings: Http) -> tuple[str, int]:
    host, _, port = settings.bind.rpartition(":")
    with suppress(ValueError):
        if 0 <= (number := 0 if port == "*" else int(port)) <= MAX_PORT:
            return str(ip_address(_HOSTS.get(host, host).strip("[]"))), number
    raise BindError(
        settings.bind,
        "HTTP needs HOST:PORT, such as 127.0.0.1:5580. The host is an IP address, localhost or *",
    )


def _read_token(settings: Http) -> bytes | None:
    if path := settings.token_file:
        try:
            token = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        except OSError as error:
            # The name is left out, in case it is the token itself.
            raise SetupError(f"cannot read http.token_file: {error.strerror}") from None
    elif TOKEN_VARIABLE in os.environ:
        token = os.fsencode(os.environ[TOKEN_VARIABLE])
    else:
        return None
    if not _TOKEN.fullmatch(token := token.strip()):
        raise SetupError(
            f"the token in {path or TOKEN_VARIABLE} must be 16 to 1,024 ASCII characters with no "
            "spaces. `openssl rand -hex 32` makes one",
            path=path,
        )
    return token


class Access:
    """A reload may replace `token`."""

    def __init__(self, token: bytes | None) -> None:
        self.token = token

    def admit(self, headers: Mapping[str, str]) -> None:
        # A browser adds these to what a page sends, and the page cannot remove them.
        if "Origin" in headers or headers.get("Sec-Fetch-Site", "none") != "none":
            raise RefusalError(
                HTTPStatus.FORBIDDEN,
                "web pages may not call irsegd; a program must send no Origin or Sec-Fetch-Site",
            )
        if self.token:
            scheme, _, given = headers.get("Authorization", "").partition(" ")
            is_right = hmac.compare_digest(given.strip().encode(errors="replace"), self.token)
            if not is_right or scheme.lower() != "bearer":
                raise RefusalError(
                    HTTPStatus.UNAUTHORIZED,
                    "the token is missing or wrong; add the header 'Authorization: Bearer TOKEN'",
                )
        elif not _LOOPBACK_HOST.fullmatch(headers.get("Host", "localhost")):
            # A page can point its own name at 127.0.0.1, and is then of the same origin.
            raise RefusalError(
                HTTPStatus.FORBIDDEN,
                "Host must be localhost, 127.0.0.1 or [::1], unless the daemon is given a token",
            )
