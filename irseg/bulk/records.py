"""JSON Lines: results are spliced into each record, so every byte of its own fields is kept."""

import codecs
import json
from dataclasses import replace
from typing import Any

import msgspec

from irseg.bulk.converter import END_OF_TEXT, Converted, Converter, Task
from irseg.engine import Engine
from irseg.errors import InputError


class RecordConverter:
    """Adds the results for the text in `field` to each record, or under its new field `into`."""

    def __init__(self, engine: Engine, task: Task, field: str, into: str | None) -> None:
        self._engine, self._task = engine, replace(task, as_json=True)
        self._converter = None if task.html else Converter(engine, self._task)
        self._field, self._added = field, task.fields if into is None else (into,)
        self._into = None if into is None else b", %b: " % _json(into)
        # Other values stay unparsed, so a number of any size or precision will do.
        self._decode_record = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
        self._decode_text = msgspec.json.Decoder(str).decode

    def convert(self, block: bytes) -> Converted:
        """Convert lines up to the first bad one. Blank lines hold no record, and are dropped."""
        records, texts = [], []
        lines, is_undecodable, fault = 0, False, ""
        try:
            for line in block.splitlines():
                if record := line.removeprefix(codecs.BOM_UTF8).strip():
                    texts.append(self._text_of(record))
                    records.append(record)
                lines += 1
        except UnicodeDecodeError:
            is_undecodable = True
        except InputError as error:
            fault = str(error)
        pairs = zip(records, self._results(texts), strict=True)
        if self._into is None:
            output = [b"%b, %b\n" % (record[:-1], result[1:]) for record, result in pairs]
        else:
            output = [b"%b%b%b}\n" % (record[:-1], self._into, result) for record, result in pairs]
        return Converted([b"".join(output)], lines, is_undecodable, fault)

    def _text_of(self, record: bytes) -> str:
        try:
            fields = self._decode_record(record.decode())
        except msgspec.ValidationError:
            raise InputError("the record is not a JSON object") from None
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"the line is not one JSON record: {error}") from None
        if self._field not in fields:
            raise InputError(f"the record has no field {self._field!r}. Name its text with --field")
        for name in self._added:
            if name in fields:
                raise InputError(
                    f"the record already has a field {name!r}. "
                    "Name a new one for the results with --into"
                )
        try:
            return self._decode_text(fields[self._field])
        except msgspec.DecodeError as error:
            raise InputError(f"the field {self._field!r} is not text: {error}") from None

    def _results(self, texts: list[str]) -> list[bytes]:
        """A JSON object for each text."""
        if self._converter is None:
            results = (self._task.call(self._engine, page) for page in texts)
            return [_json({name: each[name] for name in self._task.fields}) for each in results]
        block = END_OF_TEXT.join([*map(str.encode, texts), b""])
        return b"".join(self._converter.convert(block, END_OF_TEXT[0]).output).splitlines()


def _json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()
