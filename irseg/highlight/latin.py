"""What makes two Latin words the same token: their stem, or how they sound."""

import re
import unicodedata
from functools import lru_cache

import jellyfish
import Stemmer

# As in the index, Wi-Fi is wifi and 1,000 is 1000, but 3.14 is not 314.
_JOINERS = re.compile(r"(?<=[^\W\d])[-_&'’.](?=\w)|(?<=\d)[-_&'’.](?=[^\W\d])|(?<=\d),(?=\d)")
_POSSESSIVE = ("'s", "’s")
_STEMS_KEPT = 4096
_LONGEST = 50  # No English word is longer, and the cache stays small.


class LatinKeys:
    """Not safe to share between threads, as a stemmer is not."""

    def __init__(self) -> None:
        self._stem = lru_cache(_STEMS_KEPT)(Stemmer.Stemmer("english", 0).stemWord)

    def stem(self, word: str) -> str:
        if not word.isalnum():
            word = _JOINERS.sub("", word[:-2] if word.endswith(_POSSESSIVE) else word)
        return str(self._stem(word)) if word.isalpha() and len(word) <= _LONGEST else word

    def sound(self, word: str) -> str:
        """Soundex for a word in the Latin alphabet. Numbers and C++ match only themselves."""
        letters = plain_letters(_JOINERS.sub("", word))
        return jellyfish.soundex(letters) if letters.isascii() and letters.isalpha() else word


def plain_letters(word: str) -> str:
    """Without accents or tone marks."""
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
