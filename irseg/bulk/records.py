"""JSON Lines: results are spliced into each record, so every byte of its own fields is kept."""

import codecs
import json
import re
from collections.abc import Collection
from dataclasses import replace

import msgspec

from irseg.bulk.converter import END_OF_TEXT, Converter, suits_kernel
from irseg.bulk.task import Converted, Fault, Task
from irseg.errors import InputError
from irseg_protocol.shell.output import to_json

_SURROGATE = re.compile("[\ud800-\udfff]")


class RecordConverter:
    """Adds the results for the text in `field` to each record, or under its new field `into`."""

    def __init__(self, task: Task, field: str, into: str | None, skips_bad: bool) -> None:
        self._task = task = replace(task, form=task.form._replace(is_plain=False))
        self._converter = converter = Converter(task) if suits_kernel(task) else None
        columns = converter.columns if converter else task.form.kept(next(task.results([""])))
        self._field, self._added = field, tuple(columns) if into is None else (into,)
        self._skips_bad = skips_bad
        self._into = None if into is None else b", %b: " % to_json(into)
        # Other values stay unparsed, so a number of any size or precision will do.
        self._decode_record = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
        self._decode_text = msgspec.json.Decoder(str).decode
        self._decode_loosely = json.JSONDecoder(parse_int=float).decode

    def convert(self, block: bytes) -> Converted:
        """Blank lines hold no record, and are dropped."""
        records, texts, faults = [], [], []
        lines = block.splitlines()
        for number, line in enumerate(lines):
            if record := line.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    texts.append(self._text_of(record.decode()))
                    records.append(record)
                except (UnicodeDecodeError, InputError) as error:
                    cause = str(error) if isinstance(error, InputError) else None
                    faults.append(Fault(number, cause))
                    if not self._skips_bad:
                        break
        pairs = zip(records, self._results(texts), strict=True)
        if self._into is None:
            output = [b"%b, %b\n" % (record[:-1], result[1:]) for record, result in pairs]
        else:
            output = [b"%b%b%b}\n" % (record[:-1], self._into, result) for record, result in pairs]
        return Converted([b"".join(output)], len(lines), faults)

    def _text_of(self, record: str) -> str:
        try:
            fields = self._decode_record(record)
            self._check_names(fields)
            return self._decode_text(fields[self._field])
        except (msgspec.DecodeError, RecursionError):
            return self._loose_text_of(record)

    def _loose_text_of(self, record: str) -> str:
        """The slower parser has the last word. It reads NaN and half a surrogate pair."""
        try:
            fields = self._decode_loosely(record)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            raise InputError(f"the line is not one JSON record: {cause}") from None
        except RecursionError:
            raise InputError("the record is nested too deeply") from None
        if not isinstance(fields, dict):
            raise InputError("the record is not a JSON object")
        self._check_names(fields)
        if not isinstance(text := fields[self._field], str):
            raise InputError(f"the field {self._field!r} is not text")
        return text

    def _check_names(self, fields: Collection[str]) -> None:
        if self._field not in fields:
            raise InputError(f"the record has no field {self._field!r}. Name its text with --field")
        for name in self._added:
            if name in fields:
                raise InputError(
                    f"the record already has a field {name!r}. "
                    "Name a new one for the results with --into"
                )

    def _results(self, texts: list[str]) -> list[bytes]:
        """A JSON object for each text."""
        if self._converter is None:
            return list(map(self._result, texts))
        try:
            block = END_OF_TEXT.join([*map(str.encode, texts), b""])
        except UnicodeEncodeError:
            # The kernel reads UTF-8, which has no place for half a surrogate pair.
            apart = {at: text for at, text in enumerate(texts) if _SURROGATE.search(text)}
            results = self._results(["" if at in apart else text for at, text in enumerate(texts)])
            for at, text in apart.items():
                results[at] = self._result(text)
            return results
        return b"".join(self._converter.convert(block, END_OF_TEXT[0]).output).splitlines()

    def _result(self, text: str) -> bytes:
        return to_json(self._task.form.kept(next(self._task.results([text]))))
