"""Serve the results page and the indexed pages, on loopback only."""

import sqlite3
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote

from examples.site_search.index import SiteError, SiteIndex
from examples.site_search.results import PAGES, error_page, results_page
from examples.site_search.titles import is_html
from irseg_client import InvalidParamsError, ServiceError
from irseg_client.engines import SearchEngineError

# Any other name means that a web site has pointed its own at this machine, to read the index.
LOCAL_NAMES = ("127.0.0.1", "localhost")

# An indexed page may be anyone's, so nothing that is served runs scripts or fetches anything.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'"


class SiteServer(ThreadingHTTPServer):
    """Listens once it has been created. Port 0 takes a free one."""

    def __init__(self, site: SiteIndex, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.site = site
        self.url = f"http://127.0.0.1:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer

    def do_GET(self) -> None:
        if self.headers.get("Host", "").partition(":")[0] not in LOCAL_NAMES:
            self.send_error(HTTPStatus.MISDIRECTED_REQUEST)
            return
        path, _, fields = self.path.partition("?")
        query, section = (parse_qs(fields).get(name, [""])[0] for name in ("q", "section"))
        site = self.server.site
        try:
            if path == "/":
                self._send(HTTPStatus.OK, results_page(site, query.strip(), section))
            elif (page := site.page(unquote(path.removeprefix(PAGES)))) is not None:
                self._send(HTTPStatus.OK, page, "text/html" if is_html(path) else "text/plain")
            else:
                self.send_error(HTTPStatus.NOT_FOUND)
        except InvalidParamsError as error:
            self._send(HTTPStatus.BAD_REQUEST, error_page(query, str(error)))
        except (SiteError, SearchEngineError, ServiceError, sqlite3.Error) as error:
            self._send(HTTPStatus.SERVICE_UNAVAILABLE, error_page(query, str(error)))

    def _send(self, status: HTTPStatus, text: str, kind: str = "text/html") -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)
