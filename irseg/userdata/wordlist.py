"""Word lists: a word on each line, then optionally its frequency, tag, pinyin and a marker.

Each line that is not blank gives an entry, a warning or an error.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from irseg.files import StrPath, read_lines
from irseg.segment.limits import MAX_USER_WORD
from irseg.userdata.rows import (
    COUNT,
    DELIMITERS,
    HAN,
    INVISIBLE,
    MAX_LINE,
    PINYIN,
    SYLLABLE,
    TAG,
    VALUE_TITLE,
    WORD_TITLE,
    Lines,
    Report,
    Row,
    is_blank,
    is_pinyin,
    log,
    show,
    split_cells,
)


class Effect(IntEnum):
    """What a line asks for. Fingerprints depend on these values."""

    LISTED = 0
    FORCED = 1
    SPLIT = 2


class Entry(NamedTuple):
    word: str
    frequency: int | None = None
    tag: str = ""
    effect: Effect = Effect.LISTED
    line: int = 0


MARKERS = {"@force": Effect.FORCED, "@split": Effect.SPLIT}
# A title row is looked for this far down, below any caption.
TITLE_LINES = 10

_PADDING = " \xa0\u3000" + INVISIBLE
_WIDE = "[\u2e80-\U0010ffff]"  # After other scripts, a space is likely to be in the word.
_COMMENT = re.compile(r"\s*(?:#+|//)(?:\s|$)")
_QUOTED = re.compile(rf"""(?:"((?:[^"]|"")*+)"|“([^”]*)”|'([^']*)')(?=$|[\s{DELIMITERS}])""")
_PINYIN_FIRST = re.compile(rf"(?=\S*['\d]|\w+ [a-z])({PINYIN.pattern})[ \t,]+([{HAN}]+)(?![^\s,])")
_PINYIN_PART = re.compile(rf"(?<!\S){PINYIN.pattern}(?!\S)|\S+", re.IGNORECASE)
_JIEBA_ENDING = re.compile(rf" (?:\d+ (?:{TAG.pattern})|@force|@split)$")
_THOUSANDS = re.compile(r"(?:^|\s)\d{1,3}(?:,\d{3})+$")
# Signs that an unquoted word has swallowed a column or a note. 维生素 C has not.
_SUSPECT = re.compile(
    rf"""^(?:["#]|//)|[{DELIMITERS}|]|@force|@split|\s[@#]"""
    rf"|{_WIDE}(?:\s(?![A-Z]$)|[/:=(][a-z\d])|\s{_WIDE}"
)
# The fields that can end a line without columns, and those that surely do, as `_kind` spells them.
_FIELDS = re.compile(r"(?<=C)(?:[NT]*P[NT]*|(?:TN)+|tN|[tU])$|(?:N[TUt]|[TU]N|N|T)$")
_SURE_FIELDS = re.compile(r".(?:N[TU])?|C(?:.*P.*|(?:[TU]N)+|N|T)")

# Shortcuts for the forms that make up nearly all of a large list. `_Parser` reads them alike.
_NUMBER = r"(\d{1,18}+)"
_PLAIN = (
    rf"""([^\s"'“#/@|:=({DELIMITERS}{INVISIBLE}\x00-\x1f\x7f-\x9f\ufffd]{{1,{MAX_USER_WORD}}}+)"""
    rf"(?:(?<={_WIDE}) (?!0){_NUMBER}(?: ({TAG.pattern}))?"
    rf"|(?: *\t *|(?<={_WIDE})DELIMITER){_NUMBER}(?:(?:\t|DELIMITER)([A-Z]++|{TAG.pattern}))?)?"
)
_WORD = rf"(?P<word>[{HAN}]{{2,{MAX_USER_WORD}}}+)"
_SOUND = rf"'?(?P<sound>{SYLLABLE}(?:[ ']{SYLLABLE})++)"
_WITH_PINYIN = (
    rf"{_WORD}(?:(?P<tab>\t)| ++){_SOUND}(?:(?(tab)\t| )(?P<count>\d{{1,18}}))? *",
    rf"{_WORD}\t(?P<count>\d{{1,18}})\t{_SOUND}",
    rf"{_SOUND}[ \t]{_WORD}(?:[ \t](?P<count>[1-9]\d{{0,17}}))?",
)


def read_word_list(
    path: StrPath, encoding: str = "utf-8", errors: str = "strict"
) -> Iterator[Entry]:
    return parse_word_list(read_lines(path, encoding, errors), str(path))


