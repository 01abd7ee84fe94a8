"""The values of documents and filters, as the engines keep them: labels, numbers and facets."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from hashlib import blake2b

LONGEST_FILTERED = 100  # characters in a searched field. A longer one is prose, and has no label.
_LONGEST_FACET = 2000  # characters of JSON
_LARGEST_INT = 2**53  # that a float holds exactly
_SCALARS = (str, int, float, type(None))
_LISTS = (list, tuple, set, frozenset)
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_BOUNDS = {"gt", "gte", "lt", "lte"}


def listed(value: object) -> list[object]:
    return [*value] if isinstance(value, _LISTS) else [value]


def _spelt(value: object) -> list[str]:
    """Each of its plain values as JSON. Nested ones are passed over."""
    # As in JSON, 2.0 is 2. The base type's spelling makes an enum's member equal to its value.
    plain = (int(v) if isinstance(v, float) and v.is_integer() else v for v in listed(value))
    return [json.dumps(each) for each in plain if isinstance(each, _SCALARS)]


def labels_of(name: str, value: object) -> list[str]:
    """A label for a value, or for each in a list."""
    key = json.dumps(name)
    return [blake2b(f"{key}{x}".encode(), digest_size=16).hexdigest() for x in _spelt(value)]


def filter_labels(name: str, wanted: object) -> list[str]:
    if len(labels := labels_of(name, wanted)) != len(listed(wanted)):
        raise ValueError(f"the filter on {name!r} needs plain strings, numbers or booleans")
    return labels


def facet_values(name: str, value: object) -> list[str]:
    spelt = _spelt(value)
    if len(spelt) != len(listed(value)) or any(len(each) > _LONGEST_FACET for each in spelt):
        raise ValueError(f"its facet {name!r} must hold short strings, numbers or booleans")
    return [each for each in dict.fromkeys(spelt) if each != "null"]


def number_of(name: str, value: object) -> float:
    """A date is its microseconds since 1970. Without a zone it is in UTC."""
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
        return float((moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _TICK)
    if isinstance(value, bool) or not isinstance(value, int | float) or value != value:
        raise ValueError(f"{name!r} must be a number or an ISO date, not {value!r:.60}")
    if abs(value) > _LARGEST_INT if isinstance(value, int) else math.isinf(value):
        raise ValueError(f"{name!r} must be finite, and as an int at most 2**53")
    return value + 0.0  # Some engines put -0.0 before 0.0.


def range_of(name: str, bounds: Mapping[str, object]) -> tuple[float, float]:
    """The least and the greatest value that lie within them."""
    if not bounds or bounds.keys() - _BOUNDS:
        raise ValueError(f"the range on {name!r} needs some of gt, gte, lt and lte, and no more")
    low, high = math.nextafter(-math.inf, 0), math.nextafter(math.inf, 0)
    for kind, bound in bounds.items():
        if bound is None:  # as a form's empty box gives
            continue
        value, is_lower = number_of(name, bound), kind[0] == "g"
        if kind[-1] != "e":
            value = math.nextafter(value, math.inf if is_lower else -math.inf)
        low, high = (max(low, value), high) if is_lower else (low, min(high, value))
    return low, high
