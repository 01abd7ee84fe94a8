"""Synonym files in Solr's format, as an editor or a spreadsheet saves them."""

import re
from collections.abc import Iterator

from irseg.files import StrPath, read_lines
from irseg.userdata import rows
from irseg.userdata.rows import Lines, Reader, Row, kind, split_cells

Rule = tuple[list[str], list[str]]  # the entries that match, and those that they bring in

_SEPARATORS = rows.DELIMITERS + "、"
_SIDE = re.compile(r"((?:\\.|(?![=＝][>＞]).)*+)(?:[=＝][>＞]|\n)")
_SYNONYM_TITLE = r"(?:synonyms?|alias(?:es)?|[同近][义義][词詞]|[别別]名) ?\d*"
_TITLE = re.compile(rf"(({_SYNONYM_TITLE})|{rows.WORD_TITLE})|{rows.VALUE_TITLE}", re.IGNORECASE)
# What Solr takes as text, but a person may have meant as an arrow or a comment.
_FALSE_MARK = re.compile(r"\w\s*([-－][>＞]|[→⇒]|[=＝]\s[>＞]|<=>|\s#\s)\s*\w")


def read_synonyms(path: StrPath, encoding: str = "utf-8", errors: str = "strict") -> Iterator[Rule]:
    return parse_synonyms(read_lines(path, encoding, errors), str(path))


def parse_synonyms(lines: Lines, name: str) -> Iterator[Rule]:
    """Yield the rules. Doubtful lines are logged, and an unusable one is an InputError."""
    reader = Reader(name, _is_title)
    body = [row for row in reader.rows(lines) if not re.match(r'\s*"?[#＃]', row.text)]
    body[: rows.TITLE_LINES] = reader.below_title(body[: rows.TITLE_LINES])
    titles = map(_TITLE.fullmatch, reader.titles)
    notes = {at for at, m in enumerate(titles) if reader.titles[at] and not (m and m[1])}
    if notes and body:
        names = ", ".join(reader.titles[at] for at in sorted(notes))
        reader.warn(body[0], f"and the rows below were read without the columns {names}")
    table = [(row, _cells(row, reader.delimiter or _SEPARATORS, notes)) for row in body]
    # One line cannot tell 火警,消防,119 from 土豆,洋芋,119, so a column needs every row.
    found = [_values(cells) for _, cells in table if len(cells) > 1]
    columns = set.intersection(*found) if found else set()
    for row, cells in table:
        has_tabs, is_typed = "\t" in row.text, len(table) == 1 and ", " in row.text
        values = _values(cells) if has_tabs or (columns and not is_typed) else set()
        if has_tabs and (left_out := {at % len(cells) for at in values & columns}):
            cells[:] = [cell for at, cell in enumerate(cells) if at not in left_out]
            reader.warn(row, "lost a number, tag or pinyin. A backslash before one keeps it")
        elif values if has_tabs else values & columns:
            reader.warn(row, "has a number, tag or pinyin as a synonym. If it is none, remove it")
        if rule := _rule(reader, row, cells):
            yield rule
    reader.finish()


def _is_title(cells: list[str]) -> bool:
    titles = [title for title in map(_TITLE.fullmatch, cells) if title]
    return len(titles) > 1 and any(title[2] for title in titles)


def _cells(row: Row, delimiters: str, notes: set[int]) -> list[str]:
    cells = split_cells(re.sub(f"[{rows.INVISIBLE}]", "", row.text), delimiters, escapes=True)
    return [cell for at, cell in enumerate(cells) if cell and at not in notes]


def _values(cells: list[str]) -> set[int]:
    """Where numbers, tags and pinyin stand, counted from both ends, as rows differ in length."""
    return {
        column
        for at, cell in enumerate(cells)
        if re.fullmatch(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+|%)?", cell)
        or any(kind(cell, word) != "text" for word in (cells[0], *cells[max(at - 2, 0) : at + 2]))
        for column in (at, at - len(cells))
    }


def _rule(reader: Reader, row: Row, cells: list[str]) -> Rule | None:
    # A spreadsheet quotes a cell that holds commas. Alone, that cell is a whole rule.
    if len(cells) > 1 and '"' in row.text and re.search(r"(?<!\\)[,;]", " ".join(cells)):
        raise reader.error(row, "has a separator inside quotes. Put a backslash before it")
    if mark := _FALSE_MARK.search(row.text):
        reader.warn(row, f"has {mark[1].strip()} inside an entry. It is no arrow (=>) or comment")
    elif not reader.delimiter and "," in row.text and re.search(r"[^\\;];[^;]", row.text):
        reader.warn(row, "was split at ; as well. A backslash before it keeps it in the entry")
    sides = []
    for side in _SIDE.findall("\t".join(cells) + "\n"):
        entries = split_cells(side, _SEPARATORS, escapes=True)
        entries = [" ".join(re.sub(r"\\(.)", r"\1", entry).split()) for entry in entries]
        sides.append(list(dict.fromkeys(filter(None, entries))))
    if len(sides) > 2:
        raise reader.error(row, "can have only one =>. Give each rule its own line")
    if len(sides) == 2 and not all(sides):
        raise reader.error(row, "needs an entry on each side of =>, as in 番茄 => 西红柿")
    if len(sides) == 1 and len(sides[0]) < 2:
        reader.warn(row, "was skipped, as it has only one entry. Put commas between synonyms")
        return None
    return sides[0], list(sides[-1])
