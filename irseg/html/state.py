"""All that the reader remembers between two pieces of a page. Its size is fixed."""

from typing import Annotated, Any

import numpy as np

from irseg.html.names import ELEMENT_COUNT, Names, load_names
from irseg.jit import I64, U8, Array, Bundle

# The tokenizer's modes. Looking ahead stands in for the standard's many short-lived states.
(
    START,
    DATA,
    RCDATA,  # title and textarea: entities, but no tags
    RAW_TEXT,
    PLAINTEXT,
    CDATA,
    NUMBER,  # the digits of a numeric entity
    SCRIPT,
    ESCAPED_SCRIPT,  # after <!--
    DOUBLE_ESCAPED_SCRIPT,  # after <!-- and <script
    COMMENT,
    BOGUS_COMMENT,  # also a doctype, which ends in the same way
    TAG_NAME,
    BEFORE_ATTRIBUTE,
    ATTRIBUTE_NAME,
    BEFORE_VALUE,
    QUOTED_VALUE,
    UNQUOTED_VALUE,
) = range(18)

# What is owed before the next visible character.
NO_GAP, SPACE_GAP, LINE_GAP = range(3)

# Only elements with a known name count, and real drawings nest a handful of those.
MAX_FOREIGN_DEPTH = 32

STATE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "mode",
            "text_mode",  # to which a numeric entity returns
            "node",  # of the tag name so far, in the trie of elements
            "is_end_tag",
            "quote",
            "raw_element",  # whose end tag ends the raw text, or 0
            "number",
            "radix",
            "number_start",
            "foreign_depth",
            "in_annotation",
            "hidden",
            "markable",
            "has_text",
            "gap",
            "gap_start",
            "gap_end",
            "gap_markable",
            "gap_wraps",  # Does it hold a line end?
            "wide_end",  # of the last character, if that is Chinese
            "origin",  # the source offset of the piece
            "length",  # of the visible text
        )
    ]
)
State = Any  # a record of STATE, which kernels pass by reference


class PageState(Bundle):
    names: Names
    state: Annotated[Array, STATE]
    open_counts: I64  # for each HTML element, its start tags less its end tags
    foreign: U8  # the open elements of SVG and MathML, outermost first

    def __init__(self) -> None:
        super().__init__(
            names=load_names(),
            state=np.zeros(1, STATE),
            open_counts=np.zeros(ELEMENT_COUNT, np.int64),
            foreign=np.zeros(MAX_FOREIGN_DEPTH, np.uint8),
        )

    def reset(self) -> None:
        self.state.fill(0)
        self.open_counts.fill(0)
