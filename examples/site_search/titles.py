"""The kind and the title of a page."""

from contextlib import suppress
from html.parser import HTMLParser

# Room for a heading. A page with no line breaks would otherwise be its own title.
MAX_TITLE = 60

# A title stands near the top, and the standard parser is slow on some broken markup.
SEARCHED_CHARACTERS = 20_000


def is_html(path: str) -> bool:
    return path.lower().endswith((".htm", ".html"))


def title_of(path: str, text: str) -> str:
    """Return a web page's title or heading, or a text's first line, or else the path."""
    if is_html(path):
        finder = _TitleFinder()
        with suppress(AssertionError):  # How the parser refuses a malformed `<![` section.
            finder.feed(text[:SEARCHED_CHARACTERS])
        title = " ".join(finder.title.split())
    else:
        title = text.lstrip().partition("\n")[0].strip("# \t")
    return title[:MAX_TITLE] or path


class _TitleFinder(HTMLParser):
    """Collects the first `title` or `h1` that has any text."""

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self._inside: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("title", "h1") and not self.title.strip():
            self._inside = tag

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside:
            self._inside = None

    def handle_data(self, data: str) -> None:
        if self._inside:
            self.title += data
