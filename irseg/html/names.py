"""The names of elements and entities, and what each means to the reader."""

from collections.abc import Iterable
from functools import cache
from html import unescape
from html.entities import html5
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import Annotated

import numpy as np

from irseg.jit import U8, U16, Array, Bundle, as_int, inline

# An element's traits.
(
    BLOCK,  # separates the text before it from the text after
    VOID,
    HIDDEN,
    RAW,  # holds text with neither tags nor entities
    ESCAPABLE,  # holds text with entities
    ANNOTATION,
    LEAVES_FOREIGN,  # its start tag closes any open SVG or MathML
    HOLDS_HTML_IN_SVG,
    HOLDS_HTML_IN_MATH,
    FOREIGN_BLOCK,
) = (1 << bit for bit in range(10))
HOLDS_HTML = HOLDS_HTML_IN_SVG | HOLDS_HTML_IN_MATH

_TRAITS = {
    BLOCK: """address article aside blockquote body br button caption center col colgroup datalist
        dd details dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2
        h3 h4 h5 h6 head header hgroup hr html iframe legend li listing main marquee math menu nav
        ol optgroup option p plaintext pre search section select summary svg table tbody td
        textarea tfoot th thead title tr ul xmp""",
    VOID: "br col embed frame hr img input meta",
    HIDDEN: "iframe noembed noframes noscript script style template",
    RAW: "iframe noembed noframes noscript style xmp",
    ESCAPABLE: "textarea title",
    ANNOTATION: "rp rt rtc",
    LEAVES_FOREIGN: """b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6
        head hr i img li listing menu meta nobr ol p pre ruby s small span strike strong sub sup
        table tt u ul var""",
    HOLDS_HTML_IN_SVG: "desc foreignobject title",
    HOLDS_HTML_IN_MATH: "mi mn mo ms mtext",
    FOREIGN_BLOCK: "annotation desc foreignobject text",
    0: "a font label rb",
}
# An element's number is its place here. Every other name is 0, an inline element.
_ELEMENTS = ("", *sorted({name for names in _TRAITS.values() for name in names.split()}))
ELEMENT_COUNT = len(_ELEMENTS)

BR, DATALIST, LISTING, MATH, OPTION, P, PLAINTEXT_ELEMENT, PRE = map(
    _ELEMENTS.index, ["br", "datalist", "listing", "math", "option", "p", "plaintext", "pre"]
)
RB, RUBY, SCRIPT_ELEMENT, SELECT, SVG, TEMPLATE, TITLE = map(
    _ELEMENTS.index, ["rb", "ruby", "script", "select", "svg", "template", "title"]
)

DEAD, ROOT = 0, 1
_ALPHABET = "\0" + ascii_letters + digits + ";"
_ASCII = 128

# Numeric entities in this range are read as Windows-1252.
FIRST_CONTROL, LAST_CONTROL = 0x80, 0x9F


class NameTree(Bundle):
    columns: U8  # for each ASCII character; column 0 leads to DEAD
    children: Annotated[Array, np.dtype(("<u2", len(_ALPHABET)))]
    values: U16  # for each node, the number of the name that ends there, or 0

    def __init__(self, names: Iterable[str], ignore_case: bool) -> None:
        columns = np.zeros(_ASCII, np.uint8)
        columns[list(_ALPHABET.encode())] = range(len(_ALPHABET))
        if ignore_case:
            columns[list(ascii_uppercase.encode())] = columns[list(ascii_lowercase.encode())]
        edges: dict[tuple[int, int], int] = {}
        ends = []
        for name in names:
            node = ROOT
            for char in name.encode():
                node = edges.setdefault((node, char), ROOT + 1 + len(edges))
            ends.append(node)
        children = np.zeros((ROOT + 1 + len(edges), len(_ALPHABET)), np.uint16)
        parents, chars = np.array(list(edges)).T
        children[parents, columns[chars]] = list(edges.values())
        values = np.zeros(len(children), np.uint16)
        values[ends] = range(len(ends))
        super().__init__(columns=columns, children=children, values=values)


class Names(Bundle):
    elements: NameTree
    traits: U16
    entities: NameTree
    expansions: Annotated[Array, np.dtype(("<i4", 2))]  # the second is 0 for one character
    controls: U16


@cache
def load_names() -> Names:
    traits = np.zeros(ELEMENT_COUNT, np.uint16)
    for trait, names in _TRAITS.items():
        traits[[_ELEMENTS.index(name) for name in names.split()]] |= trait
    expansions = [[*map(ord, text.ljust(2, "\0"))] for text in ["", *html5.values()]]
    controls = [ord(unescape(f"&#{code};")) for code in range(FIRST_CONTROL, LAST_CONTROL + 1)]
    return Names(
        elements=NameTree(_ELEMENTS, ignore_case=True),
        traits=traits,
        entities=NameTree(["", *html5], ignore_case=False),
        expansions=np.array(expansions, np.int32),
        controls=np.array(controls, np.uint16),
    )


@inline
def child(trie: NameTree, node: int, char: int) -> int:
    return as_int(trie.children[node, trie.columns[char]]) if char < _ASCII else DEAD
