"""Mining raw text for words that the lexicon lacks."""

from irseg.discovery.mining import MIN_COUNT, NewWord, discover

__all__ = ["MIN_COUNT", "NewWord", "discover"]
