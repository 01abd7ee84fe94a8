"""Where a Latin word, number, URL or e-mail address ends."""

import numpy as np

from irseg.jit import I32, inline, kernel
from irseg.text.alphabet import DIGIT, HAN, LETTER, MARK, SPACE, Alphabet, fold, kind_of

# RFC 5321's limit on the part before the @. It also bounds the look-ahead, keeping time linear.
MAX_MAILBOX = 64


def _ascii_set(members: str) -> tuple[int, ...]:
    """A set of ASCII characters as four 32-bit words, which a kernel can hold as a constant."""
    bits = sum(1 << ord(member) for member in members)
    return tuple(bits >> shift & 0xFFFFFFFF for shift in range(0, 128, 32))


_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_MAILBOX = _ascii_set(_ALPHANUMERIC + "._%+-")
_HOST = _ascii_set(_ALPHANUMERIC + ".-")
_URL = _ascii_set(_ALPHANUMERIC + "-._~:/?#@!$&*+,;=%()|")
_TRAILING = _ascii_set(".,;:!?(")
_WORD_JOINERS = _ascii_set("-_&'")
_NUMBER_JOINERS = _ascii_set(".:/")

_DOT, _COMMA, _COLON, _SLASH, _AT, _PLUS, _HASH, _PERCENT, _OPEN, _CLOSE, _W = b".,:/@+#%()w"
_SPACE, _A, _ZERO = b" a0"
_DOT_NET = tuple(b".net")
_CASE_BIT, _LETTER_BIT = 0x20, 0x40
_APOSTROPHE, _PER_MILLE, _RATIO, _KEYCAP = map(ord, "’‰∶\u20e3")


@inline
def _is_in(members: tuple[int, ...], char: int) -> bool:
    return char < 128 and (members[char >> 5 & 3] >> (char & 31)) & 1 == 1


@inline
def latin_end(alphabet: Alphabet, chars: I32, start: int) -> tuple[int, bool]:
    """The end of the unit that starts with a letter or digit, and whether it is a number."""
    # Most are plain ASCII before a space or a Chinese character, where no rule can apply.
    end, seen = start, 0
    while end < len(chars) and _is_alphanumeric(chars[end]):
        seen |= chars[end]
        end += 1
    if end < len(chars) and (chars[end] == _SPACE or kind_of(alphabet, chars[end]) == HAN):
        return end, seen & _LETTER_BIT == 0
    return _end_by_rules(alphabet, chars, start)


@kernel
def is_dot_net(alphabet: Alphabet, chars: I32, start: int) -> bool:
    """.NET is the one common name with a dot in front. Any other dot there ends a sentence."""
    if start + len(_DOT_NET) > len(chars):
        return False
    for at in range(len(_DOT_NET)):
        if fold(alphabet, chars[start + at]) != _DOT_NET[at]:
            return False
    return _kind_at(alphabet, chars, start + len(_DOT_NET)) != LETTER


@inline
def _is_alphanumeric(char: int) -> bool:
    return bool((np.uint32((char | _CASE_BIT) - _A) < 26) | (np.uint32(char - _ZERO) < 10))


@kernel
def _end_by_rules(alphabet: Alphabet, chars: I32, start: int) -> tuple[int, bool]:
    end, is_number = _word_end(alphabet, chars, start)
    if end < len(chars) and chars[end] < 128:
        address_end = max(_url_end(chars, start, end), _email_end(chars, start))
        if address_end > end:
            return address_end, False
    return end, is_number


@inline
def _kind_at(alphabet: Alphabet, chars: I32, at: int) -> int:
    return kind_of(alphabet, chars[at]) if at < len(chars) else SPACE


@inline
def _word_end(alphabet: Alphabet, chars: I32, start: int) -> tuple[int, bool]:
    at, is_number, previous = start, True, SPACE
    while at < len(chars):
        kind = kind_of(alphabet, chars[at])
        if kind == LETTER or kind == DIGIT:
            is_number &= kind == DIGIT
            previous = kind
        elif chars[at] == _KEYCAP:
            return at + 1, is_number
        elif kind != MARK:
            char, following = fold(alphabet, chars[at]), _kind_at(alphabet, chars, at + 1)
            if previous == DIGIT and following == DIGIT:
                joins = _is_in(_NUMBER_JOINERS, char) or char == _RATIO
                joins = joins or (is_number and groups_thousands(alphabet, chars, at))
                joins = joins or (not is_number and _is_in(_WORD_JOINERS, char))
            elif following == LETTER or following == DIGIT:
                joins = _is_in(_WORD_JOINERS, char) or char == _APOSTROPHE
                joins = joins or (char == _DOT and previous == following)
            else:
                joins = False
            if not joins:
                return at + _suffix_length(alphabet, chars, start, at, previous), is_number
        at += 1
    return at, is_number


@inline
def groups_thousands(alphabet: Alphabet, chars: I32, at: int) -> bool:
    """1,234 is one number. 1,23 and 1，234 with the Chinese comma are two."""
    digits = 0
    while digits < 4 and _kind_at(alphabet, chars, at + 1 + digits) == DIGIT:
        digits += 1
    return chars[at] == _COMMA and digits == 3


@inline
def _suffix_length(alphabet: Alphabet, chars: I32, start: int, at: int, previous: int) -> int:
    """The signs that close 17.5%, C++ and C#."""
    char = fold(alphabet, chars[at])
    if previous == DIGIT:
        return int(char == _PERCENT or char == _PER_MILLE)
    if char == _PLUS and at + 1 < len(chars) and fold(alphabet, chars[at + 1]) == _PLUS:
        return 2
    return int(char == _HASH and at == start + 1)


@inline
def _url_end(chars: I32, start: int, word_end: int) -> int:
    """Addresses are ASCII as written: a full-width comma after one is not a part of it."""
    has_scheme = word_end + 3 < len(chars) and chars[word_end] == _COLON
    has_scheme = has_scheme and chars[word_end + 1] == _SLASH and chars[word_end + 2] == _SLASH
    has_www = start + 4 < word_end and chars[start + 3] == _DOT
    has_www = has_www and chars[start] == _W and chars[start + 1] == _W and chars[start + 2] == _W
    if not (has_scheme or has_www):
        return start
    end, depth = word_end, 0
    for at in range(word_end, len(chars)):
        depth += int(chars[at] == _OPEN) - int(chars[at] == _CLOSE)
        if depth < 0 or not _is_in(_URL, chars[at]):
            break
        if not _is_in(_TRAILING, chars[at]):
            end = at + 1
    return end


@inline
def _email_end(chars: I32, start: int) -> int:
    sign = start
    while sign < min(len(chars) - 1, start + MAX_MAILBOX) and _is_in(_MAILBOX, chars[sign]):
        sign += 1
    if chars[sign] != _AT:
        return start
    end, dotted = start, False
    for at in range(sign + 1, len(chars)):
        if not _is_in(_HOST, chars[at]):
            break
        if chars[at] == _DOT:
            dotted = True
        elif dotted:
            end = at + 1
    return end
