"""What word lists and synonym files share: rows, cells, kinds of cell, titles and messages."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from irseg.errors import InputError

log = logging.getLogger("irseg")

MAX_WARNINGS = 20  # for one file. The rest are counted.
MAX_LINE = 10_000  # A longer line belongs to another kind of file.
TITLE_LINES = 10  # how far down a title row is looked for
DELIMITERS = "\t,;，；"
INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
PADDING = " \xa0\u3000" + INVISIBLE
HAN = "[〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
SYLLABLE = r"[b-df-hj-np-tw-z]?+h?+[aeiouvüāáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ]{1,3}+(?:ng?+|r)?+[0-5]?+"
PINYIN = rf"(?i:'?{SYLLABLE}(?:[ '-]?{SYLLABLE})*'?)"
# Parts of speech as jieba and ICTCLAS write them, then as cutword and LAC do.
TAG = (
    r"[a-z]|[abdmnrtvz]g|a[dln]|df|mq|n[lrstwxz]|nr[12fjt]|nrfg|n[st]f|r[rz]|u[dgjlvz]|v[dilnq]|eng"
    r"|A[DS]|BA|C[CDS]|DE[CGRV]|DT|ETC|FW|[IJ]J|L[BC]|MSP|N[NRT]|O[DN]|P[NU]|S[BP]|V[ACEV]"
    r"|PER|LOC|ORG|TIME"
)
WORD_TITLE = (
    r"(?:key ?)?words?|terms?|tokens?|phrases?|entry|name|名[称稱]|[术術][语語]"
    r"|(?:[单單新原]|[关關][键鍵]|[标標][准準])?[词詞][语語条條汇彙组組]?"
)
VALUE_TITLE = (
    r"freq(?:uency)?|count|weight|tag|pos|pinyin|拼音|[词詞][频頻性]|[频頻][率次数數]|[权權]重"
)

_FIELD = re.compile(
    rf"((?:\d{{1,18}}|\d{{1,3}}(?:,\d{{3}}){{1,5}})(?:\.00?)?)|({TAG})|(?i:@force|@split)"
)
_BLANK = re.compile(rf"[\s{INVISIBLE}{DELIMITERS}]*+|sep=.?")
CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")

Lines = Iterable[tuple[int, str]]  # numbered, and without their endings


class Row(NamedTuple):
    number: int
    text: str


def kind(cell: str, word: str = "") -> Literal["count", "tag", "pinyin", "marker", "text"]:
    """What a cell holds. Pinyin has a syllable for each Chinese character of `word`."""
    if field := _FIELD.fullmatch(cell):
        return "count" if field[1] else "tag" if field[2] else "marker"
    if cell.isupper() or not re.fullmatch(PINYIN, cell):
        return "text"
    syllables = re.findall(SYLLABLE, cell.lower())
    return "pinyin" if len(syllables) == len(re.findall(HAN, word)) else "text"


def split_cells(line: str, delimiters: str, *, escapes: bool = False) -> list[str]:
    """Split as CSV, except that a quote is text unless a pair encloses a whole cell.

    With `escapes`, a backslash protects the next character, and both are kept.
    """
    escape = r"\\.(?!$)|" if escapes else ""
    cell = rf'(?: *"((?:[^"]|"")*+)" *?|((?:{escape}[^{delimiters}])*+))[{delimiters}]'
    cells = re.findall(cell, line + delimiters[0])
    return [(bare or quoted.replace('""', '"')).strip() for quoted, bare in cells]


class Reader:
    """Reads the rows of one file, and names the line in each message about it."""

    def __init__(self, name: str, is_title: Callable[[list[str]], bool]) -> None:
        self.name = name
        self.delimiter = ""
        self.titles: list[str] = []
        self._is_title = is_title
        self._title_row = ""
        self._warnings = 0

    def rows(self, lines: Lines) -> Iterator[Row]:
        """Yield the lines that are not blank, and refuse those that cannot be from a list."""
        for number, line in lines:
            row = Row(number, line.strip(PADDING))
            if "\0" in line:
                raise self.error(row, "holds a NUL. Save it as UTF-8, or name its encoding")
            if len(line) > MAX_LINE:
                raise self.error(row, "is too long. Give each word or rule its own line")
            if _BLANK.fullmatch(line) or row.text == self._title_row:
                continue
            if control := CONTROL.search(line):
                raise self.error(row, f"holds the control character {control[0]!r}. Remove it")
            if "\ufffd" in line:
                self.warn(row, "has lost a character in a change of encoding. Type it again")
            yield row

    def below_title(self, head: list[Row]) -> list[Row]:
        """Skip a title, which is the first row or the first with columns, and any caption."""
        for index, row in enumerate(head):
            delimiter = next((each for each in DELIMITERS if each in row.text), " ")
            cells = split_cells(row.text, delimiter)
            filled = [cell for cell in cells if cell]
            has_columns = delimiter != " " and len(filled) > 1
            # Without columns, every part must be a title: Microsoft Word is a word.
            parts = row.text.strip(DELIMITERS).split()
            is_plain = index == 0 and all(self._is_title([part]) for part in parts)
            if self._is_title(filled) if has_columns else is_plain:
                if has_columns:
                    self.delimiter, self.titles, self._title_row = delimiter, cells, row.text
                for skipped in head[: index + 1]:
                    self.warn(skipped, "was skipped as a title or its caption")
                return head[index + 1 :]
            if has_columns:
                break
        return head

    def warn(self, row: Row, message: str) -> None:
        self._warnings += 1
        if self._warnings <= MAX_WARNINGS:
            log.warning("%s", self.error(row, message))

    def error(self, row: Row, message: str) -> InputError:
        message = f"{self.name}, line {row.number}: {row.text[:60]!r} {message}"
        return InputError(message, path=self.name, line=row.number)

    def finish(self) -> None:
        if (unshown := self._warnings - MAX_WARNINGS) > 0:
            log.warning("%s: %d more lines were skipped or doubtful", self.name, unshown)
