"""What tags do to the text after them: the little of HTML5's tree building that text needs."""

from irseg.html.names import (
    ANNOTATION,
    BLOCK,
    BR,
    DATALIST,
    ESCAPABLE,
    FOREIGN_BLOCK,
    HIDDEN,
    HOLDS_HTML,
    HOLDS_HTML_IN_MATH,
    HOLDS_HTML_IN_SVG,
    LEAVES_FOREIGN,
    MATH,
    OPTION,
    PLAINTEXT_ELEMENT,
    RAW,
    RB,
    RUBY,
    SCRIPT_ELEMENT,
    SELECT,
    SVG,
    TEMPLATE,
    VOID,
    P,
)
from irseg.html.state import (
    DATA,
    LINE_GAP,
    MAX_FOREIGN_DEPTH,
    PLAINTEXT,
    RAW_TEXT,
    RCDATA,
    SCRIPT,
    PageState,
)
from irseg.jit import as_int, inline, kernel


@kernel
def apply_tag(context: PageState, element: int, self_closing: bool) -> None:
    """Act on the tag that has just ended, and choose the mode for what follows."""
    state, counts = context.state[0], context.open_counts
    traits = context.names.traits[element]
    closes_raw_text = state.raw_element != 0
    state.mode, state.raw_element = DATA, 0
    separates = traits & (BLOCK | FOREIGN_BLOCK if state.foreign_depth else BLOCK) != 0
    if separates and counts[TEMPLATE] == 0:
        state.gap = LINE_GAP
    if not state.is_end_tag:
        _open(context, element, self_closing)
    elif not closes_raw_text and (state.foreign_depth == 0 or _close_foreign(context, element)):
        _close(context, element)
    if counts[TEMPLATE] == 0:
        # The end tags of ruby are optional, and a forgotten one must not hide the rest of a page.
        if traits & ANNOTATION:
            state.in_annotation = counts[RUBY] > 0 and not state.is_end_tag
        elif separates or element == RUBY or element == RB:
            state.in_annotation = False

    hidden = counts[TEMPLATE] > 0 or state.in_annotation != 0
    hidden |= context.names.traits[state.raw_element] & HIDDEN != 0
    for depth in range(min(state.foreign_depth, MAX_FOREIGN_DEPTH)):
        hidden |= context.names.traits[context.foreign[depth]] & HIDDEN != 0
    state.hidden = hidden
    state.markable = (
        state.mode == DATA and state.foreign_depth + counts[SELECT] + counts[OPTION] == 0
    )


@inline
def in_foreign_content(context: PageState) -> bool:
    """Whether the innermost open element is SVG or MathML that holds more of the same."""
    depth = as_int(context.state[0].foreign_depth)
    if depth == 0 or depth > MAX_FOREIGN_DEPTH:
        return depth > 0
    return bool(context.names.traits[context.foreign[depth - 1]] & HOLDS_HTML == 0)


@inline
def _open(context: PageState, element: int, self_closing: bool) -> None:
    state, traits = context.state[0], context.names.traits[element]
    if traits & LEAVES_FOREIGN:
        _leave_foreign(context)
    if element == SVG or element == MATH or in_foreign_content(context):
        if element != 0 and not self_closing and not traits & _misplaced(context):
            if state.foreign_depth < MAX_FOREIGN_DEPTH:
                context.foreign[state.foreign_depth] = element
            state.foreign_depth += 1
    elif element == SCRIPT_ELEMENT:
        state.mode, state.raw_element = SCRIPT, element
    elif traits & (RAW | ESCAPABLE):
        state.mode, state.raw_element = RAW_TEXT if traits & RAW else RCDATA, element
    elif element == PLAINTEXT_ELEMENT:
        state.mode = PLAINTEXT
    elif _is_counted(context, element):
        nests = element != OPTION and element != SELECT
        context.open_counts[element] = context.open_counts[element] + 1 if nests else 1


@inline
def _misplaced(context: PageState) -> int:
    """The trait of the elements that mean nothing here: MathML's in SVG, and SVG's in MathML."""
    for depth in range(min(context.state[0].foreign_depth, MAX_FOREIGN_DEPTH) - 1, -1, -1):
        if context.foreign[depth] == SVG:
            return HOLDS_HTML_IN_MATH
        if context.foreign[depth] == MATH:
            break
    return HOLDS_HTML_IN_SVG


@inline
def _close(context: PageState, element: int) -> None:
    counts = context.open_counts
    if _is_counted(context, element) and counts[element] > 0:
        counts[element] -= 1
        if element == SELECT or element == DATALIST:
            counts[OPTION] = 0


@inline
def _is_counted(context: PageState, element: int) -> bool:
    """Tags inside a template neither open nor close anything outside it."""
    if context.open_counts[TEMPLATE] > 0:
        return element == TEMPLATE
    return element != 0 and not context.names.traits[element] & VOID


@inline
def _close_foreign(context: PageState, element: int) -> bool:
    """Apply an end tag inside SVG or MathML. Return whether it is an HTML element's."""
    state = context.state[0]
    if element == 0:
        return False
    if state.foreign_depth > MAX_FOREIGN_DEPTH:
        state.foreign_depth -= 1
        return False
    for depth in range(state.foreign_depth - 1, -1, -1):
        if context.foreign[depth] == element:
            state.foreign_depth = depth
            return False
    if element == P or element == BR or context.open_counts[element] > 0:
        _leave_foreign(context)
    return True


@inline
def _leave_foreign(context: PageState) -> None:
    while in_foreign_content(context):
        context.state[0].foreign_depth -= 1
