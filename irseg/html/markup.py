"""Skipping what is not text: tags, comments and scripts.

Each step reads on from `at`, stops when the mode changes or near `limit`, and returns where it is.
"""

from numba import types

from irseg.html.elements import apply_tag
from irseg.html.names import DEAD, ROOT, SCRIPT_ELEMENT, child
from irseg.html.state import (
    ATTRIBUTE_NAME,
    BEFORE_ATTRIBUTE,
    BEFORE_VALUE,
    BOGUS_COMMENT,
    COMMENT,
    DATA,
    DOUBLE_ESCAPED_SCRIPT,
    ESCAPED_SCRIPT,
    QUOTED_VALUE,
    SCRIPT,
    TAG_NAME,
    UNQUOTED_VALUE,
    PageState,
    State,
)
from irseg.jit import I32, as_int, inline, kernel

LESS, GREATER, SLASH, BANG, QUESTION, DASH, EQUALS, QUOTE, APOSTROPHE = b"<>/!?-=\"'"
_SPACE, _LOWER_A, _LOWER_Z = b" az"
_SPACES = sum(1 << char for char in b" \t\n\f\r")
_CASE_BIT = 0x20

# The C library searches with vector instructions. Its wide characters are 32 bits on Unix.
_wmemchr = types.ExternalFunction("wmemchr", types.intp(types.intp, types.int32, types.intp))


@inline
def is_space(char: int) -> bool:
    return char <= _SPACE and _SPACES >> char & 1 == 1


@inline
def is_letter(char: int) -> bool:
    return _LOWER_A <= char | _CASE_BIT <= _LOWER_Z


@inline
def _ends_name(char: int) -> bool:
    return char == GREATER or char == SLASH or is_space(char)


@inline
def find(chars: I32, at: int, limit: int, char: int) -> int:
    """The first place of `char` from `at` on, or `limit`."""
    base = as_int(chars.ctypes.data)
    found = as_int(_wmemchr(base + chars.itemsize * at, char, limit - at))
    return (found - base) // chars.itemsize if found else limit


@inline
def begin_tag(state: State, is_end_tag: bool) -> None:
    state.mode, state.node, state.is_end_tag = TAG_NAME, ROOT, is_end_tag


@kernel
def element_at(context: PageState, chars: I32, at: int) -> int:
    """The element whose whole name stands at `at`, or 0."""
    elements, node = context.names.elements, as_int(ROOT)
    while node != DEAD and not _ends_name(chars[at]):
        node = child(elements, node, chars[at])
        at += 1
    return as_int(elements.values[node])


@inline
def skip_tag(context: PageState, chars: I32, at: int, limit: int) -> int:
    state, elements = context.state[0], context.names.elements
    mode = state.mode
    if mode == TAG_NAME:
        node = state.node
        while at < limit and not _ends_name(chars[at]):
            node = child(elements, node, chars[at])
            at += 1
        state.node = node
        if at < limit:
            mode = BEFORE_ATTRIBUTE
    while at < limit:
        if mode == QUOTED_VALUE:
            at = find(chars, at, limit, state.quote)
            if at == limit:
                break
            mode, at = BEFORE_ATTRIBUTE, at + 1
            continue
        char = chars[at]
        at += 1
        is_solidus = char == SLASH and mode <= ATTRIBUTE_NAME
        if char == GREATER or (is_solidus and chars[at] == GREATER):
            apply_tag(context, as_int(elements.values[state.node]), is_solidus)
            return at + int(is_solidus)
        if is_solidus:
            mode = BEFORE_ATTRIBUTE
        elif is_space(char):
            if mode == UNQUOTED_VALUE:
                mode = BEFORE_ATTRIBUTE
        elif mode == ATTRIBUTE_NAME:
            if char == EQUALS:
                mode = BEFORE_VALUE
        elif mode == BEFORE_ATTRIBUTE:
            mode = ATTRIBUTE_NAME
        elif mode == BEFORE_VALUE:
            mode = QUOTED_VALUE if char == QUOTE or char == APOSTROPHE else UNQUOTED_VALUE
            state.quote = char
    state.mode = mode
    return at


@inline
def begin_comment(state: State, chars: I32, at: int) -> int:
    """Enter what starts with <! or <? at `at`, or with </ and no name."""
    if not _opens_comment(chars, at):
        state.mode = BOGUS_COMMENT
        return at + 2
    if chars[at + 4] == GREATER:
        return at + 5
    if chars[at + 4] == DASH and chars[at + 5] == GREATER:
        return at + 6
    state.mode = COMMENT
    return at + 4


@inline
def _opens_comment(chars: I32, at: int) -> bool:
    return bool(chars[at + 1] == BANG and chars[at + 2] == DASH and chars[at + 3] == DASH)


@inline
def skip_comment(state: State, chars: I32, at: int, limit: int) -> int:
    at = find(chars, at, limit, DASH if state.mode == COMMENT else GREATER)
    if at == limit:
        return at
    if state.mode == BOGUS_COMMENT:
        state.mode = DATA
    elif chars[at + 1] == DASH:
        last = at + 3 if chars[at + 2] == BANG else at + 2
        if chars[last] == GREATER:
            state.mode = DATA
            return last + 1
    return at + 1


@inline
def skip_script(context: PageState, chars: I32, at: int, limit: int) -> int:
    state = context.state[0]
    if state.mode == SCRIPT:
        at = find(chars, at, limit, LESS)
    else:
        while at < limit and chars[at] != LESS and chars[at] != DASH:
            at += 1
    if at == limit:
        return at
    if chars[at] == DASH:
        if chars[at + 1] == DASH and chars[at + 2] == GREATER:
            state.mode = SCRIPT
    elif chars[at + 1] == SLASH:
        if element_at(context, chars, at + 2) == SCRIPT_ELEMENT:
            if state.mode == DOUBLE_ESCAPED_SCRIPT:
                state.mode = ESCAPED_SCRIPT
            else:
                begin_tag(state, True)
                return at + 2
    elif state.mode == SCRIPT:
        if _opens_comment(chars, at):
            state.mode = ESCAPED_SCRIPT
    elif element_at(context, chars, at + 1) == SCRIPT_ELEMENT:
        state.mode = DOUBLE_ESCAPED_SCRIPT
    return at + 1
