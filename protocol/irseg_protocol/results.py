"""The results of the operations: plain dicts, the same from the engine and from a client."""

from typing import Annotated, Any, Generic, NotRequired, TypedDict, TypeVar

# Packed integers: a NumPy array from the engine, and an `array.array` from a client.
Numbers = TypeVar("Numbers")
NUMBER_COLUMNS = frozenset(["starts", "ends", "positions"])


class Offsets(TypedDict):
    """Where each item stands. Offsets are half-open, and index the text as it was given.

    They count in `offset_unit`. In a page they index the source, and in bytes the decoded text.
    Starts never decrease, and each is less than its end.
    """

    starts: Annotated[list[int], "The offset at which each item starts."]
    ends: Annotated[list[int], "The offset just after each item."]


class Segmentation(TypedDict):
    """Words are slices of the visible text. White space between them is dropped, and no more."""

    words: Annotated[list[str], "The words, in order. None holds a newline."]
    starts: NotRequired[Annotated[list[int], "With `offsets`, as in `Offsets`."]]
    ends: NotRequired[Annotated[list[int], "With `offsets`, as in `Offsets`."]]
    tags: NotRequired[Annotated[list[str], "With `tags`: each word's part of speech."]]


class Analysis(Offsets):
    """Index terms, with the offsets of the text that each stands for."""

    terms: Annotated[list[str], "The folded terms. None is empty or holds a newline."]
    positions: Annotated[
        list[int],
        "They never decrease, and punctuation leaves one empty. "
        "Of the terms that share one, phrases are made of the last.",
    ]


class PackedOffsets(TypedDict, Generic[Numbers]):
    """`Offsets` as arrays."""

    starts: Numbers
    ends: Numbers


class PackedSegmentation(TypedDict, Generic[Numbers]):
    """A `Segmentation` as UTF-8 joined by newlines, and arrays."""

    words: bytes
    starts: NotRequired[Numbers]
    ends: NotRequired[Numbers]
    tags: NotRequired[bytes]


class PackedAnalysis(PackedOffsets[Numbers]):
    """An `Analysis` as UTF-8 joined by newlines, and arrays."""

    terms: bytes
    positions: Numbers


class TokenColumns(TypedDict):
    """The terms of an `Analysis` as tokens, one on each line.

    A token is a term's first 60 characters. Each ASCII character but 0-9 and a-z is written as its
    hexadecimal number between underscores, so c++ becomes `c_2b__2b_`.
    """

    parts: Annotated[str, "One for each position, and 。 for punctuation. Phrases are sought here."]
    words: Annotated[str, "Every term but syllables, and lone characters from U+2E80 on."]
    sounds: Annotated[str, "Syllables in an order that serves phrases, if `phonetic` is set."]


class Clause(TypedDict):
    """It matches a document that holds one of its terms or phrases. Only the terms score."""

    required: Annotated[bool, "Whether a search for all the words needs it."]
    # Each pair is a list of two, which only a tuple's type can describe.
    terms: Annotated[list[tuple[str, float]], "Each term with its weight."]
    phrases: Annotated[list[list[str]], "Terms that must stand at consecutive positions."]
    prefixes: NotRequired[
        Annotated[
            list[list[str]],
            "With `prefix` or `phonetic`: more phrases, in which an item that ends in `*` stands "
            "for any term that starts so.",
        ]
    ]


class Expansion(TypedDict):
    """A document's score is the sum of weight times BM25 over the terms of all clauses."""

    clauses: Annotated[list[Clause], "None, if the query has nothing to search for."]
    pairs: NotRequired[
        Annotated[
            list[tuple[str, str, float]],
            "Two terms and a weight. Where they stand side by side, they score as a phrase.",
        ]
    ]
    quoted: NotRequired[
        Annotated[
            list[list[str]],
            "With `syntax`: phrases that every search needs. A newline stands for punctuation.",
        ]
    ]
    excluded: NotRequired[
        Annotated[
            list[list[str]], "With `syntax`: phrases that no document may hold, as in `quoted`."
        ]
    ]


class Plan(TypedDict, total=False):
    """Without a `dialect`, it has the first five fields, which are made of look-ups.

    A look-up is a column of `tokens`, a colon, and tokens that must stand there in a row, as in
    `parts:羽 绒`. A token that ends in `*` stands for any that starts so.
    """

    conditions: Annotated[list[list[str]], "Each is met by any of its look-ups, in any field."]
    at_least: Annotated[int, "How many of them a document must meet. If 0, nothing is found."]
    scores: Annotated[dict[str, float], "A score is the sum of weight times BM25 over these."]
    quoted: Annotated[list[str], "A document must also hold all of these."]
    excluded: Annotated[list[str], "It must hold none of these."]
    query: Annotated[dict[str, Any], "For `opensearch`, so that the result is a search's body."]
    sql: Annotated[str, "A SELECT of each match's id and `score`, the best first."]
    parameters: Annotated[
        Any, "SQLite's, by name. PostgreSQL's SQL needs none, so its list is empty."
    ]


class Definition(TypedDict, total=False):
    """What to do once, before documents are added."""

    mappings: Annotated[dict[str, Any], "For `opensearch`, so that the result creates an index."]
    sql: Annotated[str, "It makes SQLite's table, or adds columns and triggers to PostgreSQL's."]
    columns: Annotated[dict[str, list[str]], "For each field's `parts`, `words` and `sounds`."]


class Ranking(TypedDict):
    """The texts that are worth showing, best first."""

    order: Annotated[list[int], "Each one's place in `texts`, from 0."]
    scores: Annotated[list[float], "From 0 to 1. Only a text that is exactly the query has 1."]


class Highlighting(TypedDict):
    """Removing the marks from a page gives back the page exactly."""

    marked: Annotated[str, "The text with its marks."]
    spans: Annotated[
        list[tuple[int, int]], "The start and end of each mark, counted as in `Offsets`."
    ]
    snippets: Annotated[list[str], "Marked and escaped passages of visible text, the best first."]


class KeywordList(TypedDict):
    """The best comes first. Of two that score the same, the one that the text has first does."""

    keywords: Annotated[list[str], "Words and phrases, as the visible text first writes them."]
    weights: Annotated[list[float], "Each one's score as a share of the best, above 0 and up to 1."]


class Fingerprints(TypedDict):
    """When the model's or a dictionary's changes, documents must be indexed again."""

    model: Annotated[str, "Of the model, and of the rules that make terms."]
    user_dicts: Annotated[str | None, "Of the unnamed dictionaries, if there are any."]
    dictionaries: Annotated[dict[str, str | None], "Of each named one, with the unnamed ones."]
    synonyms: Annotated[str | None, "Synonyms change only queries, so they need no reindexing."]


class DaemonInfo(TypedDict):
    """What a daemon says of itself."""

    protocol: Annotated[int, "The version of the wire protocol."]
    version: Annotated[str, "The version of irseg."]
    methods: Annotated[list[str], "The requests that it answers."]
    segmenters: Annotated[list[str], "The values of the parameter `method`."]
    limits: Annotated[dict[str, int], "The sizes that it accepts."]
    fingerprints: Annotated[Fingerprints, "Of the files that it serves."]
