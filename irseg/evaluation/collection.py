"""Retrieval test collections in BEIR's layout."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from irseg.errors import InputError
from irseg.files import read_lines

log = logging.getLogger("irseg")

JUDGEMENT_FILES = ("qrels.tsv", "qrels/test.tsv")

# trec_eval allocates a counter for every grade up to the highest.
_GRADE = re.compile(r"(-?\d{1,4})(?:\.0+)?", re.ASCII)


@dataclass(frozen=True)
class Collection:
    corpus: Path
    encoding: str
    errors: str
    queries: dict[str, str]
    judgements: dict[str, dict[str, int]]  # by query, then by document

    def documents(self) -> Iterator[tuple[str, str]]:
        """Yield each document's id and text. A title is the text's first line."""
        unseen = {document for grades in self.judgements.values() for document in grades}
        judged = len(unseen)
        for name, text in _records(self.corpus, self.encoding, self.errors):
            unseen.discard(name)
            yield name, text
        if len(unseen) == judged:
            raise InputError(f"{self.corpus} holds no judged document, such as {min(unseen)!r}")
        if unseen:
            log.warning(
                "%s lacks %d judged documents, such as %r", self.corpus, len(unseen), min(unseen)
            )


def read_collection(
    folder: Path,
    encoding: str = "utf-8",
    qrels: Path | None = None,
    max_queries: int | None = None,
    errors: str = "strict",
) -> Collection:
    """Read the judgements, and the first `max_queries` of the queries that have any."""
    qrels = qrels or _find_judgements(folder)
    judgements = _judgements(qrels, encoding, errors)
    path = folder / "queries.jsonl"
    queries = [
        (name, text) for name, text in _records(path, encoding, errors) if name in judgements
    ]
    if not queries:
        raise InputError(f"{qrels} judges none of the queries in {path}")
    if absent := judgements.keys() - dict(queries).keys():
        log.warning("%s lacks %d judged queries, such as %r", path, len(absent), min(absent))
    kept = dict(queries[:max_queries])
    return Collection(
        folder / "corpus.jsonl", encoding, errors, kept, {name: judgements[name] for name in kept}
    )


def _find_judgements(folder: Path) -> Path:
    for name in JUDGEMENT_FILES:
        if (folder / name).exists():
            return folder / name
    raise InputError(
        f"{folder} has no {' or '.join(JUDGEMENT_FILES)}. Name the judgements with --qrels"
    )


def _judgements(path: Path, encoding: str, errors: str) -> dict[str, dict[str, int]]:
    judgements: dict[str, dict[str, int]] = {}
    lines = (
        (number, line.strip())
        for number, line in read_lines(path, encoding, errors)
        if line.strip()
    )
    for row, (number, line) in enumerate(lines):
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if len(cells) == 3 and all(cells) and (grade := _GRADE.fullmatch(cells[2])):
            judgements.setdefault(cells[0], {})[cells[1]] = int(grade[1])
        elif row > 0 or len(cells) != 3 or not cells[2][:1].isalpha():  # else the title row
            raise InputError(
                f"{path}, line {number}: expected a query id, a document id and a whole grade "
                "under 10,000, with tabs between them"
            )
    return judgements


def _records(path: Path, encoding: str, errors: str) -> Iterator[tuple[str, str]]:
    seen = set()
    for number, line in read_lines(path, encoding, errors):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: expected one JSON object on each line ({error})") from None
        match record:
            case {"_id": str() | int() as name, "text": str(text)}:
                name = str(name).strip()
            case _:
                raise InputError(f'{place}: expected an object with "_id" and a string "text"')
        if name in seen:
            raise InputError(f"{place}: the id {name!r} is used twice")
        seen.add(name)
        title = record.get("title")
        yield name, f"{title}\n{text}" if title else text
