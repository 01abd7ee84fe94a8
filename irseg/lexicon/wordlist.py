"""Word lists: a word on each line, then optionally its frequency, its tag and a marker.

This one reader takes the files of jieba, IK, THUOCL and cutword, and those that Notepad or a
spreadsheet saves. Each line that is not blank gives an entry, a warning or an error.
"""

import csv
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from irseg.errors import InputError
from irseg.files import StrPath, read_lines
from irseg.segment.limits import MAX_USER_WORD

log = logging.getLogger("irseg")

FORCE, SPLIT = "@force", "@split"

# Further warnings about one file are only counted, so that they cannot flood a log.
MAX_WARNINGS = 20
# Room for the longest word and any notes beside it. A longer line belongs to another kind of file.
MAX_LINE = 10_000
# A title row is looked for this far down, below any caption.
TITLE_LINES = 10
_SHOWN_CHARACTERS = 60

# Parts of speech as jieba and ICTCLAS write them, then as cutword and LAC do.
_TAG = (
    r"[a-z]|[abdmnrtvz]g|a[dln]|df|mq|n[lrstwxz]|nr[12fjt]|nrfg|n[st]f|r[rz]|u[dgjlvz]|v[dilnq]|eng"
    r"|A[DS]|BA|C[CDS]|DE[CGRV]|DT|ETC|FW|[IJ]J|L[BC]|MSP|N[NRT]|O[DN]|P[NU]|S[BP]|V[ACEV]"
    r"|PER|LOC|ORG|TIME"
)
_NUMBER = r"\d{1,18}"
_WIDE = "\u2e80"  # Chinese starts here. After other scripts, a space is likely to be in the word.
_PADDING = " \t\xa0\u3000\u200b\u200e\u200f\u2060\ufeff"
_DELIMITERS = "\t,;\uff0c\uff1b"

# The forms that need no thought, and which make up nearly all of a large list.
_ORDINARY = re.compile(
    rf"""([^\s"'“#/@{_DELIMITERS}{_PADDING}\x00-\x1f\x7f-\x9f\ufffd]{{1,{MAX_USER_WORD}}}+)"""
    rf"(?:(?<=[{_WIDE}-\U0010ffff]) ({_NUMBER})(?: ({_TAG}))?| *\t({_NUMBER})(?:\t([A-Za-z]+))?)?"
)
_KNOWN_TAG = re.compile(_TAG)
_COLUMN_TAG = re.compile(r"[A-Za-z][A-Za-z\d_-]*")
_FREQUENCY = re.compile(rf"({_NUMBER}|\d{{1,3}}(?:,\d{{3}}){{1,5}})(?:\.0{{1,2}})?")
_ENDS_IN_THOUSANDS = re.compile(r"(?:^|\s)\d{1,3}(?:,\d{3})+$")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")
_COMMENT = re.compile(r"(?:#+|//)(?:\s|$)|sep=.?$")
_QUOTED = re.compile(rf"""(?:"((?:[^"]|"")*+)"|“([^”]*)”|'([^']*)')(?=$|[\s{_DELIMITERS}])""")
_WORD_TITLE = re.compile(
    r"(key ?)?words?|terms?|tokens?|phrases?|entry|name|名[称稱]"
    r"|([单單新]|[关關][键鍵])?[词詞][语語条條汇彙组組]?|[术術][语語]",
    re.IGNORECASE,
)
_OTHER_TITLE = re.compile(
    r"freq(uency)?|count|weight|tag|pos|[词詞][频頻性]|[频頻][率次数數]|[权權]重", re.IGNORECASE
)


class Entry(NamedTuple):
    word: str
    frequency: int | None = None  # 0 asks for the word to be split
    tag: str = ""
    forced: bool = False
    line: int = 0


