"""A query's plan: what a document needs in order to match. It is made once and never changes.

`expansion` writes it as clauses for a search, and the highlighter as patterns, so the two agree.
These are Structs because a query makes dozens, and a named tuple takes four times as long.
"""

from msgspec import Struct
from msgspec.structs import replace

from irseg.terms.term_list import SOUND

Phrase = tuple[str, ...]  # terms at consecutive positions


class Term(Struct, frozen=True, eq=False, gc=False):
    """Equal terms of two synonyms are two terms."""

    text: str
    role: int
    position: int
    start: int  # in the normal text
    end: int
    weight: float  # unless it is in a function word. Sounds have none.


class Need(Struct, frozen=True, eq=False, gc=False):
    """A word, or a stretch of one, that any of its terms or phrases satisfies."""

    parts: tuple[Term, ...]
    spelling: Phrase  # of its parts
    start: int
    end: int
    terms: tuple[Term, ...]
    phrases: tuple[Phrase, ...]
    is_function: bool = False
    prefixes: tuple[Phrase, ...] = ()  # An item that ends in * is unfinished.
    synonyms: tuple["Need", ...] = ()  # whose terms and phrases will do as well
    # Or else the document must hold a phrase from each of these, in which * may occur too.
    sounds: tuple[tuple[Phrase, ...], ...] = ()
    guesses: tuple[Phrase, ...] = ()  # as `prefixes`, but less likely


class Syllable(Struct, frozen=True, eq=False, gc=False):
    start: int
    end: int
    following: int  # where the next one starts if it is to be adjacent
    sounds: Phrase  # as terms, the likeliest first; an unfinished one ends in *
    is_typed: bool
    share: float = 1.0  # less, if it comes from a longer reading of its letters
    is_function: bool = False


class Plan(Struct, frozen=True, gc=False):
    text: str  # normal, and without its quotes and exclusions
    terms: tuple[Term, ...]
    needs: tuple[Need, ...]
    synonyms: tuple["Plan", ...] = ()
    syllables: tuple[Syllable, ...] = ()
    quoted: tuple[Phrase, ...] = ()
    excluded: tuple[Phrase, ...] = ()
    is_heard: bool = False  # Sounds may meet its needs.

    def as_typed(self) -> "Plan":
        """Pinyin is still met by the sounds that it spells, but nothing by what resembles it."""
        likeliest, needs = self.likeliest_sounds(), []
        for need in self.needs:
            is_pinyin = need.spelling[0].isascii() and not (
                need.end == need.start + 1 and need.spelling[0].isalpha()
            )
            sounds = [
                tuple(filter(likeliest.issuperset, each)) for each in need.sounds if is_pinyin
            ]
            terms = [term for term in need.terms if not term.role & SOUND]
            needs.append(replace(need, terms=tuple(terms), sounds=tuple(sounds), guesses=()))
        return replace(self, needs=tuple(needs))

    def likeliest_sounds(self) -> set[str]:
        """A syllable is as likely unfinished as whole, and nu is as likely to be nü."""
        return {
            x
            for each in self.syllables
            for x in each.sounds
            if x in (each.sounds[0], each.sounds[0].replace("u", "v")) or x[-1] == "*"
        }

    def required(self) -> list[Need]:
        """Function words are needed only where there is nothing else."""
        return [need for need in self.needs if not need.is_function] or [*self.needs]