def parse_word_list(lines: Lines, name: str) -> Iterator[Entry]:
    """Yield the entries. Doubtful lines are logged, and an unusable one is an InputError."""
    lines, report = iter(lines), Report(name)
    parser = _Parser(report)
    head = [Row(*line) for line in islice(lines, TITLE_LINES)]
    if len(head) < TITLE_LINES and not any(row.text.strip() for row in head):
        log.warning("%s is empty", name)
    yield from filter(None, map(parser.parse, parser.below_title(head)))

    plain = re.compile(_PLAIN.replace("DELIMITER", parser.delimiter or "\t")).fullmatch
    with_pinyin = [re.compile(form).fullmatch for form in _WITH_PINYIN]
    listed, is_word_first = Effect.LISTED, parser.columns[0] == 0
    for number, line in lines:
        if is_word_first and (match := plain(line)):
            word, count, tag, cell_count, cell_tag = match.groups("")
            count = count or cell_count
            yield Entry(word, int(count) if count else None, tag or cell_tag, listed, number)
            continue
        for form in with_pinyin if is_word_first else ():
            if match := form(line):
                word, sound, count = match.group("word", "sound", "count")
                if sound.count(" ") + sound.count("'") == len(word) - 1:
                    yield Entry(word, int(count) if count else None, "", listed, number)
                    break
        else:
            if entry := parser.parse(Row(number, line)):
                yield entry
    report.finish()


class _Parts(NamedTuple):
    word: str
    fields: Sequence[str] = ()
    is_spaced: bool = False  # as jieba's lines are
    doubt: str = ""  # the cure, if the line can be read in another way


class _Parser:
    """Reads the lines of one list, and remembers what they show of its columns."""

    def __init__(self, report: Report) -> None:
        self.delimiter = ""
        self.columns = [0]  # the word's, then any before it that hold a frequency or tag
        self._title = ""
        self._report = report

    def below_title(self, head: list[Row]) -> list[Row]:
        """Take in the title row and any caption above it, and return the lines that follow."""
        rows = [row for row in head if not is_blank(row.text)]
        for index, row in enumerate(rows):
            delimiter = next((each for each in DELIMITERS if each in row.text), "")
            cells = split_cells(row.text[:MAX_LINE], delimiter or " ")
            filled = [cell for cell in cells if cell]
            if not filled or _COMMENT.match(row.text):
                continue
            if any(map(_is_value, filled[1:])) and (delimiter or re.match(_WIDE, filled[0])):
                break
            titles = [WORD_TITLE.fullmatch(filled[0])]
            titles += [WORD_TITLE.fullmatch(c) or VALUE_TITLE.fullmatch(c) for c in filled[1:]]
            # With only spaces to go by, every part must be a title: Microsoft Word is a word.
            if not (any if delimiter else all)(titles) or any(map(_is_value, filled)):
                continue
            if len(filled) > 1:
                self.delimiter, self._title = delimiter, delimiter and row.text
            elif '"' in row.text or not all(_COMMENT.match(each.text) for each in rows[:index]):
                continue  # A lone title such as 词语 could be a word, so it must come first.
            if self.delimiter:
                word = next((at for at, cell in enumerate(cells) if WORD_TITLE.fullmatch(cell)), 0)
                self.columns = [word, *(at for at in range(word) if VALUE_TITLE.match(cells[at]))]
            for skipped in rows[: index + 1]:
                self._skip(skipped)
            return rows[index + 1 :]
        return rows

    def parse(self, row: Row) -> Entry | None:
        if is_blank(row.text):
            return None
        self._report.check(row)
        text = row.text.strip(_PADDING)
        if _COMMENT.match(text) or row.text == self._title:
            self._skip(row)
            return None
        if self.columns[0]:
            cells = split_cells(text, self.delimiter) + [""] * self.columns[0]
            word, *fields = [cells[at] for at in self.columns] + cells[self.columns[0] + 1 :]
            return self._entry(row, _Parts(word, fields))
        if (first := _PINYIN_FIRST.match(text)) and is_pinyin(first[1], first[2]):
            return self._entry(row, self._parts(row, text[first.start(2) :]), can_split=False)
        return self._entry(row, self._parts(row, text))

    def _skip(self, row: Row) -> None:
        self._report.warn(
            row, "was skipped as a comment or title. If it is a word, put it in double quotes"
        )

    def _parts(self, row: Row, text: str) -> _Parts:
        """Tabs always delimit. Commas and semicolons do where what follows them is no word."""
        bare = text.lstrip(_PADDING + DELIMITERS)
        if (quoted := _QUOTED.match(bare)) and (bare[0] == '"' or "\t" not in bare):
            word = (quoted[1] or "").replace('""', '"') or quoted[2] or quoted[3] or ""
            doubt = "" if quoted[1] else 'If its quotes are part of it, put it in "straight" ones'
            rest = bare[quoted.end() :].strip(" ")
            if not rest or rest[0] not in DELIMITERS:
                return _Parts(word, _PINYIN_PART.findall(rest), True, doubt)
            self.delimiter = rest[0]
            return _Parts(word, split_cells(rest, rest[0]), False, doubt)
        if bare[0] == '"' and bare.count('"') == 1 and bare.split("\t")[0] != '"':
            raise self._report.error(
                row, "opens a quote that it does not close. Close or remove it"
            )
        for delimiter in filter(text.__contains__, DELIMITERS):
            cells = split_cells(text, delimiter)
            word, *fields = [cell for cell in cells if cell] or [""]
            if not cells[0] and fields and COUNT.fullmatch(word):
                return _Parts("")
            if not fields and delimiter != self.delimiter:
                # A cell among empty ones: a word, or a line of jieba's pasted into a sheet.
                pasted = _spaced(word)
                if pasted.fields and (not pasted.doubt or _JIEBA_ENDING.search(word)):
                    return pasted._replace(doubt="If it is all one word, put it in double quotes")
                return _Parts(word)
            if delimiter in ("\t", self.delimiter) or (
                (_is_value(fields[0]) or is_pinyin(fields[0], word)) and not _THOUSANDS.search(text)
            ):
                self.delimiter = delimiter
                return _Parts(word, fields)
        return _spaced(text)

    def _entry(self, row: Row, parts: _Parts, *, can_split: bool = True) -> Entry:
        word, doubt = parts.word.replace("\t", " "), parts.doubt
        while word != (stripped := word.strip().strip(INVISIBLE)):
            word = stripped
        if not word or word in MARKERS:
            raise self._report.error(row, "has no word. Start it with one, or remove it")
        if len(word) > MAX_USER_WORD:
            raise self._report.error(
                row, f"has a word of over {MAX_USER_WORD} characters. Put one word on each line"
            )

        effects = {MARKERS[each.lower()] for each in parts.fields if each.lower() in MARKERS}
        fields = [each for each in parts.fields if each and each.lower() not in MARKERS]
        frequency, tag = None, ""
        for field in fields:
            if count := COUNT.fullmatch(field):
                frequency = int(count[1].replace(",", "")) if frequency is None else frequency
            elif not (field.isupper() or TAG.fullmatch(field)) and is_pinyin(field, word):
                continue
            elif re.fullmatch(r"[A-Za-z][A-Za-z\d_-]*", field):
                tag = tag or field
            else:
                doubt = doubt or f"{show(field)} is no frequency, tag, pinyin or marker. Remove it"
        # In jieba's own form of line, 0 asks for a split. Anywhere else it is only a count.
        if can_split and parts.is_spaced and frequency == 0 and fields[1:] == [tag] * bool(tag):
            effects.add(Effect.SPLIT)
        if len(effects) > 1:
            raise self._report.error(
                row, "both forces and splits its word. Remove @force, or 0 or @split"
            )
        effect = effects.pop() if effects else Effect.LISTED
        if doubt:
            reading = f"the word {show(word)}" + ", to be split" * (effect is Effect.SPLIT)
            self._report.warn(row, f"was read as {reading}. {doubt}")
        return Entry(word, frequency, tag, effect, row.number)