def read_word_list(path: StrPath, encoding: str = "utf-8") -> Iterator[Entry]:
    """Yield a file's entries. Doubtful lines are logged, and an unusable one is an InputError."""
    reader = _Reader(str(path))
    lines = read_lines(path, encoding)
    head = list(islice(lines, TITLE_LINES))
    # The first lines show which delimiter the file has, so they all get the closer look.
    for number, line in chain(reader.below_title(head), lines):
        if number > TITLE_LINES and not reader.word_column and (match := _ORDINARY.fullmatch(line)):
            word, count, tag, column_count, column_tag = match.groups("")
            count = count or column_count
            yield Entry(word, int(count) if count else None, tag or column_tag, False, number)
        elif entry := reader.read(number, line):
            yield entry
    if (unshown := reader.warnings - MAX_WARNINGS) > 0:
        log.warning("%s: %d more lines were skipped or read in one of two ways", path, unshown)


class _Reader:
    """Reads the lines of one file, and remembers what they show of its columns."""

    def __init__(self, name: str) -> None:
        self.warnings = 0
        self.word_column = 0
        self._name = name
        self._delimiter = ""
        self._title = ""
        self._number, self._line = 0, ""
        self._doubts: list[str] = []

    def below_title(self, head: list[tuple[int, str]]) -> list[tuple[int, str]]:
        """Take in the title row and any caption above it, and return the lines that follow."""
        captions: list[tuple[int, str]] = []
        for index, (number, line) in enumerate(head):
            text = line[:MAX_LINE].strip(_PADDING + _DELIMITERS)
            if not text:
                continue
            delimiter = next((each for each in _DELIMITERS if each in line), "")
            cells = [] if _COMMENT.match(text) else _cells(line[:MAX_LINE], delimiter or " ")
            filled = sum(map(bool, cells))
            # A lone title such as 词语 could be a word, so it must come first and have no quotes.
            is_first = all(_COMMENT.match(above) for _, above in captions)
            if _is_title(cells, delimiter) and (filled > 1 or (is_first and text[0] != '"')):
                for self._number, self._line in (*captions, (number, line)):
                    self._warn("was skipped as a title. If it is a word, put it in double quotes")
                self._delimiter, self._title = delimiter if filled > 1 else "", line
                if delimiter:
                    titles = [bool(_WORD_TITLE.fullmatch(cell)) for cell in cells]
                    self.word_column = titles.index(True) if any(titles) and filled > 1 else 0
                return head[index + 1 :]
            if any(map(_is_value, cells[1:])) and (delimiter or text[0] >= _WIDE):
                break
            captions.append((number, line))
        return head

    def read(self, number: int, line: str) -> Entry | None:
        self._number, self._line, self._doubts = number, line, []
        text = line.strip(_PADDING.replace("\t", ""))
        if "\0" in text:
            raise self._error("holds a NUL, as UTF-16 does. Save it as UTF-8, or name its encoding")
        if len(text) > MAX_LINE:
            raise self._error(f"has over {MAX_LINE:,} characters. Put one word on each line")
        if not text.strip(_PADDING + _DELIMITERS).strip():
            return None
        if _COMMENT.match(text.lstrip()) or (self._delimiter and line == self._title):
            self._warn(
                "was skipped as a comment or title. If it is a word, put it in double quotes"
            )
            return None
        if control := _CONTROL.search(text):
            raise self._error(f"holds the control character {control[0]!r}. Remove it")
        entry = self._entry(*self._fields(text))
        if self._doubts:
            self._warn(f"was read as {_describe(entry)}. {'. '.join(self._doubts)}")
        return entry

    def _fields(self, text: str) -> tuple[str, Sequence[str]]:
        """Part the word from the fields after it."""
        if self.word_column:
            word, *fields = _cells(text, self._delimiter)[self.word_column :] or [""]
            return word, fields
        bare = text.lstrip(_PADDING + _DELIMITERS)
        if (quoted := _QUOTED.match(bare)) and (bare[0] == '"' or "\t" not in bare):
            if quoted[1] is None:
                self._doubts.append('If its quotes are part of it, put it in "straight" ones')
            word = (quoted[1] or "").replace('""', '"') or quoted[2] or quoted[3] or ""
            rest = bare[quoted.end() :].strip(" ")
            if rest and rest[0] in _DELIMITERS:
                self._delimiter = rest[0]
                return word, _cells(rest, rest[0])
            return word, rest.split()
        if bare.startswith('"') and bare.count('"') == 1 and bare.split("\t")[0] != '"':
            raise self._error("opens a quote that it does not close. Close or remove it")
        if bare.startswith(('"', "#", "//")):
            self._doubts.append(
                "If that is right, put it in double quotes, with any inner one doubled"
            )
        return self._columns(text) or self._spaced(text)

    def _columns(self, text: str) -> tuple[str, Sequence[str]] | None:
        """Tabs always delimit. Commas and semicolons do where what follows them is no word."""
        for delimiter in _DELIMITERS:
            if delimiter not in text:
                continue
            cells = _cells(text, delimiter)
            word, *fields = [cell for cell in cells if cell] or [""]
            is_known = delimiter == self._delimiter
            if not cells[0] and fields and _FREQUENCY.fullmatch(word):
                return "", fields
            if not fields:
                return (word, ()) if is_known else self._lone_cell(word)
            is_number = delimiter == "," and _ENDS_IN_THOUSANDS.search(text)
            if is_known or delimiter == "\t" or (_is_value(fields[0]) and not is_number):
                self._delimiter = delimiter
                return word, fields
        return None

    def _lone_cell(self, cell: str) -> tuple[str, Sequence[str]]:
        """A cell among empty ones: a word, or a whole line of jieba's pasted into a sheet."""
        earlier = list(self._doubts)
        word, fields = self._spaced(cell)
        if self._doubts != earlier and all(field[0] != "@" for field in fields):
            self._doubts = earlier
            return cell, ()
        if fields:
            self._doubts.append("If it is all one word, put it in double quotes")
        return word, fields

    def _spaced(self, text: str) -> tuple[str, Sequence[str]]:
        """Strip a marker, a frequency and a tag from the end of a line without columns."""
        text, *note = re.split(r"\s#\s", text, maxsplit=1)
        parts = text.split()
        markers = [parts.pop()] if len(parts) > 1 and parts[-1].lower() in (FORCE, SPLIT) else []
        count, is_sure = _count_trailing_fields(parts)
        word = text.rsplit(None, count + len(markers))[0] if parts else ""
        if not is_sure or note:
            self._doubts.append("Put the word in double quotes, or a tab after it")
        elif any(each in word for each in _DELIMITERS):
            self._doubts.append("Put each word on a line of its own, or this one in double quotes")
        return word, [*parts[len(parts) - count :], *markers]

    def _entry(self, word: str, fields: Sequence[str]) -> Entry:
        frequency, tag, markers = None, "", set()
        for field in filter(None, fields):
            if field.lower() in (FORCE, SPLIT):
                markers.add(field.lower())
            elif frequency is None and (number := _FREQUENCY.fullmatch(field)):
                frequency = int(number[1].replace(",", ""))
            elif not tag and _COLUMN_TAG.fullmatch(field):
                tag = field
            elif not any(doubt.startswith("Correct") for doubt in self._doubts):
                self._doubts.append(
                    f"Correct or remove {_show(field)}, which is no frequency, tag or marker"
                )
        if SPLIT in markers:
            frequency = 0
        if frequency == 0 and FORCE in markers:
            raise self._error(f"both forces and splits its word. Remove {FORCE}, or 0 or {SPLIT}")
        return Entry(self._checked(word), frequency, tag, FORCE in markers, self._number)

    def _checked(self, word: str) -> str:
        while word != (stripped := word.strip().strip(_PADDING)):
            word = stripped
        if not word or word in (FORCE, SPLIT):
            raise self._error("has no word. Start it with one, or remove it")
        if len(word) > MAX_USER_WORD:
            raise self._error(
                f"has a word of over {MAX_USER_WORD} characters. Put one word on each line"
            )
        if "\ufffd" in word:
            self._doubts.append("Type it again, as a change of encoding has lost part of it")
        if " @" in word or word.endswith((FORCE, SPLIT)):
            self._doubts.append(f"A marker is {FORCE} or {SPLIT}, last on the line, after a space")
        return word.replace("\t", " ")

    def _warn(self, message: str) -> None:
        self.warnings += 1
        if self.warnings <= MAX_WARNINGS:
            log.warning("%s", self._locate(message))

    def _error(self, message: str) -> InputError:
        return InputError(self._locate(message))

    def _locate(self, message: str) -> str:
        return f"{self._name}, line {self._number}: {_show(self._line)} {message}"


