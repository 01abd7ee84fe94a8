r"""Synonym files in Solr's format, as an editor or a spreadsheet saves them.

土豆, 马铃薯, 洋芋       each entry brings in them all
番茄, 蕃茄 => 西红柿     those on the left bring in those on the right
1\,000, 一千             a backslash makes the next character part of the entry
"""

import logging
import re
from collections.abc import Iterator

from irseg.errors import InputError
from irseg.files import StrPath, read_lines
from irseg.lexicon.wordlist import MAX_LINE, MAX_WARNINGS

log = logging.getLogger("irseg")

Rule = tuple[list[str], list[str]]

_SEPARATORS = ",，、;；\t"
_TOKEN = re.compile(
    rf"""
      \\(?P<escaped>.)
    | (?P<arrow>[=＝][>＞])
    | (?P<separator>[{_SEPARATORS}])
    | (?P<quote>["“”])
    | (?P<comment>(?<=\s)\#(?:\s.*|$))
    | (?P<mistake>\\|[-－][>＞]|[→⇒]|[=＝]\s[>＞]|<=>)
    | (?P<text>[\w ]+|.)
    """,
    re.VERBOSE,
)
_COMMENT = re.compile(r'[\s"]*[#＃]|sep=.?$')
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_WORD_TITLE = re.compile(
    r"(key)?words?|terms?|([标標][准準]|[关關][键鍵]|原)?[词詞][语語条條]?", re.I
)
_SYNONYM_TITLE = re.compile(r"(synonyms?|[同近][义義][词詞]) ?\d*", re.I)


def read_synonyms(path: StrPath, encoding: str = "utf-8") -> Iterator[Rule]:
    """Yield each rule as the entries that match and the entries that they bring in, unfolded."""
    skipped = 0
    is_first = True
    for number, line in read_lines(path, encoding):
        try:
            sides = _sides(_INVISIBLE.sub("", line))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        matching, brought = sides[0], sides[-1]
        if not matching:
            continue
        if len(sides) == 1 and len(matching) == 1:
            reason = "it has only one entry. Put commas between synonyms"
        elif is_first and _is_title(matching + brought):
            reason = "it is a title row. Put # before it"
        else:
            is_first = False
            yield matching, list(brought)
            continue
        skipped += 1
        if skipped <= MAX_WARNINGS:
            log.warning("%s, line %d: skipped, as %s", path, number, reason)
    if skipped > MAX_WARNINGS:
        log.warning("%s: %d more lines were skipped", path, skipped - MAX_WARNINGS)


def _is_title(entries: list[str]) -> bool:
    return any(map(_SYNONYM_TITLE.fullmatch, entries)) and all(
        _WORD_TITLE.fullmatch(entry) or _SYNONYM_TITLE.fullmatch(entry) for entry in entries
    )


def _sides(line: str) -> list[list[str]]:
    """The distinct entries on each side of the arrow, or on the one side of a line without it."""
    if _COMMENT.match(line):
        return [[]]
    if len(line) > MAX_LINE:
        raise InputError(f"the line has over {MAX_LINE:,} characters. Give each rule its own line")
    if _CONTROL.search(line):
        raise InputError("the line holds a control or replacement character. Save it as UTF-8 text")
    sides = [
        list(dict.fromkeys(" ".join(cell.split()) for cell in cells if cell.strip()))
        for cells in _cells(line)
    ]
    if len(sides) > 2:
        raise InputError("a rule can have only one =>. Give each rule its own line")
    if len(sides) == 2 and not all(sides):
        raise InputError("=> needs an entry on each side, as in 番茄 => 西红柿")
    return sides


def _cells(line: str) -> list[list[str]]:
    # A spreadsheet quotes a cell that holds commas. Alone on its line, that cell is a whole rule.
    is_one_cell = re.fullmatch(rf'\s*"[^"]*"[\s{_SEPARATORS}]*', line)
    sides = [[""]]
    is_quoted = False
    for token in _TOKEN.finditer(line):
        match token.lastgroup:
            case "text" | "escaped" as kind:
                sides[-1][-1] += token[kind]
            case "arrow":
                sides.append([""])
            case "quote":
                is_quoted = not is_quoted
            case "separator" if is_quoted and not is_one_cell:
                raise InputError(
                    f"{token[0]!r} stands inside quotes. Remove the quotes to separate entries "
                    "there, or put a backslash before it to keep it in the entry"
                )
            case "separator":
                sides[-1].append("")
            case "mistake" if token[0] == "\\":
                raise InputError("the line ends in a backslash. Remove it, or double it to keep it")
            case "mistake":
                raise InputError(
                    f"{token[0]} is not an arrow. Write => for one way, or commas for both ways"
                )
    return sides
