"""Documents as the texts that `rank` reads."""

from collections.abc import Collection, Mapping, Sequence
from html import escape

from irseg_client.engines.records import Document, text_of
from irseg_protocol.limits import MAX_REQUEST_BYTES, RANKED_CHARACTERS


def candidate_texts(
    documents: Sequence[Document], fields: Mapping[str, float], html: Collection[str]
) -> list[str]:
    """The heaviest field comes first, where a title is expected. With any `html`, all are pages."""
    names = sorted(fields, key=lambda name: -fields[name])
    # One character more than is read shows that a text goes on.
    longest = MAX_REQUEST_BYTES // 5 // len(documents) if html else RANKED_CHARACTERS + 1

    def piece(document: Document, name: str) -> str:
        text = text_of(document, name, name in html)[:longest]
        return escape(text) if html and name not in html else text

    joint = "<p>" if html else "\n"
    return [joint.join([piece(each, name) for name in names])[:longest] for each in documents]
