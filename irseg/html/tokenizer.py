"""The HTML5 tokenizer, reduced to what yields text. It can stop and resume anywhere."""

from irseg.html.elements import in_foreign_content
from irseg.html.markup import (
    BANG,
    GREATER,
    LESS,
    QUESTION,
    SLASH,
    begin_comment,
    begin_tag,
    element_at,
    find,
    is_letter,
    is_space,
    skip_comment,
    skip_script,
    skip_tag,
)
from irseg.html.names import DEAD, FIRST_CONTROL, LAST_CONTROL, LISTING, PRE, ROOT, TITLE, child
from irseg.html.source import SourceMap
from irseg.html.state import (
    CDATA,
    COMMENT,
    DATA,
    LINE_GAP,
    NO_GAP,
    NUMBER,
    PLAINTEXT,
    RAW_TEXT,
    RCDATA,
    SCRIPT,
    SPACE_GAP,
    START,
    TAG_NAME,
    PageState,
)
from irseg.jit import I32, as_int, inline, kernel
from irseg.text.alphabet import CODE_POINTS
from irseg.text.document import Document

# No step looks further than this. The longest entity has 33 characters.
LOOK_AHEAD = 40

_NOWHERE = -(1 << 40)
_END = CODE_POINTS  # stands after the last character, and matches nothing
_BOM, _REPLACEMENT, _FIRST_SURROGATE, _LAST_SURROGATE = 0xFEFF, 0xFFFD, 0xD800, 0xDFFF
_AMPERSAND, _HASH, _SEMICOLON, _BRACKET, _SPACE, _NEWLINE, _RETURN = b"&#;] \n\r"
_ZERO, _NINE, _LOWER_A, _LOWER_X, _UPPER_X, _CASE_BIT = b"09axX\x20"
_CDATA_OPENER = tuple(b"<![CDATA[")


@kernel
def read_piece(
    context: PageState, piece: Document, size: int, final: bool, text: Document, source: SourceMap
) -> int:
    """Add the piece's visible text to `text`, and return how many characters were consumed.

    Unless `final`, up to LOOK_AHEAD are left, and must start the next piece.
    """
    state, chars = context.state[0], piece.chars
    chars[size] = _END
    at, limit = as_int(0), size if final else size - LOOK_AHEAD
    while at < limit or (final and state.mode == NUMBER):
        mode = state.mode
        if mode >= TAG_NAME:
            at = skip_tag(context, chars, at, limit)
        elif mode >= COMMENT:
            at = skip_comment(state, chars, at, limit)
        elif mode >= SCRIPT:
            at = skip_script(context, chars, at, limit)
        elif mode == NUMBER:
            at = _read_number(context, chars, at, limit + final, text, source)
        elif mode == START:
            state.mode, state.markable = DATA, True
            at += chars[at] == _BOM
        else:
            at = _read_text(context, chars, at, limit, text, source)
    state.origin += at
    return at


@inline
def _read_text(
    context: PageState, chars: I32, at: int, limit: int, text: Document, source: SourceMap
) -> int:
    state = context.state[0]
    mode, char, end = state.mode, as_int(chars[at]), at + 1
    if char == LESS:
        after = _begin_markup(context, chars, at)
        if after > at:
            return after
    elif state.hidden and mode != CDATA:
        return find(chars, at, limit, LESS)
    elif char == _AMPERSAND and mode <= RCDATA:
        return _read_entity(context, chars, at, text, source)
    elif char == _BRACKET and mode == CDATA:
        if chars[at + 1] == _BRACKET and chars[at + 2] == GREATER:
            state.mode = DATA
            return at + 3
    elif char == 0:
        if (mode == DATA or mode == CDATA) and not in_foreign_content(context):
            return end
        char = _REPLACEMENT
    elif is_space(char):
        while end < limit and is_space(chars[end]):
            if chars[end] == _NEWLINE or chars[end] == _RETURN:
                char = _NEWLINE
            end += 1
    _emit(context, char, at, end, text, source)
    if state.gap != NO_GAP or state.hidden:
        return end
    return _copy_plain(context, chars, end, limit, text, source)


@inline
def _copy_plain(
    context: PageState, chars: I32, at: int, limit: int, text: Document, source: SourceMap
) -> int:
    """Copy the characters that mean nothing special in any mode."""
    state = context.state[0]
    length, origin, markable = state.length, state.origin, state.markable
    while at < limit:
        char = chars[at]
        if char <= _SPACE or char == LESS or char == _AMPERSAND or char == _BRACKET:
            break
        text.chars[length], source.markable[length] = char, markable
        source.starts[length], source.ends[length] = origin + at, origin + at + 1
        length, at = length + 1, at + 1
    if length > state.length:
        state.wide_end = origin + at if _is_wide(chars[at - 1]) else _NOWHERE
    state.length = length
    return at


