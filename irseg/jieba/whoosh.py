"""`ChineseAnalyzer`, for Whoosh and Haystack. A schema pickles the tokenizer by its name."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from whoosh import analysis
from whoosh.lang.porter import stem

from irseg.jieba.tokenizer import dt

STOP_WORDS = frozenset([*analysis.STOP_WORDS, *"的了和"])


class ChineseTokenizer(analysis.Tokenizer):  # type: ignore[misc]
    def __call__(self, text: str, **options: Any) -> Iterator[Any]:
        """The words of search mode, without lone letters, digits and signs."""
        token = analysis.Token(**options)
        for word, start, end in dt.tokenize(text, mode="search"):
            if len(word.strip()) > 1 or (word.isalpha() and not word.isascii()):
                token.text = token.original = word
                token.pos, token.startchar, token.endchar = start, start, end
                yield token


def chinese_analyzer(
    stoplist: Iterable[str] = STOP_WORDS,
    minsize: int = 1,
    stemfn: Callable[[str], str] = stem,
    cachesize: int = 50_000,
) -> Any:
    words = ChineseTokenizer() | analysis.LowercaseFilter()
    kept = words | analysis.StopFilter(stoplist, minsize)
    return kept | analysis.StemFilter(stemfn, cachesize=cachesize)