def _count_trailing_fields(parts: Sequence[str]) -> tuple[int, bool]:
    """How many of a line's last parts are its frequency and tag, and whether that is certain."""
    # N is a number, T a known tag, t what jieba would take as a tag, and W anything else.
    kinds = "".join(map(_kind, parts[1:][-2:]))
    if kinds in ("NT", "Nt", "TN", "tN"):
        is_chinese = parts[-3][-1] >= _WIDE
        if kinds != "tN" or is_chinese:
            return 2, kinds == "NT" or (kinds == "TN" and is_chinese)
    if not kinds:
        return 0, True
    last, is_chinese = parts[-1], parts[-2][-1] >= _WIDE
    if kinds[-1] == "N":
        return 1, is_chinese and last.isdecimal()
    if kinds[-1] == "T":
        # Most single letters are likelier to end a word, as in 维生素 c, than to be its tag.
        is_sure = is_chinese and last.islower() and (len(last) > 1 or last in "nv")
        return int(is_chinese or last.islower()), is_sure
    if kinds[-1] == "t" and is_chinese:
        return 1, False
    # A number after Chinese may be a frequency that is malformed, or that has an odd tag.
    has_number = is_chinese and last.lstrip("+-")[:1].isdecimal()
    return 0, not (has_number or (kinds[0] == "N" and parts[-3][-1] >= _WIDE))


