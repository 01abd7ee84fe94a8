"""The results page. Every piece of text in it is escaped, here or by `Index`."""

from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote, urlencode

from examples.site_search.index import SiteIndex
from irseg_client.engines import Hit

PAGES = "/pages/"
SNIPPETS = 2


def results_page(site: SiteIndex, query: str, section: str) -> str:
    """Show the best pages, with how many there are in all and in each section."""
    found = site.search(
        query,
        "close",
        filter={"section": section} if section else None,
        snippets=SNIPPETS,
        highlight=["title"],
        total=True,
        facets=["section"],
    )
    summary = f"{found['total']} 个结果" if found["hits"] else "没有找到相关页面" * bool(query)
    if found["hits"] and found["hits"][0]["matched"] != "all":
        summary = "没有完全匹配的页面，以下是相近的结果"
    links = {f"{name} {count}": name for name, count in found["facets"]["section"].items()}
    sections = "".join(
        f'<a href="/?{escape(urlencode({"q": query, "section": name}))}">{escape(label)}</a>'
        for label, name in (links | ({"全部": ""} if section else {})).items()
    )
    return _page(query, summary, sections, "".join(map(_result, found["hits"])))


def error_page(query: str, message: str) -> str:
    return _page(query, message, "", "")


def _page(query: str, summary: str, sections: str, results: str) -> str:
    template = Template(Path(__file__).with_name("results.html").read_text(encoding="utf-8"))
    return template.substitute(
        query=escape(query), summary=escape(summary), sections=sections, results=results
    )


def _result(hit: Hit) -> str:
    path, title = str(hit["id"]), str(hit["highlights"]["title"])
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
