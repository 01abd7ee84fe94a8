"""What else a query's numbers may be written as. Documents need no terms for these."""

import re

from irseg.query.plan import Term
from irseg.query.weights import INNER_WEIGHT
from irseg.terms.term_list import FORM, QUANTITY

_EVERYDAY_UNITS = {"gb": "g", "tb": "t", "mb": "m", "英寸": "寸", "m2": "平"}
_OTHER_UNITS = _EVERYDAY_UNITS | {short: unit for unit, short in _EVERYDAY_UNITS.items()}
_MAY_HAVE_ONE = re.compile(r"[A-Za-z寸平吋米尺克]|\d[\d ()-]{7}").search
# What can be left off the front: the v of a version, a country's code, and the 0 of an area's.
_PREFIXED = re.compile(
    r"""(?<![a-z]) v\ ? (\d+(?:\.\d+)+)
    | (?<![\d.]) (?: (?:\+|00)?86 | \+\d{1,3}\b | (?=0) ) [ ()-]* 0?
      (\d(?:[ ()-]{0,2}\d){7,12}) (?![\d.])""",
    re.VERBOSE | re.IGNORECASE,
)
_NOWHERE = -1  # as a position


def other_numbers(text: str, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    if not _MAY_HAVE_ONE(text):
        return ()
    others = [
        (re.sub("[ ()-]", "", match[1] or match[2]), FORM, *match.span())
        for match in _PREFIXED.finditer(text)
    ]
    for term in terms:
        # 500g may be gigabytes, but 500克 is not.
        if term.role & QUANTITY and (unit := term.text.lstrip("0123456789.")) in _OTHER_UNITS:
            is_short = unit not in _EVERYDAY_UNITS
            if not is_short or text[: term.end].lower().endswith(unit):
                spelt = term.text.removesuffix(unit) + _OTHER_UNITS[unit]
                others.append((spelt, QUANTITY, term.start, term.end))
    return tuple(
        [Term(x, role, _NOWHERE, start, end, INNER_WEIGHT) for x, role, start, end in others]
    )


def in_numerals(digits: str, two: str = "二") -> str:
    """As a name has them: 16 is 十六, and 101 is 一〇一."""
    spelt = "".join(["〇一二三四五六七八九"[int(digit)] for digit in digits])
    if len(digits) == 2 and digits[0] != "0":
        return spelt[0].strip("一") + "十" + spelt[1].strip("〇")
    return two if digits == "2" else spelt
