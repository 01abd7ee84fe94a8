"""An analysis as one list of terms for each position, which is what phrases are matched against."""

from irseg_protocol.results import Analysis

# Stands where punctuation was. An empty position would let a phrase's comma match any character.
# No term holds a newline, so text cannot imitate it.
GAP = "\n"


def terms_by_position(analysis: Analysis) -> list[list[str]]:
    """Group the terms. Each group ends with its part, of which phrases are made.

    大海，南 gives [["大海", "大"], ["海"], [GAP], ["南"]].
    """
    if isinstance(analysis["terms"], bytes):
        raise TypeError("the analysis is packed; call analyze without packed=True")
    groups: list[list[str]] = []
    previous = None
    for term, position in zip(analysis["terms"], analysis["positions"], strict=True):
        if position != previous:
            if previous is not None and position > previous + 1:
                groups.append([GAP])
            groups.append([])
            previous = position
        groups[-1].append(term)
    return groups
