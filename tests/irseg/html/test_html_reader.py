"""The reader's text and source map, by example and against lexbor, a real HTML5 parser."""

import re
from html import unescape
from html.entities import html5
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from irseg.html.reader import PIECE, Reader
from irseg.html.source import SourceMap
from irseg.text.alphabet import from_code_points
from irseg.text.document import Document

PAGES = Path(__file__).parents[4] / "shared/data/html"
HIDDEN = {"script", "style", "template", "iframe", "noembed", "noframes"}


def read(page):
    """The visible text, and each character's start, end and markability."""
    text, source = Document(len(page)), SourceMap(len(page))
    length = Reader().read_page(page, text, source)
    columns = (each[:length].tolist() for each in (source.starts, source.ends, source.markable))
    return from_code_points(text.chars[:length]), list(zip(*columns, strict=True))


def parse(page):
    # lexbor has scripting off. With it on, noscript is read just as noframes is.
    return LexborHTMLParser(re.sub("(?i)(?<=[</])noscript", "noframes", page))


def parsed_text(node):
    if node.tag == "-text":
        return node.text_content
    if node.tag in HIDDEN:
        return ""
    return "".join(map(parsed_text, node.iter(include_text=True)))


def squeezed(text):
    return re.sub("[ \t\n\f\r]", "", text)


def check_against_parser(page):
    text, ranges = read(page)
    tree = parse(page)
    assert squeezed(text) == squeezed(parsed_text(tree.root))
    assert ranges == sorted(ranges, key=lambda each: each[0])
    # Mark all that may be marked: each mark must become an element, and change nothing else.
    spans = sorted({(start, end) for start, end, markable in ranges if markable})
    parts, at = [], 0
    for start, end in spans:
        parts += page[at:start], "<x-mark>", page[start:end], "</x-mark>"
        at = end
    marked = parse("".join(parts) + page[at:])
    assert squeezed(parsed_text(marked.root)) == squeezed(text)
    assert len(marked.css("x-mark")) == len(spans)
    assert not marked.css(":is(svg, math, select, option) x-mark")


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("", ""),
        ("\ufeff<!DOCTYPE html>图<b>书</b><my-tag>馆", "图书馆"),
        ("<ul> <li>上 </li>\r\n <li> 海<br>口<td>岸", "上\n海\n口\n岸"),
        ("New\r\n\t<i> York&#10;", "New York"),
        ("<pre>\n甲\r\n\r\n乙  丙</pre>丁\n戊", "甲\n乙 丙\n丁戊"),
        ("甲 乙\r\n  丙\nA\n丁\n<b>戊</b>", "甲 乙丙 A 丁 戊"),
        ("<textarea>甲\n<b>&lt;</TEXTAREA x='>'>乙", "甲\n<b><\n乙"),
        ("<title>甲\n</titles></title>乙", "甲 </titles>\n乙"),
        ('<a b="1>2" c=\'3>4\' d=5"6>甲<a =">乙', "甲乙"),
        ("甲<!-->乙<!--->丙<!--!>-->丁<!-- --!>戊<?php ?>己</ x>庚</>辛<!--壬", "甲乙丙丁戊己庚辛"),
        ("<script><!--<script></script>甲--></script>乙<script><!--</script>丙", "乙丙"),
        ("<noscript><p>甲</noscript><iframe>乙</iframe><xmp><b>&lt;</xmp>", "<b>&lt;"),
        ("甲<template><p>乙<template></template>丙</template>丁", "甲丁"),
        ("<![CDATA[甲]]><svg><style/><![CDATA[乙<b>]]><style>丙</style></svg>", "乙<b>"),
        ("<div><svg></div><script>'<p>甲'</script>乙", "乙"),
        ("<svg><mi><![CDATA[甲]]><template>乙</template><desc><script>'<p>'</script>", "甲"),
        ("1 < 2 <3 <", "1 < 2 <3 <"),
        ("甲\0乙<title>\0", "甲乙\n\ufffd"),
        ("&notit; &notin; &amp &nope; &#x; &", "¬it; ∉ & &nope; &#x; &"),
        ("&#20013&#X6587;&#128;&#1;&#0;&#xD800;&#99999999999999999999", "中文€\x01" + "\ufffd" * 3),
        ("<ruby>汉<rp>(<rt>hàn<rp>)</rp>字<rt><b>zì</b></ruby>表", "汉字表"),
        ("<p><ruby>汉<rt>hàn<p>字", "汉\n字"),
        ("<plaintext></plaintext>", "</plaintext>"),
        ("甲<a href='乙", "甲"),
    ],
)
def test_visible_text(page, text):
    assert read(page)[0] == text


