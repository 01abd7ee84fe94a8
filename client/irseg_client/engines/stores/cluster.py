"""Requests to an OpenSearch or Elasticsearch server, in which a partial answer is an error."""

import json
import random
import time
from base64 import b64encode
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from opensearchpy import OpenSearch, exceptions
from urllib3 import Timeout

from irseg_protocol.dialects.opensearch import Json

# How long the server may be silent: when asked what it holds, when it searches, when it writes.
LOOK_SECONDS, SEARCH_SECONDS, WRITE_SECONDS = 10, 30, 120
_CONNECT_SECONDS = 5
_FIRST_PAUSE_SECONDS = 0.05
_IN_HITS = "timed_out,_shards.fail*,hits.hits._score,hits.hits.fields,hits.hits.sort"
_BULK_BYTES = 4 << 20  # Small managed servers take 10 MiB in a request.

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class ServerError(Exception):
    """The server did not do all that it was asked."""


class RefusedError(ServerError):
    """It answered with an error, whose type is `kind`."""

    def __init__(self, status: object, error: Any) -> None:
        if isinstance(error, dict):
            error = (error.get("root_cause") or [error])[0]
        else:
            error = {"type": "error", "reason": str(error)[:200]}
        self.kind, self.status = error.get("type"), status
        self.is_busy = status == HTTPStatus.TOO_MANY_REQUESTS
        super().__init__(f"the server answered {status}, {self.kind}: {error.get('reason')}")


class Cluster:
    def __init__(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        # To the last @, since people leave a password's own @, / and # unescaped.
        credentials, _, address = rest.rpartition("@")
        if not (parts := urlsplit(f"//{address}")).hostname or parts.query:
            raise ValueError("the URL must be like https://user:password@host:9200")
        headers = {}
        if credentials:
            user, _, password = credentials.partition(":")
            secret = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
            headers["authorization"] = f"Basic {secret}"
        # A rebuild reads on one connection while it writes on another.
        client = OpenSearch(f"{scheme}://{address}", headers=headers, max_retries=0, pool_maxsize=2)
        self._transport = client.transport

    def close(self) -> None:
        self._transport.close()

    def ask(
        self, method: str, path: str, body: Any = None, wait: float = WRITE_SECONDS, **params: str
    ) -> Any:
        """A server that says it is busy has done nothing, and is asked again."""
        pauses = _pauses(wait)
        while True:
            try:
                return self._ask_once(method, path, body, wait, params)
            except RefusedError as error:
                if not (error.is_busy and next(pauses, False)):
                    raise

    def _ask_once(self, method: str, path: str, body: Any, wait: float, params: Json) -> Any:
        timeout: Any = Timeout(connect=_CONNECT_SECONDS, read=wait)
        try:
            answer = self._transport.perform_request(method, f"/{path}", {**params}, body, timeout)
        except exceptions.ConnectionTimeout:
            raise ServerError(f"the server did not answer in {wait} seconds") from None
        except exceptions.ConnectionError as error:
            raise ServerError(f"cannot reach the server: {error.info}") from None
        except exceptions.TransportError as error:
            cause = error.info.get("error") if isinstance(error.info, dict) else None
            raise RefusedError(error.status_code, cause or error.error) from None
        except exceptions.SerializationError:
            answer = None
        if not isinstance(answer, dict):
            raise ServerError("the answer is not that of OpenSearch or Elasticsearch")
        if (shards := answer.get("_shards", {})).get("failed"):
            raise RefusedError("in part", shards.get("failures", [{}])[0].get("reason"))
        if answer.get("timed_out") or answer.get("acknowledged") is False:
            raise ServerError("the server ran out of time")
        return answer

    def bulk(self, alias: str, actions: list[bytes]) -> None:
        """If the alias is gone, this fails. By default it would make an index of that name."""
        params: Json = {"require_alias": "true", "filter_path": "items.*.error,items.*.status"}
        for unsent in _in_requests(actions):
            pauses = _pauses(WRITE_SECONDS)
            while unsent:
                answer = self.ask("POST", f"{alias}/_bulk", b"".join(unsent), **params)
                refused = {
                    action: RefusedError(outcome["status"], outcome["error"])
                    for action, item in zip(unsent, answer["items"], strict=True)
                    for outcome in item.values()
                    if "error" in outcome
                }
                worst = min(refused.values(), key=lambda error: error.is_busy, default=None)
                if worst and not (worst.is_busy and next(pauses, False)):
                    raise worst
                unsent = list(refused)

    def hits(self, index: str, body: Json | str, **params: str) -> list[Json]:
        params["allow_partial_search_results"] = "false"
        params["filter_path"] = _IN_HITS
        answer = self.ask("POST", f"{index}/_search", body, SEARCH_SECONDS, **params)
        return list(answer.get("hits", {}).get("hits", ()))


def _in_requests(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    request: list[bytes] = []
    size = 0
    for action in actions:
        if request and size + len(action) > _BULK_BYTES:
            yield request
            request, size = [], 0
        request.append(action)
        size += len(action)
    yield request


def _pauses(wait: float) -> Iterator[bool]:
    """Sleep ever longer, up to about half of `wait` in all."""
    pause = _FIRST_PAUSE_SECONDS
    while pause < wait / 4:
        time.sleep(pause * random.uniform(0.5, 1))
        yield True
        pause *= 2
