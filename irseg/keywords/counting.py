"""Count every run of up to four content words, by how rare and how like a term it is."""

from irseg.jit import I32, as_int, inline, kernel
from irseg.keywords.candidates import (
    GAP,
    MAX_LENGTH,
    MAX_WORDS,
    NEW_KEY,
    Candidates,
    extend_key,
    slot_for,
)
from irseg.keywords.roles import NOTHING, VERB
from irseg.model.tables import Model
from irseg.model.tagger import RARITY_STEPS
from irseg.segment.tagging import NOT_LISTED, TaggedWords
from irseg.text.alphabet import LETTER, Alphabet, kind_of
from irseg.text.document import Document
from irseg.text.word_table import ABSENT

# Rarity is -log of a word's frequency, in nats. The commonest words say nothing of a text, and
# past the upper bound a rarer word is no likelier to be its subject.
_COMMON, _RARE, _LEAST = 5.0, 13.0, 0.5
_ONE_CHARACTER = 9.0  # The lexicon lists only longer words.

# What a mention is multiplied by.
_BY_WORDS = (1.0, 1.0, 0.6, 0.4)
_VERB_WITHIN = 0.5  # for each verb before the last word, since it may make a clause
_BY_LAST_ROLE = (0.0, 1.0, 0.8, 0.25)
_FRAGMENT = 0.7  # for each side on which the noun phrase goes on


@kernel
def count_mentions(
    model: Model,
    text: Document,
    words: TaggedWords,
    start: int,
    count: int,
    phrases: bool,
    table: Candidates,
) -> int:
    """Count from the word `start`, after `assign_roles`. Return the word that found no room."""
    alphabet, roles = model.alphabet, words.tags
    for first in range(start, count):
        if roles[first] == NOTHING:
            continue
        if table.sizes[0] + MAX_WORDS > len(table.rows):
            return first
        opening, key, cuts = text.starts[first], as_int(NEW_KEY), as_int(0)
        total, least, shape = 0.0, _RARE, 1.0
        if phrases and first > 0 and roles[first - 1] != VERB:
            shape = _FRAGMENT if _are_joined(alphabet, text, roles, first - 1) else 1.0
        for last in range(first, min(first + MAX_WORDS, count)):
            length, size = text.ends[last] - opening, last - first + 1
            if length > MAX_LENGTH:
                break
            for at in range(text.starts[last], text.ends[last]):
                key = extend_key(alphabet, key, text.chars[at])
            cuts |= 1 << text.starts[last] - opening | 1 << length
            rarity = _rarity(model, text, words, last)
            total, least = total + rarity, min(least, rarity)
            goes_on = phrases and last + 1 < count and _are_joined(alphabet, text, roles, last)
            # One commonplace word makes a whole phrase commonplace.
            evidence = (total + least * size) * _BY_WORDS[size - 1] * shape
            if goes_on and roles[last + 1] != VERB:
                evidence *= _FRAGMENT
            evidence *= _BY_LAST_ROLE[roles[last]]
            if length > 1:
                _note(table, key, text, opening, length, cuts, evidence)
            if not goes_on:
                break
            if roles[last] == VERB:
                shape *= _VERB_WITHIN
    return count


@inline
def _are_joined(alphabet: Alphabet, text: Document, roles: I32, word: int) -> bool:
    """Can a phrase hold this word and the next? One space may stand beside a word in letters."""
    if roles[word] == NOTHING or roles[word + 1] == NOTHING:
        return False
    end, start = text.ends[word], text.starts[word + 1]
    if start != end + 1 or text.chars[end] != GAP:
        return bool(start == end)
    return LETTER in (kind_of(alphabet, text.chars[end - 1]), kind_of(alphabet, text.chars[start]))


@inline
def _rarity(model: Model, text: Document, words: TaggedWords, word: int) -> float:
    rarity = _ONE_CHARACTER if text.ends[word] - text.starts[word] == 1 else _RARE
    if words.cells[word] != NOT_LISTED:
        rarity = min(_RARE, model.tagger.rarities[words.cells[word]] / RARITY_STEPS)
    return max(_LEAST, rarity - _COMMON)


@inline
def _note(
    table: Candidates, key: int, text: Document, start: int, length: int, cuts: int, evidence: float
) -> None:
    slot = slot_for(table, key)
    if table.slots[slot] == ABSENT:
        row = table.slots[slot] = table.sizes[0]
        table.sizes[0] += 1
        new = table.rows[row]
        new.key, new.cuts, new.length = key, cuts, length
        new.evidence, new.mentions, new.is_chosen = 0.0, 0, False
        for at in range(length):
            table.spellings.chars[row * MAX_LENGTH + at] = text.chars[start + at]
    found = table.rows[table.slots[slot]]
    found.evidence += evidence
    found.mentions += 1
