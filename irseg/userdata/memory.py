"""Words and synonyms that a program holds, read into what the files' readers give."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real

from irseg.errors import InputError
from irseg.segment.sizes import MAX_USER_WORD
from irseg.userdata import rows
from irseg.userdata.rows import kind
from irseg.userdata.synonym_file import Rule
from irseg.userdata.wordlist import MARKERS, Effect, Entry

Field = int | str | None  # a frequency, a tag, "@force" or "@split"
Words = Iterable[str | Sequence[Field]] | Mapping[str, Field | Sequence[Field]]
SynonymGroups = Iterable[Iterable[str]] | Mapping[str, str | Iterable[str]]

_LINE_OF_A_FILE = re.compile(rf"\s(?:\d+\s+(?:{rows.TAG})|@force|@split)$")


def read_words(words: Words, parameter: str) -> Iterator[Entry]:
    """Yield the entries. Blank ones are passed over, as a file's blank lines are."""
    items: Iterable[object] = _collection(words, parameter, "words. Files go in user_dicts")
    if isinstance(words, Mapping):
        items = ((word, *_several(fields)) for word, fields in words.items())
    for number, item in enumerate(items, 1):
        entry = item if isinstance(item, Entry) else make_entry(_several(item), parameter, number)
        if entry.word:
            yield entry


def make_entry(item: Sequence[object], parameter: str, number: int = 1) -> Entry:
    """A word is taken as it stands, as if in quotes. Its fields come in any order."""
    word = _text(item[0] if item else "", parameter)
    if len(word) > MAX_USER_WORD:
        raise _error(parameter, word, f"is over {MAX_USER_WORD} characters")
    if word in MARKERS or _LINE_OF_A_FILE.search(word):
        raise _error(parameter, word, "is a line of a file. Give the word and its fields apart")
    counts, tags, effects, pinyin = [], [], set(), ""
    for field in item[1:]:
        if isinstance(field, str):
            field = _text(field, parameter)
            if field.lower() in MARKERS:
                effects.add(MARKERS[field.lower()])
            elif field.isdecimal():
                counts.append(int(field))
            elif word[1:] and kind(field, word) == "pinyin":  # For one character, it may be a tag.
                pinyin = field
            elif field:
                tags.append(field)
        elif isinstance(field, Real) and 0 <= float(field) < float("inf"):
            counts.append(int(float(field)) or int(field != 0))
        elif field is not None:
            raise _error(parameter, word, f"has {field!r}, which is no frequency, tag or marker")
    if len(counts) > 1 or len(tags) > 1:
        raise _error(parameter, word, "has more than one frequency or tag")
    if counts == [0]:
        effects.add(Effect.SPLIT)
    if len(effects) > 1:
        raise _error(parameter, word, "is both forced and split. Remove @force, or 0 or @split")
    effect = max(effects, default=Effect.LISTED)
    return Entry(word, counts[0] if counts else None, "".join(tags), effect, number, pinyin)


def read_groups(groups: SynonymGroups, parameter: str) -> Iterator[Rule]:
    """A list's entries bring in each other, and a mapping's keys bring in their values."""
    items = _collection(groups, parameter, "groups. Files go in synonyms")
    if isinstance(groups, Mapping):
        for key, values in groups.items():
            sides = _side([key], parameter), _side(_several(values), parameter)
            if not all(sides):
                raise _error(parameter, key, "needs an entry on each side")
            yield sides
        return
    for group in items:
        side = _side(
            _collection(group, parameter, 'synonyms, as in [["番茄", "西红柿"]]'), parameter
        )
        if len(side) > 1:
            yield side, side
        elif side:
            rows.log.warning("%s", _error(parameter, side[0], "was skipped, as it has no synonym"))


def _side(entries: Iterable[object], parameter: str) -> list[str]:
    texts = (re.sub(f"[{rows.INVISIBLE}]", "", _text(entry, parameter)) for entry in entries)
    side = list(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
    if sum(map(len, side)) > rows.MAX_LINE:
        raise _error(parameter, side[0], f"starts a group of over {rows.MAX_LINE:,} characters")
    return side


def _collection(value: object, parameter: str, of: str) -> Iterable[object]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise _error(parameter, value, f"is not a list of {of}")
    return value


def _several(value: object) -> Sequence[object]:
    is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return [value] if is_one else [*value]  # type: ignore[misc]


def _text(value: object, parameter: str) -> str:
    if not isinstance(value, str):
        raise _error(parameter, value, "is not a string")
    text = value.replace("\t", " ").strip().strip(rows.PADDING).strip()
    if control := rows.CONTROL.search(text):
        raise _error(parameter, text, f"holds the control character {control[0]!r}. Remove it")
    return text


def _error(parameter: str, value: object, message: str) -> InputError:
    return InputError(f"{parameter}: {value!r:.60} {message}", parameter=parameter)