def _kind(part: str) -> str:
    if _FREQUENCY.fullmatch(part) and "." not in part:
        return "N"
    if _KNOWN_TAG.fullmatch(part):
        return "T"
    return "t" if re.fullmatch("[a-z_]+", part) else "W"


def _cells(text: str, delimiter: str) -> list[str]:
    row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
    return [cell.strip() for cell in row]


def _is_value(cell: str) -> bool:
    return bool(_FREQUENCY.fullmatch(cell) or _KNOWN_TAG.fullmatch(cell) or cell in (FORCE, SPLIT))


def _is_title(cells: Sequence[str], delimiter: str) -> bool:
    """With only spaces to go by, every part must be a title: Microsoft Word is a word."""
    filled = [cell for cell in cells if cell]
    if not filled or any(map(_is_value, filled)):
        return False
    titles = [
        _WORD_TITLE.fullmatch(cell) or (column > 0 and _OTHER_TITLE.fullmatch(cell))
        for column, cell in enumerate(filled)
    ]
    return any(titles) if delimiter else all(titles)


def _describe(entry: Entry) -> str:
    parts = [f"the word {_show(entry.word)}"]
    if entry.frequency is not None:
        parts.append(f"frequency {entry.frequency}" + ("" if entry.frequency else " (split)"))
    if entry.tag:
        parts.append(f"tag {_show(entry.tag)}")
    return ", ".join(parts)


def _show(text: str) -> str:
    return repr(text[:_SHOWN_CHARACTERS]) + ("..." if len(text) > _SHOWN_CHARACTERS else "")
