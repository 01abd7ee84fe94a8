"""Quotes and minus signs in a query. Whatever is not well formed is plain text."""

import re
from typing import NamedTuple

from irseg.query.needs import Phrase, Term
from irseg.terms.term_list import PART, SIGNED

GAP = "\n"  # stands in a phrase for the position that punctuation leaves empty

# A minus starts a word, so Wi-Fi has none, and it is no sign of a number, as it is in -5℃.
_OPERATORS = re.compile(
    r"""(?P<minus>(?<!\S)-(?=[^\s\d-]))?
    (?: "(?P<straight>[^"]*)" | “(?P<curly>[^“”]*)” | 「(?P<corner>[^「」]*)」
      | (?(minus)(?P<bare>\S+)|(?!)) )""",
    re.VERBOSE,
)


class Parsed(NamedTuple):
    wanted: str  # the query without what it excludes
    quoted: list[str]
    excluded: list[str]


def parse(query: str) -> Parsed:
    quoted: list[str] = []
    excluded: list[str] = []

    def take(match: re.Match[str]) -> str:
        text = match[match.lastgroup or 0]
        (excluded if match["minus"] else quoted).append(text)
        return "\n" if match["minus"] else f"\n{text}\n"

    return Parsed(_OPERATORS.sub(take, query), quoted, excluded)


def as_phrase(terms: list[Term]) -> Phrase:
    """The phrase that finds the text of these terms. C++ alone is more than its part."""
    parts = [term for term in terms if term.role & PART] or terms
    if len(parts) == 1:
        return [next((term for term in terms if term.role & SIGNED), parts[0]).text]
    phrase: Phrase = []
    for part in parts:
        phrase += [GAP] * (part.position - parts[0].position - len(phrase))
        phrase.append(part.text)
    return phrase
