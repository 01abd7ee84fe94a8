"""Every operation and parameter, declared once.

The wire's checks, the daemon's dispatch and the commands' flags read this. The methods of the
engine and the clients, the Node.js types and docs/api.md are written from it by `make generate`.
"""

from dataclasses import replace

from irseg_protocol import results
from irseg_protocol.charsets import ERRORS
from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.limits import (
    MAX_BATCH_TEXTS,
    MAX_CANDIDATES,
    MAX_FIELDS,
    MAX_HITS,
    MAX_KEYWORDS,
    MAX_LISTED,
    MAX_MARK,
    MAX_QUERY,
    MAX_SNIPPETS,
    RANKED_CHARACTERS,
)

TEXT = Parameter("text", str, None, "The text: a string, or bytes in `encoding`.")
TEXTS = Parameter(
    "texts",
    list,
    None,
    "A batch, in place of `text`. The result is then a list of results.",
    maximum=MAX_BATCH_TEXTS,
)
QUERY = Parameter(
    "query", str, None, "The query, as the user typed it.", maximum=MAX_QUERY, is_required=True
)

READING = (
    Parameter("html", bool, False, "The text is a web page, and only its visible text is read."),
    Parameter(
        "encoding",
        str,
        None,
        "The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser.",
    ),
    Parameter(
        "errors",
        str,
        "strict",
        "What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.",
        choices=ERRORS,
    ),
)
CUTTING = (
    Parameter(
        "method",
        str,
        "learned",
        "How to cut text into words.",
        choices=("learned", "cdt", "fmm", "bmm", "bigram", "char"),
    ),
    Parameter("dictionary", str, None, "The named dictionary to add to the unnamed ones."),
)
GRANULARITY = Parameter(
    "granularity",
    str,
    "full",
    "What the index holds: words with their parts, or words alone.",
    choices=("full", "words"),
)
OFFSET_UNIT = Parameter(
    "offset_unit",
    str,
    "codepoint",
    "What offsets count: utf8 suits Go and Rust, and utf16 suits Java and JavaScript.",
    choices=("codepoint", "utf8", "utf16"),
)
PACKED = Parameter(
    "packed",
    bool,
    False,
    "Make no object for each item: strings are UTF-8 joined by newlines, and numbers are arrays.",
)

REFLOW = Parameter(
    "reflow",
    bool,
    False,
    "The text came from a PDF or OCR, so line ends and letter spacing divide no words.",
)
PHONETIC = Parameter(
    "phonetic", bool, False, "Match by sound too: pinyin, its initials, homophones and Soundex."
)
TYPING = (
    Parameter("prefix", bool, False, "The last word of the query may be unfinished."),
    Parameter(
        "syntax", bool, False, "Quotes make a phrase, and a minus before a word excludes it."
    ),
)

STOP_WORDS = Parameter(
    "stop_words",
    list,
    None,
    "Words to leave out, in any script or case. In Python a `frozenset` is the quickest.",
    maximum=MAX_LISTED,
)
DROPPING = (Parameter("punctuation", bool, True, "Give punctuation marks as words."), STOP_WORDS)

CUT = Operation(
    "cut",
    "Cut a text into a list of words.",
    inputs=(replace(TEXT, is_required=True),),
    options=(*CUTTING, *READING, *DROPPING),
    result=list[str],
    positional=("text", "method"),
    shortcut_for=("segment", "words"),
)

SEGMENT = Operation(
    "segment",
    "Cut text into words, with their offsets if you ask.",
    inputs=(TEXT, TEXTS),
    options=(
        *READING,
        *CUTTING,
        Parameter("words", bool, True, "Give the words. Without them, give the offsets alone."),
        Parameter("offsets", bool, False, "Give the start and the end of each word."),
        Parameter("tags", bool, False, "Give each word's part of speech."),
        *DROPPING,
        OFFSET_UNIT,
        PACKED,
    ),
    result=results.Segmentation,
    variants={
        ("words", "packed"): results.PackedOffsets,
        ("words",): results.Offsets,
        ("packed",): results.PackedSegmentation,
    },
    is_streamed=True,
)

ANALYZE = Operation(
    "analyze",
    "Turn a document into index terms.",
    inputs=(TEXT, TEXTS),
    options=(
        *READING,
        REFLOW,
        GRANULARITY,
        replace(PHONETIC, help="Index sounds too, so that a query can match by them."),
        *CUTTING,
        OFFSET_UNIT,
        PACKED,
    ),
    result=results.Analysis,
    variants={("packed",): results.PackedAnalysis},
    is_streamed=True,
)

TOKENS = Operation(
    "tokens",
    "Turn a document into text for a search engine's white space tokenizer.",
    inputs=(TEXT, TEXTS),
    options=tuple(each for each in ANALYZE.options if each not in (OFFSET_UNIT, PACKED)),
    result=results.TokenColumns,
)

