"""Quotes and minus signs in a query. Whatever is not well formed is plain text."""

import re
from itertools import groupby

from irseg.query.plan import Phrase, Term
from irseg.terms.term_list import PART, SIGNED
from irseg_protocol.tokens import GAP

# A minus starts a word, so Wi-Fi has none, and it is no sign of a number, as it is in -5℃.
_OPERATORS = re.compile(
    r"""(?P<minus>(?<!\S)-(?=[^\s\d-]))?
    (?: "(?P<straight>[^"]*)" | “(?P<curly>[^“”]*)” | 「(?P<corner>[^「」]*)」
      | (?(minus)(?P<bare>\S+)|(?!)) )""",
    re.VERBOSE,
)


def parse(query: str) -> tuple[str, list[str], list[str]]:
    """The query without what it excludes, then what it quotes, and what it excludes."""
    quoted: list[str] = []
    excluded: list[str] = []

    def take(match: re.Match[str]) -> str:
        text = match[match.lastgroup or 0]
        (excluded if match["minus"] else quoted).append(text)
        return "\n" if match["minus"] else f"\n{text}\n"

    return _OPERATORS.sub(take, query), quoted, excluded


def as_phrase(terms: tuple[Term, ...]) -> Phrase:
    """The phrase that finds the text of these terms. C++ alone is more than its part."""
    parts = [term for term in terms if term.role & PART] or terms
    if len(parts) == 1:
        return (next((term for term in terms if term.role & SIGNED), parts[0]).text,)
    phrase: list[str] = []
    for part in parts:
        phrase += [GAP] * (part.position - parts[0].position - len(phrase))
        phrase.append(part.text)
    return tuple(phrase)


def without_gaps(quote: Phrase) -> list[Phrase]:
    """A clause's phrases have no gaps, so each stretch between two is required by itself."""
    return [tuple(items) for is_gap, items in groupby(quote, GAP.__eq__) if not is_gap]