def _spaced(text: str) -> _Parts:
    """Strip the fields from the end of a line without columns."""
    text, *note = re.split(r"\s#\s", text, maxsplit=1)
    first, *rest = text.split() or [""]
    marker = [rest.pop()] if rest and rest[-1].lower() in MARKERS else []
    parts = [first]
    for part in _PINYIN_PART.findall(" ".join(rest)):
        parts += [part] if is_pinyin(part, first) else part.split()
    kinds = "C" if re.match(_WIDE, first[-1:]) else "W"
    kinds += "".join(_kind(part, first) for part in parts[1:])
    start = found.start() if (found := _FIELDS.search(kinds)) else len(parts)
    fields = parts[start:]
    word = text.rsplit(None, len(" ".join(fields + marker).split()))[0] if first else ""
    is_sure = (
        _SURE_FIELDS.fullmatch(kinds, start - 1)
        # Most single letters are likelier to end a word, as in 维生素 c, than to be its tag.
        and not re.fullmatch(r"[a-mo-uw-z]|.*,.*", " ".join(fields))
        and not (note or _SUSPECT.search(word))
    )
    doubt = "" if is_sure else "Put the word in double quotes, or a tab after it"
    return _Parts(word, fields + marker, True, doubt)


def _kind(part: str, word: str) -> str:
    """Number, Tag, Upper-case tag, Pinyin, what jieba takes as a tag, Chinese, or other Word."""
    if COUNT.fullmatch(part) and "." not in part:
        return "N"
    if TAG.fullmatch(part):
        return "T" if part.islower() else "U"
    # The name of a product may only look like pinyin: 红米 note5, 奥迪 A3 A4.
    is_name = re.fullmatch(r"[A-Za-z]+\d?", part) and (len(word) == 2 or not part.islower())
    if not (is_name or part.isupper()) and is_pinyin(part, word):
        return "P"
    if re.fullmatch("[a-z_]+", part):
        return "t"
    return "C" if re.match(_WIDE, part[-1]) else "W"


def _is_value(cell: str) -> bool:
    return bool(COUNT.fullmatch(cell) or TAG.fullmatch(cell) or cell in MARKERS)