EXPAND = Operation(
    "expand",
    "Turn a query into weighted clauses, for an index that was analyzed with the same options.",
    inputs=(QUERY,),
    options=(
        GRANULARITY,
        PHONETIC,
        *TYPING,
        *CUTTING,
        Parameter(
            "covering",
            bool,
            True,
            "At the granularity `words`, also accept the longer words that hold a query word.",
        ),
    ),
    result=results.Expansion,
    positional=("query",),
)

DIALECT = Parameter(
    "dialect", str, None, "The search engine.", choices=("opensearch", "postgresql", "sqlite")
)
FIELDS = Parameter("fields", dict, None, "Each searched field's weight.", maximum=MAX_FIELDS)
TABLE = Parameter("table", str, None, "For SQL: the table.")

PLAN = Operation(
    "plan",
    "Turn a query into what a search engine takes, for an index that was filled by `tokens`.",
    inputs=(QUERY,),
    options=(
        *EXPAND.options,
        Parameter(
            "homophones",
            bool,
            True,
            "With `phonetic`, a word is also met by others that sound like it. Pinyin always is.",
        ),
        Parameter("match", str, "all", "How many of its words to ask for.", ("all", "most", "any")),
        DIALECT,
        FIELDS,
        TABLE,
        Parameter("limit", int, 10, "For PostgreSQL: the most hits to give.", maximum=MAX_HITS),
        Parameter("id_column", str, "id", "For PostgreSQL: the column that names a hit."),
        Parameter(
            "where",
            str,
            "true",
            "For PostgreSQL: SQL that a row must meet before the limit applies. It is inserted as "
            "it is, so never take it from a user.",
        ),
    ),
    result=results.Plan,
    positional=("query",),
)

MAPPING = Operation(
    "mapping",
    "Give what prepares a search engine for `tokens` and `plan`.",
    inputs=(replace(DIALECT, is_required=True),),
    options=(FIELDS, TABLE),
    result=results.Definition,
    positional=("dialect",),
)

FUZZY = Parameter("fuzzy", bool, True, "Allow errors in a hit.")
MATCHING = (*READING, REFLOW, FUZZY, PHONETIC, *TYPING)

CANDIDATES = replace(
    TEXTS,
    help=f"The candidates. The first {RANKED_CHARACTERS:,} visible characters of each are read.",
    maximum=MAX_CANDIDATES,
    is_required=True,
)
SCORES = Parameter(
    "scores", list, None, "Each text's score in the first stage.", (), MAX_CANDIDATES, items=float
)
KEEP = Parameter(
    "keep", int, 0, "So many of the first texts are never left out.", (), MAX_CANDIDATES
)

RANK = Operation(
    "rank",
    "Order candidate texts for a query, and leave out those that are not worth showing.",
    inputs=(CANDIDATES, QUERY, SCORES, KEEP),
    options=(*MATCHING, *CUTTING),
    result=results.Ranking,
    positional=("query", "texts"),
)

HIGHLIGHT = Operation(
    "highlight",
    "Mark where a text matches a query, and choose its best passages.",
    inputs=(TEXT, TEXTS, QUERY),
    options=(
        *MATCHING,
        Parameter(
            "pre",
            str,
            "<mark>",
            "What opens a mark. It is inserted as it is, so never take it from a user.",
            maximum=MAX_MARK,
        ),
        Parameter("post", str, "</mark>", "What closes a mark.", maximum=MAX_MARK),
        Parameter("escape", bool, True, "Escape plain text as HTML in `marked`."),
        Parameter("snippets", int, 0, "How many passages to give.", maximum=MAX_SNIPPETS),
        *CUTTING,
        OFFSET_UNIT,
    ),
    result=results.Highlighting,
    positional=("text", "query"),
)

KEYWORDS = Operation(
    "keywords",
    "Find the words and phrases that say what a text is about.",
    inputs=(TEXT, TEXTS),
    options=(
        Parameter("count", int, 10, "The most keywords to give.", maximum=MAX_KEYWORDS),
        Parameter("phrases", bool, True, "Give phrases of up to four words as well as words."),
        Parameter(
            "allowed_tags",
            list,
            None,
            "Parts of speech, of which every word of a keyword must have one.",
            maximum=MAX_LISTED,
        ),
        STOP_WORDS,
        *READING,
        *CUTTING,
    ),
    result=results.KeywordList,
    positional=("text", "count"),
)

OPERATIONS = {
    each.name: each
    for each in (CUT, SEGMENT, ANALYZE, TOKENS, EXPAND, PLAN, MAPPING, RANK, HIGHLIGHT, KEYWORDS)
}
# Those that the daemon serves and the commands offer.
SERVED = {name: each for name, each in OPERATIONS.items() if each.shortcut_for is None}
