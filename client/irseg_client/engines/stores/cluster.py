"""Requests to an OpenSearch or Elasticsearch server, in which a partial answer is an error."""

import json
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from opensearchpy import OpenSearch, exceptions
from urllib3 import Timeout

from irseg_client.engines.opensearch import Json

# How long the server may be silent: when asked what it holds, when it searches, when it writes.
LOOK_SECONDS, SEARCH_SECONDS, WRITE_SECONDS = 10, 30, 120
_CONNECT_SECONDS = 5
_SCROLL_LIFE = "10m"  # between two pages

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
        self.kind = error.get("type")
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
        timeout: Any = Timeout(connect=_CONNECT_SECONDS, read=wait)
        try:
            answer = self._transport.perform_request(method, f"/{path}", params, body, timeout)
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

    def bulk(self, alias: str, lines: list[str]) -> None:
        """If the alias is gone, this fails. By default it would make an index of that name."""
        wanted = "items.*.error,items.*.status"
        body = "\n".join([*lines, ""])
        answer = self.ask("POST", f"{alias}/_bulk", body, require_alias="true", filter_path=wanted)
        for item in answer["items"]:
            for outcome in item.values():
                if "error" in outcome:
                    raise RefusedError(outcome["status"], outcome["error"])

    def hits(self, index: str, body: Json | str, **params: str) -> list[Json]:
        params["allow_partial_search_results"] = "false"
        params["filter_path"] = "timed_out,_shards.fail*,hits.hits._score,hits.hits.fields"
        answer = self.ask("POST", f"{index}/_search", body, SEARCH_SECONDS, **params)
        return list(answer.get("hits", {}).get("hits", ()))

    def pages(self, index: str, body: Json) -> Iterator[list[Json]]:
        """All the hits, as they were at the start."""
        params = {"scroll": _SCROLL_LIFE, "allow_partial_search_results": "false"}
        answer = self.ask(
            "POST", f"{index}/_search", body | {"sort": "_doc"}, WRITE_SECONDS, **params
        )
        scroll = {"scroll_id": answer["_scroll_id"]}
        try:
            while hits := answer["hits"]["hits"]:
                yield hits
                answer = self.ask("POST", "_search/scroll", scroll | {"scroll": _SCROLL_LIFE})
                scroll = {"scroll_id": answer["_scroll_id"]}
        finally:
            with suppress(ServerError):  # It also ends by itself.
                self.ask("DELETE", "_search/scroll", scroll, LOOK_SECONDS)
