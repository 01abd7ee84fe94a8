r"""Synonym files in Solr's format, as an editor or a spreadsheet saves them.

土豆, 马铃薯, 洋芋       each entry brings in them all
番茄, 蕃茄 => 西红柿     those on the left bring in those on the right
1\,000, 一千             a backslash makes the next character part of the entry
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from irseg.files import StrPath, read_lines
from irseg.userdata.rows import (
    DELIMITERS,
    INVISIBLE,
    TAG,
    VALUE_TITLE,
    WORD_TITLE,
    Lines,
    Report,
    Row,
    is_blank,
    is_pinyin,
    show,
    split_cells,
)

Rule = tuple[list[str], list[str]]
_Split = tuple[Row, list[str]]

# Columns are judged by this many rows, so that a large file need not be held.
SAMPLE_ROWS = 1000

_LONE_ENTRY = "was skipped, as it has only one entry. Put commas between synonyms"
_SEPARATORS = DELIMITERS + "、"
_SEPARATOR = re.compile(rf"\\.|([{_SEPARATORS}])")
_SIDE = re.compile(r"((?:\\.|(?![=＝][>＞]).)*+)(?:[=＝][>＞]|\n)")
_FALSE_ARROW = re.compile(r"\w\s*([-－][>＞]|[→⇒]|[=＝]\s[>＞]|<=>)\s*\w")
_COMMENT = re.compile(r'\s*"?[#＃]')
_IGNORED = re.compile(rf"[{INVISIBLE}]|\s#\s+\w.*")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”')
_NUMBER = re.compile(r"[-+]?\d[\d., ]*(?:[eE][-+]?\d+|%)?")
_SYNONYM_TITLE = re.compile(r"(synonyms?|alias(es)?|[同近][义義][词詞]|[别別]名) ?\d*", re.I)


def read_synonyms(path: StrPath, encoding: str = "utf-8", errors: str = "strict") -> Iterator[Rule]:
    return parse_synonyms(read_lines(path, encoding, errors), str(path))


def parse_synonyms(lines: Lines, name: str) -> Iterator[Rule]:
    """Yield each rule as the entries that match and the entries that they bring in, unfolded."""
    report = Report(name)
    rows = _rows(lines, report)
    sample = list(islice(rows, SAMPLE_ROWS))
    columns = _value_columns(sample, report)
    for row, cells in chain(sample, rows):
        if columns:
            values = [at for at in _values(cells) if {at, at - len(cells)} & columns]
            cells = [cell for at, cell in enumerate(cells) if at not in values]
        if rule := _rule(row, cells, report):
            yield rule
    report.finish()


def _rows(lines: Lines, report: Report) -> Iterator[_Split]:
    """Yield the lines that can hold a rule, and their cells, which keep their backslashes."""
    is_first, delimiter, notes = True, "", set[int]()
    for row in map(Row._make, lines):
        text = _IGNORED.sub("", row.text)
        if is_blank(text) or _COMMENT.match(text):
            continue
        report.check(row)
        if notes:
            columns = enumerate(split_cells(text, delimiter, escapes=True))
            kept = [column for at, column in columns if at not in notes]
            text = "\t".join(f'"{each}"' if delimiter in each else each for each in kept)
        cells = _cells(text)
        if '"' in text and len(filled := [cell for cell in cells if cell]) == 1:
            # A spreadsheet quotes a cell that holds commas. Alone, that cell is a whole rule.
            cells = _cells(filled[0])
        elif '"' not in text and {",", ";"} <= set(_SEPARATOR.findall(text)):
            report.warn(row, "was split at ; as well. A backslash before it keeps it in the entry")
        if is_first and _is_title(cells):
            delimiter = next((each for each in _SEPARATORS if each in text), "")
            notes = {at for at, title in enumerate(cells) if title and not _names_entries(title)}
            titles = "".join(f", with the column {show(cells[at])}" for at in sorted(notes))
            report.warn(row, f"was skipped as a title{titles}")
        elif sum(map(bool, cells)) > 1 or len(_SIDE.findall(text + "\n")) > 1:
            yield row, cells
        else:
            report.warn(row, _LONE_ENTRY)
            continue
        is_first = False


def _cells(text: str) -> list[str]:
    cells = split_cells(text, _SEPARATORS, escapes=True)
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _names_entries(title: str) -> bool:
    return bool(WORD_TITLE.fullmatch(title) or _SYNONYM_TITLE.fullmatch(title))


def _is_title(cells: Sequence[str]) -> bool:
    return (
        len(cells) > 1
        and any(map(_SYNONYM_TITLE.fullmatch, cells))
        and (
            any(WORD_TITLE.fullmatch(cell) or VALUE_TITLE.fullmatch(cell) for cell in cells)
            or all(map(_names_entries, filter(None, cells)))
        )
    )


def _values(cells: Sequence[str]) -> list[int]:
    """Which cells could be a count, a score, a tag or the pinyin of the first or a near one."""
    return [
        at
        for at, cell in enumerate(cells)
        if _NUMBER.fullmatch(cell)
        or TAG.fullmatch(cell)
        or any(is_pinyin(cell, word) for word in (cells[0], *cells[max(at - 2, 0) : at + 2]))
    ]


def _value_columns(sample: Sequence[_Split], report: Report) -> set[int]:
    """The columns to leave out, counted from either end, as rows differ in length.

    One line cannot tell 火警,消防,119 from 土豆,洋芋,119, so a column needs most of the rows.
    """
    found = [(row, cells, at) for row, cells in sample for at in _values(cells)]
    votes = Counter(column for _, cells, at in found for column in (at, at - len(cells)))
    columns = {column for column, count in votes.items() if 2 * count > len(sample)}
    for row, cells, at in found:
        if not {at, at - len(cells)} & columns:
            continue
        is_typed = re.search(r",\s", row.text)  # as no spreadsheet saves it
        has_rule = sum(map(bool, cells)) - len(_values(cells)) > 1 or "=>" in row.text
        column = f"has {show(cells[at])} in a column of numbers, tags or pinyin"
        if not is_typed and ("\t" in row.text or (len(sample) > 1 and has_rule)):
            report.warn(row, f"{column}, which was left out. A backslash before an entry keeps it")
            return columns
        if len(sample) > 1 or not is_typed:
            report.warn(row, f"{column}, which was read as synonyms. If it holds none, remove it")
        break
    return set()


def _rule(row: Row, cells: Sequence[str], report: Report) -> Rule | None:
    sides: list[list[str]] = [[]]
    for cell in cells:
        if cell.isalnum():
            sides[-1].append(cell)
            continue
        if any(_SEPARATOR.findall(cell)):
            raise report.error(
                row,
                "has a separator inside quotes. Remove the quotes to separate entries there, "
                "or put a backslash before it to keep it in the entry",
            )
        if arrow := _FALSE_ARROW.search(cell):
            report.warn(row, f"has {arrow[1]}, which is not an arrow. Write => for one way")
        first, *others = map(_entry, _SIDE.findall(cell + "\n"))
        sides[-1].append(first)
        sides += [[entry] for entry in others]
    sides = [list(dict.fromkeys(filter(None, side))) for side in sides]
    if len(sides) > 2:
        raise report.error(row, "can have only one =>. Give each rule its own line")
    if len(sides) == 2 and not all(sides):
        raise report.error(row, "needs an entry on each side of =>, as in 番茄 => 西红柿")
    if len(sides) == 1 and len(sides[0]) < 2:
        report.warn(row, _LONE_ENTRY)
        return None
    return sides[0], list(sides[-1])


def _entry(text: str) -> str:
    if quoted := _QUOTED.fullmatch(text.strip()):
        text = quoted[1] or quoted[2]
    return " ".join(re.sub(r"\\(.)", r"\1", text).split())
