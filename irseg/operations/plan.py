"""`plan`: a query as a search engine takes it."""

from typing import Any

from irseg.errors import InputError
from irseg.operations.expand import Expand
from irseg.runtime.jobs import Job
from irseg.runtime.resources import Resources
from irseg_protocol import results
from irseg_protocol.dialects import printed
from irseg_protocol.operations import PLAN
from irseg_protocol.options import ExpandOptions, PlanOptions
from irseg_protocol.plans import MAX_WORK, make_plan

# Most terms of a plan at `words` are covering words, which are rare and so cost little.
_ROOM = {"full": MAX_WORK, "words": 8 * MAX_WORK}


class Plan(Job[PlanOptions, results.Plan]):
    operation, options_type = PLAN, PlanOptions

    def __init__(self, resources: Resources, options: PlanOptions) -> None:
        super().__init__(resources, options)
        shared = ExpandOptions._make(getattr(options, name) for name in ExpandOptions._fields)
        self._expand = Expand(resources, shared)
        self.run("")  # A wrong table or field is refused before any query has come.

    def run(self, query: Any, *_: Any) -> results.Plan:
        options = self.options
        expansion = self._expand.expansion(self._expand.decoded(query), options.homophones)
        plan = make_plan(expansion, options.match, _ROOM[options.granularity])
        try:
            return printed(plan, options)
        except ValueError as error:
            raise InputError(str(error)) from None
