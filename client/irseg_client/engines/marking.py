"""The marked text of a page of hits: whole fields, and snippets."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from html import escape
from html.parser import HTMLParser
from typing import Any

from irseg_client.engines.records import Document, text_of
from irseg_client.engines.values import listed

Highlight = Callable[..., Any]  # the operation, with the query and its options given
_UNSEEN = {"script", "style", "template", "title"}


def snippets_of(
    document: Document,
    fields: Mapping[str, float],
    html: Sequence[str],
    count: int,
    mark: Highlight,
) -> list[str]:
    """From the fields with hits, the lightest first: a page shows the title anyway."""
    marked = [
        mark(text, snippets=count, html=name in html)
        for _, name in sorted((weight, name) for name, weight in fields.items())
        if (text := text_of(document, name, name in html))
    ]
    with_hits = [each for each in marked if each["spans"]] or marked[:1]
    return [snippet for each in with_hits for snippet in each["snippets"]][:count]


def marked_field(value: object, is_html: bool, mark: Highlight) -> str | list[str]:
    """A list gives a list. Of a page, only the text is given, so that none of its markup runs."""
    texts = ["" if each is None else str(each) for each in listed(value)]
    if is_html:
        pre, post = secrets.token_hex(8), secrets.token_hex(8)
        pages = (_Text(each["marked"]) for each in mark(texts=texts, html=True, pre=pre, post=post))
        marked = [x.escaped().replace(pre, "<mark>").replace(post, "</mark>") for x in pages]
    else:
        marked = [each["marked"] for each in mark(texts=texts)]
    return marked if isinstance(value, list) else marked[0]


class _Text(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self._pieces, self._unseen = list[str](), ""
        self.feed(page)
        self.close()

    def escaped(self) -> str:
        return escape("".join(self._pieces).strip())

    def handle_starttag(self, tag: str, _: object) -> None:
        self._unseen = self._unseen or tag * (tag in _UNSEEN)

    def handle_endtag(self, tag: str) -> None:
        self._unseen *= tag != self._unseen

    def handle_data(self, data: str) -> None:
        self._pieces.append("" if self._unseen else data)
