"""What word lists and synonym files share: lines, cells, kinds of column, and reports."""

import logging
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from irseg.errors import InputError

log = logging.getLogger("irseg")

Lines = Iterable[tuple[int, str]]  # numbered, and without their endings

# Further warnings about one file are only counted, so that they cannot flood a log.
MAX_WARNINGS = 20
# Room for the longest word and any notes beside it. A longer line belongs to another kind of file.
MAX_LINE = 10_000
_SHOWN_CHARACTERS = 60

INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
DELIMITERS = "\t,;，；"
HAN = "〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"

COUNT = re.compile(r"(\d{1,18}|\d{1,3}(?:,\d{3}){1,5})(?:\.0{1,2})?")
# Parts of speech as jieba and ICTCLAS write them, then as cutword and LAC do.
TAG = re.compile(
    r"[a-z]|[abdmnrtvz]g|a[dln]|df|mq|n[lrstwxz]|nr[12fjt]|nrfg|n[st]f|r[rz]|u[dgjlvz]|v[dilnq]|eng"
    r"|A[DS]|BA|C[CDS]|DE[CGRV]|DT|ETC|FW|[IJ]J|L[BC]|MSP|N[NRT]|O[DN]|P[NU]|S[BP]|V[ACEV]"
    r"|PER|LOC|ORG|TIME"
)
_VOWELS = "[aeiouvüāáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ]"
SYLLABLE = rf"[b-df-hj-np-tw-z]?+h?+{_VOWELS}{{1,3}}+(?:ng?+|r)?+[0-5]?+"
PINYIN = re.compile(rf"'?{SYLLABLE}(?:[ '-]?{SYLLABLE})*'?", re.IGNORECASE)

WORD_TITLE = re.compile(
    r"(key ?)?words?|terms?|tokens?|phrases?|entry|name|名[称稱]"
    r"|([单單新原]|[关關][键鍵]|[标標][准準])?[词詞][语語条條汇彙组組]?|[术術][语語]",
    re.IGNORECASE,
)
VALUE_TITLE = re.compile(
    r"freq(uency)?|count|weight|tag|pos|pinyin|拼音|[词詞][频頻性]|[频頻][率次数數]|[权權]重",
    re.IGNORECASE,
)

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")
_BLANK = re.compile(rf"[\s{INVISIBLE}{DELIMITERS}]*+|sep=.?")
_HAN = re.compile(f"[{HAN}]")
_SYLLABLE = re.compile(SYLLABLE, re.IGNORECASE)


class Row(NamedTuple):
    number: int
    text: str


class Report:
    """Words the messages about one file, each of which names its line."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._warnings = 0

    def warn(self, row: Row, message: str) -> None:
        self._warnings += 1
        if self._warnings <= MAX_WARNINGS:
            log.warning("%s", self._locate(row, message))

    def error(self, row: Row, message: str) -> InputError:
        return InputError(self._locate(row, message))

    def finish(self) -> None:
        if (unshown := self._warnings - MAX_WARNINGS) > 0:
            log.warning("%s: %d more lines were skipped or doubtful", self._name, unshown)

    def check(self, row: Row) -> None:
        """Refuse a line that cannot be from a list."""
        if "\0" in row.text:
            raise self.error(
                row, "holds a NUL, as UTF-16 does. Save it as UTF-8, or name its encoding"
            )
        if len(row.text) > MAX_LINE:
            raise self.error(
                row, f"has over {MAX_LINE:,} characters. Give each word or rule its own line"
            )
        if control := _CONTROL.search(row.text):
            raise self.error(row, f"holds the control character {control[0]!r}. Remove it")
        if "\ufffd" in row.text:
            self.warn(row, "has lost a character in a change of encoding. Type it again")

    def _locate(self, row: Row, message: str) -> str:
        return f"{self._name}, line {row.number}: {show(row.text)} {message}"


def show(text: str) -> str:
    return repr(text[:_SHOWN_CHARACTERS]) + ("..." if len(text) > _SHOWN_CHARACTERS else "")


def is_blank(line: str) -> bool:
    """Whether a line is empty, a row of empty cells, or Excel's note of its delimiter."""
    return bool(_BLANK.fullmatch(line))


def is_pinyin(text: str, word: str) -> bool:
    """Whether a text is pinyin, with a syllable for each Chinese character of a word."""
    return bool(PINYIN.fullmatch(text)) and len(_SYLLABLE.findall(text)) == len(_HAN.findall(word))


def split_cells(line: str, delimiters: str, *, escapes: bool = False) -> list[str]:
    """Split a line as CSV, in which a quote is text unless a pair encloses a whole cell.

    The `csv` module takes one delimiter, and drops quotes that a person typed. With `escapes`, a
    backslash protects the next character, and both are kept.
    """
    cells = _cell_pattern(delimiters, escapes).findall(line + delimiters[0])
    return [(bare or quoted.replace('""', '"')).strip() for quoted, bare in cells]


@cache
def _cell_pattern(delimiters: str, escapes: bool) -> re.Pattern[str]:
    # A backslash that ends the line must not take the delimiter that split_cells adds.
    escape = r"\\.(?!$)|" if escapes else ""
    quoted = r' *"((?:[^"]|"")*+)" *?'
    return re.compile(rf"(?:{quoted}|((?:{escape}[^{delimiters}])*+))[{delimiters}]")
