"""`mapping`: what a search engine needs before it is given `tokens` and `plan`."""

from typing import Any

from irseg.errors import InputError
from irseg.runtime.jobs import Job, check
from irseg_protocol import results
from irseg_protocol.dialects import mapped
from irseg_protocol.operations import MAPPING
from irseg_protocol.options import MappingOptions


class Mapping(Job[MappingOptions, results.Definition]):
    operation, options_type = MAPPING, MappingOptions

    def run(self, dialect: Any, *_: Any) -> results.Definition:
        check(MAPPING.inputs[0], dialect)
        try:
            return mapped(dialect, self.options)
        except ValueError as error:
            raise InputError(str(error)) from None
