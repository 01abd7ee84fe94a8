"""The results page. Every piece of text in it is escaped, here or by `highlight`."""

from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

from examples.site_search.index import SiteIndex
from irseg_client import Client
from irseg_client.engines import Hit

PAGES = "/pages/"
SNIPPETS = 2


def results_page(site: SiteIndex, client: Client, query: str) -> str:
    """Show the pages that hold all the query's words or, without any, those that hold some."""
    hits = site.search(query, snippets=SNIPPETS)
    summary = f"{len(hits)} 个结果" if query else ""
    if query and not hits:
        hits = site.search(query, "any", snippets=SNIPPETS)
        summary = "没有完全匹配的页面，以下是相近的结果" if hits else "没有找到相关页面"
    return _page(query, summary, "".join(_result(client, hit, query) for hit in hits))


def error_page(query: str, message: str) -> str:
    return _page(query, message, "")


def _page(query: str, summary: str, results: str) -> str:
    template = Template(Path(__file__).with_name("results.html").read_text(encoding="utf-8"))
    return template.substitute(query=escape(query), summary=escape(summary), results=results)


def _result(client: Client, hit: Hit, query: str) -> str:
    path = str(hit["id"])
    title = client.highlight(hit["document"]["title"], query, syntax=True)["marked"]
    snippets = filter(None, (_without_title(each, title) for each in hit["snippets"]))
    return (
        f'<li><cite>{escape(path)}</cite><a href="{PAGES}{quote(path)}">{title}</a>'
        f"<p>{' … '.join(snippets)}</p></li>\n"
    )


def _without_title(snippet: str, title: str) -> str:
    """A snippet has a line for each block, and those that repeat the title add nothing."""
    return " ".join(line for line in snippet.splitlines() if _unmarked(line) != _unmarked(title))


def _unmarked(marked: str) -> str:
    return marked.replace("<mark>", "").replace("</mark>", "").lstrip("# ")
