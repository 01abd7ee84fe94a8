"""Keywords, in the forms that `jieba.analyse` gives. One method ranks them for both classes."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any, ClassVar, NoReturn

from irseg.files import StrPath, read_lines
from irseg.jieba import posseg
from irseg.jieba.tokenizer import Text, Tokenizer, UnsupportedError, decode, dt
from irseg.keywords.candidates import CAPACITY
from irseg.operations.keywords import Keywords
from irseg_protocol.limits import MAX_KEYWORDS


class KeywordExtractor:
    # The engine leaves out the function words of Chinese and English by itself.
    STOP_WORDS: ClassVar[set[str]] = set()

    def __init__(self) -> None:
        self.tokenizer: Tokenizer | posseg.POSTokenizer = dt
        self.stop_words = set(self.STOP_WORDS)

    def set_stop_words(self, stop_words_path: StrPath) -> None:
        """Add the words of a file, one on each line."""
        self.stop_words.update([line.strip() for _, line in read_lines(stop_words_path)])

    def _extract(
        self,
        sentence: Text,
        count: int | None,
        with_weight: bool,
        allowed_flags: Iterable[str] | None,
        with_flag: bool,
    ) -> list[Any]:
        text, flags = decode(sentence), set(allowed_flags or ())
        snapshot = self.tokenizer.vocabulary.snapshot(text)
        tags = [tag for tag in snapshot.dictionary.tags if flags & posseg.flags_for(tag)]
        if flags and not tags:
            return []
        is_limited = count is not None and 0 < count <= MAX_KEYWORDS
        options = {
            "count": count if is_limited else MAX_KEYWORDS,
            "phrases": False,
            "allowed_tags": tags or None,
            "stop_words": frozenset(self.stop_words).union(snapshot.parts),
        }
        job = snapshot.engine.prepare("keywords", options)
        if not is_limited:  # A program can ask for every word, though a request cannot.
            job = Keywords(job.resources, job.options._replace(count=CAPACITY))
        found = job.run(text)
        words = found["keywords"][: count or None]
        if flags and with_flag:
            # A word can have several flags in one text. One that is allowed comes last and wins.
            pairs = sorted(posseg.tagged(snapshot, text), key=lambda each: each.flag in flags)
            flag_of = {each.word: each.flag for each in pairs}
            words = [posseg.pair(word, flag_of[word]) for word in words]
        return list(zip(words, found["weights"], strict=False)) if with_weight else list(words)


class TFIDF(KeywordExtractor):
    def __init__(self, idf_path: StrPath | None = None) -> None:
        super().__init__()
        if idf_path:
            self.set_idf_path(idf_path)

    def set_idf_path(self, idf_path: StrPath) -> NoReturn:
        raise UnsupportedError(
            "irseg takes the rarity of words from its model and reads no IDF file. Remove it, and "
            "leave the common words of your field out with set_stop_words"
        )

    def extract_tags(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Iterable[str] = (),
        withFlag: bool = False,
    ) -> list[Any]:
        return self._extract(sentence, topK, withWeight, allowPOS, withFlag)


class TextRank(KeywordExtractor):
    def textrank(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Iterable[str] = ("ns", "n", "vn", "v"),
        withFlag: bool = False,
    ) -> list[Any]:
        return self._extract(sentence, topK, withWeight, allowPOS, withFlag)

    extract_tags = textrank


def ChineseAnalyzer(*arguments: Any, **options: Any) -> Any:
    """An analyzer for Whoosh, which only this imports."""
    return import_module("irseg.jieba.whoosh").chinese_analyzer(*arguments, **options)


default_tfidf, default_textrank = TFIDF(), TextRank()
extract_tags = tfidf = default_tfidf.extract_tags
textrank = default_textrank.textrank
set_idf_path = default_tfidf.set_idf_path


def set_stop_words(stop_words_path: StrPath) -> None:
    for extractor in default_tfidf, default_textrank:
        extractor.set_stop_words(stop_words_path)