@inline
def _begin_markup(context: PageState, chars: I32, at: int) -> int:
    """Enter what the < at `at` starts. Return `at` if it is only text."""
    state, following = context.state[0], chars[at + 1]
    if state.mode != DATA:
        is_end_tag = following == SLASH and state.mode <= RAW_TEXT
        if is_end_tag and element_at(context, chars, at + 2) == state.raw_element:
            begin_tag(state, True)
            return at + 2
        return at
    is_end_tag = following == SLASH
    if is_letter(chars[at + 1 + is_end_tag]):
        begin_tag(state, is_end_tag)
        return at + 1 + int(is_end_tag)
    if is_end_tag and chars[at + 2] == _END:
        state.markable = False  # This is text, but it would swallow a tag put after it.
        return at
    if following == BANG and state.foreign_depth > 0:
        matched = 0
        while matched < len(_CDATA_OPENER) and chars[at + matched] == _CDATA_OPENER[matched]:
            matched += 1
        if matched == len(_CDATA_OPENER):
            state.mode = CDATA
            return at + matched
    if is_end_tag or following == BANG or following == QUESTION:
        return begin_comment(state, chars, at)
    return at


@inline
def _read_entity(context: PageState, chars: I32, at: int, text: Document, source: SourceMap) -> int:
    state, names = context.state[0], context.names
    if chars[at + 1] == _HASH:
        is_hex = chars[at + 2] == _LOWER_X or chars[at + 2] == _UPPER_X
        first, radix = (at + 3, 16) if is_hex else (at + 2, 10)
        if _digit(chars[first]) < radix:
            state.text_mode, state.mode = state.mode, NUMBER
            state.number, state.radix, state.number_start = 0, radix, state.origin + at
            return first
    # The longest name wins: &notin; is ∉, and &notit; is ¬it;.
    entity, end, ahead = 0, at + 1, at + 1
    node = child(names.entities, as_int(ROOT), chars[ahead])
    while node != DEAD:
        ahead += 1
        if names.entities.values[node]:
            entity, end = as_int(names.entities.values[node]), ahead
        node = child(names.entities, node, chars[ahead])
    char = names.expansions[entity, 0] if entity else _AMPERSAND
    _emit(context, as_int(char), at, end, text, source)
    if names.expansions[entity, 1]:
        _emit(context, as_int(names.expansions[entity, 1]), at, end, text, source)
    return end


@inline
def _digit(char: int) -> int:
    """The value of a digit in any radix up to 36. Other characters are above them all."""
    if _ZERO <= char <= _NINE:
        return char - _ZERO
    return (char | _CASE_BIT) - _LOWER_A + 10 if is_letter(char) else _END


@inline
def _read_number(
    context: PageState, chars: I32, at: int, limit: int, text: Document, source: SourceMap
) -> int:
    state = context.state[0]
    while at < limit and _digit(chars[at]) < state.radix:
        state.number = min(state.number * state.radix + _digit(chars[at]), CODE_POINTS)
        at += 1
    if at == limit:
        return at
    char, end = state.number, at + int(chars[at] == _SEMICOLON)
    if char == 0 or char == CODE_POINTS or _FIRST_SURROGATE <= char <= _LAST_SURROGATE:
        char = _REPLACEMENT
    elif FIRST_CONTROL <= char <= LAST_CONTROL:
        char = as_int(context.names.controls[char - FIRST_CONTROL])
    state.mode = state.text_mode
    _emit(context, char, state.number_start - state.origin, end, text, source)
    return end


@kernel
def _emit(
    context: PageState, char: int, start: int, end: int, text: Document, source: SourceMap
) -> None:
    """Add a character. White space waits for the next one, as a block may end before it."""
    state = context.state[0]
    if state.hidden:
        return
    start, end = state.origin + start, state.origin + end
    if is_space(char):
        if (char == _NEWLINE or char == _RETURN) and _keeps_lines(context):
            state.gap = LINE_GAP
        elif state.gap == NO_GAP:
            state.gap, state.gap_markable = SPACE_GAP, state.markable
            state.gap_start, state.gap_end, state.gap_wraps = start, end, False
        elif state.gap_end == start:
            state.gap_end = end
        state.gap_wraps |= char == _NEWLINE or char == _RETURN
        return
    length = state.length
    if state.gap == SPACE_GAP and _is_wrapped_line(context, char, start):
        state.gap = NO_GAP
    if state.gap != NO_GAP and state.has_text:
        if state.gap == LINE_GAP:
            state.gap_start, state.gap_end, state.gap_markable = start, start, False
        text.chars[length] = _NEWLINE if state.gap == LINE_GAP else _SPACE
        source.starts[length], source.ends[length] = state.gap_start, state.gap_end
        source.markable[length] = state.gap_markable
        length += 1
    text.chars[length], source.markable[length] = char, state.markable
    source.starts[length], source.ends[length] = start, end
    state.length, state.gap, state.has_text = length + 1, NO_GAP, True
    state.wide_end = end if _is_wide(char) else _NOWHERE


@inline
def _is_wrapped_line(context: PageState, char: int, start: int) -> bool:
    """As CSS has it, a line end in the source between two Chinese characters is no space."""
    state = context.state[0]
    is_bare = state.wide_end == state.gap_start and state.gap_end == start  # No tag stands there.
    return bool(state.gap_wraps and is_bare and _is_wide(char))


@inline
def _is_wide(char: int) -> bool:
    return 0x2E80 <= char < 0xA000 or 0xF900 <= char < 0xFB00 or 0x20000 <= char < 0x40000


@inline
def _keeps_lines(context: PageState) -> bool:
    state, counts = context.state[0], context.open_counts
    if state.raw_element != 0:
        return bool(state.raw_element != TITLE)
    return bool(state.mode == PLAINTEXT or counts[PRE] + counts[LISTING] > 0)