@pytest.mark.parametrize(
    "page",
    [
        "<title>否</title>是<textarea>否</textarea><xmp>否</xmp>是<plaintext>否",
        "<select>否<option>否<option>否</select>是<datalist><option>否</datalist>是",
        "<select><template></select></template>否</select>是",
        "<svg><svg></svg>否<foreignObject><p>否</p></foreignObject></svg>是<svg/>是",
        "<math><mi>否</mi></math>是<svg>否<p>是",
        "<svg>" * 100 + "</svg>" * 99 + "否</svg>是",
    ],
)
def test_where_marks_may_go(page):
    text, ranges = read(page)
    assert text.replace("\n", "") == re.sub("[^是否]", "", page)
    assert [markable for *_, markable in ranges] == [char == "是" for char in text]


def test_source_ranges():
    assert read("<p>a \n&fjlig;<p>𠮷") == (
        "a fj\n𠮷",
        [(3, 4, 1), (4, 6, 1), (6, 13, 1), (6, 13, 1), (16, 16, 0), (16, 17, 1)],
    )


def test_every_named_entity():
    page = "|".join(f"&{name}" for name in html5)
    assert read(page)[0] == re.sub("[\t\n]", " ", unescape(page))


def test_nothing_is_lost_between_pieces():
    body = "&CounterClockwiseContourIntegral;<script>甲</script>乙 \n&#x4e19;<!--丁-->"
    for padding in range(PIECE - 120, PIECE + 2):
        text, ranges = read(f"<!--{'x' * (padding - 7)}-->{body}")
        assert text == "∳乙丙"
        assert [end - padding for _, end, _ in ranges] == [33, 52, 62]


def markup(fragments):
    return st.lists(st.sampled_from(fragments), max_size=30).map("".join)


def tags(names):
    return [tag for name in names.split() for tag in (f"<{name}>", f"</{name}>", f"<{name}/>")]


BROKEN = [
    *"<>/!?-=\"' \n\r\0&#;]a1x文𠮷",
    *["<!--", "-->", "--!>", "</", "<a ", "<!DOCTYPE", "<![CDATA[", "]]>", "<script", "</SCRIPT"],
    *["&amp", "&not", "&notin;", "&#", "&#x", "&#150", "&nvlt;"],
    *tags("p b div pre script style title textarea xmp noframes template"),
]
FOREIGN = [
    *["文", "字", "<![CDATA[据]]>", "<script>1</script>", "<style>2</style>", "<title>3</title>"],
    *["<p>", "</p>", "<br>", "<div>", "</div>", "<g>", "</g>", "<svg>", "</svg>", "<svg/>"],
]


@settings(derandomize=True, deadline=None, max_examples=600)
@given(markup(BROKEN) | markup(FOREIGN))
def test_broken_markup_reads_as_a_parser_reads_it(page):
    check_against_parser(page)


@pytest.mark.skipif(not PAGES.is_dir(), reason="the saved pages are not beside the checkout")
def test_saved_pages_read_as_a_parser_reads_them():
    paths = sorted(PAGES.glob("*.html"))
    assert paths
    for path in paths:
        # Markup is ASCII in all of them, so what the other characters become does not matter.
        check_against_parser(path.read_bytes().decode("utf-8-sig", "replace"))
