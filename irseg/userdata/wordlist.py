"""Word lists: a word on each line, then optionally its frequency, tag, pinyin and a marker."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from irseg.files import StrPath, read_lines
from irseg.segment.sizes import MAX_USER_WORD
from irseg.userdata import rows
from irseg.userdata.rows import DELIMITERS, HAN, PINYIN, Lines, Reader, Row, kind, split_cells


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
    pinyin: str = ""


MARKERS = {"@force": Effect.FORCED, "@split": Effect.SPLIT}

_WIDE = "[\u2e80-\U0010ffff]"  # After other scripts, a space is likely to be in the word.
_TITLE = re.compile(f"({rows.WORD_TITLE})|({rows.VALUE_TITLE})", re.IGNORECASE)
_PART = re.compile(rf"{PINYIN}(?!\S)|\S+")
_PINYIN_FIRST = re.compile(rf"(?=\S*['\d]|\w+ [a-z])({PINYIN})[ \t,]+({HAN}+)(?![^\s,])")
_QUOTED = re.compile(rf'"((?:[^"]|"")*+)"(?: *([{DELIMITERS}])|\s+|$)(.*)')
# Without columns, a word ends before a frequency and a tag, in either order, and then a marker.
_ENDING = re.compile(
    rf"(?:\s\d{{1,18}}(?:\s+(?:{rows.TAG}|[a-z_]+))?|\s(?:{rows.TAG})\s+\d{{1,18}}"
    rf"|\s(?=[a-z])(?:{rows.TAG})|(?<={_WIDE})\s[a-z_]+(?:\s+\d{{1,18}})?)?(?:\s++@(?:force|split))?$"
)
# Signs that a word has swallowed a column or a note. 维生素 C has not.
_SUSPECT = re.compile(
    rf"""^(?:["'“#]|//)|[{DELIMITERS}|]|@force|@split|@@|\s[@#]"""
    rf"|{_WIDE}(?:\s(?![A-Z]$)|[/:=(][a-z\d])|\s{_WIDE}"
)
# A shortcut for nearly every line of a large list, which `_entry` would read alike.
_SOUND = rf"'?({rows.SYLLABLE}(?:[ ']{rows.SYLLABLE})++)"
_COMMON = (
    rf"(?:{_SOUND}[ \t])?+({HAN}{{1,{MAX_USER_WORD}}}+)(?! +0)(?: (?=\t))?(?=([ \tDELIMITER])|$)"
    rf"(?:\3 *{_SOUND})?(?:\3 *(\d{{1,18}}+)(?:\3({rows.TAG}))?)? *"
)


def read_word_list(
    path: StrPath, encoding: str = "utf-8", errors: str = "strict"
) -> Iterator[Entry]:
    return parse_word_list(read_lines(path, encoding, errors), str(path))


def parse_word_list(lines: Lines, name: str) -> Iterator[Entry]:
    """Yield the entries. Doubtful lines are logged, and an unusable one is an InputError."""
    lines, reader = iter(lines), Reader(name, _is_title)
    head = list(islice(lines, rows.TITLE_LINES))
    if len(head) < rows.TITLE_LINES and not any(line.strip() for _, line in head):
        rows.log.warning("%s is empty", name)
    body = reader.below_title(list(_uncommented(reader, head)))
    # A title can move the word from the first column. Of those before it, only values are kept.
    titles = [_TITLE.fullmatch(title) for title in reader.titles]
    column = next((at for at, title in enumerate(titles) if title and title[1]), 0)
    columns = [column, *(at for at in range(column) if titles[at])]
    yield from (_entry(reader, row, columns) for row in body)

    common, listed = re.compile(_COMMON.replace("DELIMITER", reader.delimiter)), Effect.LISTED
    for number, line in lines:
        if not column and (match := common.fullmatch(line)):
            before, word, _, after, count, tag = match.groups("")
            sound = before + after
            if not sound or sound.count(" ") + sound.count("'") == len(word) - 1:
                yield Entry(word, int(count) if count else None, tag, listed, number, sound)
                continue
        yield from (_entry(reader, row, columns) for row in _uncommented(reader, [(number, line)]))
    reader.finish()


def _is_title(cells: list[str]) -> bool:
    return any(map(_TITLE.fullmatch, cells)) and all(kind(cell) == "text" for cell in cells)


def _uncommented(reader: Reader, lines: Lines) -> Iterator[Row]:
    for row in reader.rows(lines):
        if re.match(r"\s*(?:#+|//)(?:\s|$)", row.text):
            reader.warn(row, "was skipped as a comment. If it is a word, put it in double quotes")
        else:
            yield row


def _entry(reader: Reader, row: Row, columns: list[int]) -> Entry:
    text = row.text
    fields: dict[str, str] = {}
    if (first := _PINYIN_FIRST.match(text)) and kind(first[1], first[2]) == "pinyin":
        text, fields["pinyin"] = text[first.start(2) :], first[1]
    if column := columns[0]:
        cells = split_cells(row.text, reader.delimiter) + [""] * column
        cells = [cells[at] for at in columns] + cells[column + 1 :]
        is_spaced, is_sure = False, True
    else:
        cells, is_spaced, is_sure = _cells(reader, row, text)
    word = cells[0].replace("\t", " ").strip(rows.PADDING).strip()
    if not word or word in MARKERS:
        raise reader.error(row, "has no word. Start it with one, or remove it")
    if len(word) > MAX_USER_WORD:
        raise reader.error(row, f"is over {MAX_USER_WORD} characters. Put one word on a line")

    doubt = "" if is_sure else "Put the word in double quotes, or a tab after it"
    effects = set()
    for cell in filter(None, cells[1:]):
        if (held := kind(cell, word)) == "marker":
            effects.add(MARKERS[cell.lower()])
        elif held != "text" or re.fullmatch(r"[A-Za-z][A-Za-z\d_-]*", cell):
            fields.setdefault("tag" if held == "text" else held, cell)
        else:
            doubt = f"{cell[:60]!r} is no frequency, tag, pinyin or marker. Remove it"
    count = int(fields["count"].replace(",", "").split(".")[0]) if "count" in fields else None
    # In jieba's own form of line, 0 asks for a split. Anywhere else it is only a count.
    if count == 0 and is_spaced and text == row.text and [*fields] in (["count"], ["count", "tag"]):
        effects.add(Effect.SPLIT)
    if len(effects) > 1:
        raise reader.error(row, "both forces and splits its word. Remove @force, or 0 or @split")
    if doubt:
        split = ", to be split" if Effect.SPLIT in effects else ""
        reader.warn(row, f"was read as the word {word!r}{split}. {doubt}")
    effect, tag, pinyin = (
        max(effects, default=Effect.LISTED),
        fields.get("tag"),
        fields.get("pinyin"),
    )
    return Entry(word, count, tag or "", effect, row.number, (pinyin or "").strip("'"))


def _cells(reader: Reader, row: Row, text: str) -> tuple[list[str], bool, bool]:
    """The word and its fields, whether spaces divided them, and whether that reading is sure."""
    if quoted := _QUOTED.fullmatch(text.lstrip(DELIMITERS)):
        word, delimiter, rest = quoted.groups("")
        reader.delimiter = delimiter or reader.delimiter
        fields = split_cells(rest, delimiter) if delimiter else _PART.findall(rest)
        return [word.replace('""', '"'), *fields], not delimiter, True
    if tagged := re.fullmatch(r"(\S+?)@@([a-z]\w*)", text):  # as ICTCLAS writes it
        return [*tagged.groups()], False, True
    if re.fullmatch(r'"[^"\t][^"]*', text):
        raise reader.error(row, "opens a quote that it does not close. Close or remove it")
    for delimiter in filter(text.__contains__, DELIMITERS):
        word, *fields = [cell for cell in split_cells(text, delimiter) if cell] or [""]
        if text[0] == delimiter and fields and kind(word) == "count":
            return [""], False, True
        if not fields and delimiter != reader.delimiter:
            # A cell among empty ones is a word, or a line of jieba's pasted into a sheet.
            cells, is_sure = _spaced(word)
            if is_sure:
                return cells, True, len(cells) != 2
            return [word], False, not _SUSPECT.search(word)
        if delimiter in ("\t", reader.delimiter) or (
            kind(fields[0], word) != "text" and not re.search(r"(?<!\S)\d{1,3}(,\d{3})+$", text)
        ):
            reader.delimiter = delimiter
            return [word, *fields], False, True
    cells, is_sure = _spaced(text)
    return cells, True, is_sure


def _spaced(text: str) -> tuple[list[str], bool]:
    """Strip the fields from the end of a line without columns, and say whether that is sure."""
    word, *fields = _PART.findall(text) or [""]
    kinds = [kind(field, word) for field in fields]
    # A Chinese word can have more: pinyin (but 红米 note5 is a name), or HanLP's pairs.
    has_more = "pinyin" in kinds or kinds[:4] == ["tag", "count"] * 2
    is_name = "pinyin" in kinds and len(word) < 3 and fields[kinds.index("pinyin")].isalnum()
    if is_name or not (has_more and "text" not in kinds and re.match(HAN, word[-1])):
        word = _ENDING.sub("", text, count=1).rstrip()
        fields = text[len(word) :].split()
    values = " ".join(field for field in fields if field not in MARKERS)
    # A name may end in a number or a letter (iPhone 15, 维生素 c), but seldom in jieba's pair.
    is_sure = re.fullmatch(rf"|\d+ (?:{rows.TAG})", values) or (
        re.match(_WIDE, word[-1:])
        and not re.fullmatch("[a-mo-uw-z]", values)
        and all(kind(field, word) != "text" for field in fields)
        and not is_name
    )
    return [word, *fields], bool(is_sure) and not _SUSPECT.search(word)
