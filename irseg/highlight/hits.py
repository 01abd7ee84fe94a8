"""Collecting the hits of one piece after another, and handing them on merged and in order.

Nothing here knows how a hit was found. Hits come in with offsets in their piece, and go out with
offsets in the text.
"""

from typing import Annotated

import numpy as np

from irseg.jit import I32, I64, U8, Array, Bundle, as_int, inline, kernel

PIECE = 1 << 15  # the most characters that are matched at a time

# `share` has the bits that stand for the parts of the query that it shows.
HIT = np.dtype([("start", "<i4"), ("end", "<i4"), ("share", "<i8")])
Hits = Annotated[Array, HIT]
_LOGGED = np.dtype([*HIT.descr, ("way", "<i8")])

# Arrays by character are rings, since what is still open lies in this piece or the one before.
_RING = 2 * PIECE
_SLOT = _RING - 1
_FREE, _CHOSEN, _CONTESTED = range(3)
_END_BITS = 32
_END = (1 << _END_BITS) - 1

_WAITING = np.dtype([("contest", "<i4"), ("start", "<i4"), ("rank", "<i8")])
_PROGRESS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "origin",  # of the piece
            "owned_from",  # The piece answers for the hits that end after this, and by `owned_to`.
            "owned_to",
            "is_last",
            "proposed",  # the number of `ranks`
            "waiting",
            "handed_on",  # where the hits that have gone out stop
            "spared_to",  # No character from here on is spared.
            "run_end",  # the furthest that any of them reached
            "way",  # in which hits are now being found
            "logged",
        )
    ]
)


class Collector(Bundle):
    """Hits are written at their start, so overlaps cost nothing."""

    progress: Annotated[Array, _PROGRESS]
    reach: I32  # by character: the end of the longest hit that starts here, or 0
    shares: I64
    ranks: I64  # of the proposed hits, with the end in the low bits
    starts: I32  # by character: the start of the proposed hit that ends here
    claims: U8  # by character; free between contests
    spared: U8  # by character: no inexact hit may mark it
    waiting: Annotated[Array, _WAITING]  # proposed hits that a later piece may yet beat
    log: Annotated[Array, _LOGGED]  # the first hits of the piece, one by one, for ranking

    def __init__(self) -> None:
        super().__init__(
            progress=np.zeros(1, _PROGRESS),
            reach=np.zeros(_RING, np.int32),
            claims=np.zeros(_RING, np.uint8),
            spared=np.zeros(_RING, np.uint8),
            **self.allocate(shares=_RING, ranks=_RING, starts=_RING, waiting=_RING, log=_RING),
        )

    def clear(self) -> None:
        """Forget the hits of a text that is left before its end."""
        self.reach.fill(0)
        self.spared.fill(0)


@kernel
def begin_piece(hits: Collector, origin: int, settled: int, is_last: bool) -> None:
    """Take the hits that end by `settled`, but for those that an earlier piece has had."""
    progress = hits.progress[0]
    if origin == 0:
        progress.owned_to = progress.handed_on = progress.run_end = progress.waiting = 0
        progress.spared_to = 0
    progress.origin, progress.is_last, progress.owned_from = origin, is_last, progress.owned_to
    progress.owned_to, progress.logged = max(progress.owned_to, origin + settled), 0


@inline
def settled_length(hits: Collector) -> int:
    return as_int(hits.progress[0].owned_to - hits.progress[0].origin)


@inline
def is_owned(hits: Collector, end: int) -> bool:
    """Near its edges a piece lacks context, so its neighbours answer for the hits there."""
    progress = hits.progress[0]
    return bool(progress.owned_from < progress.origin + end <= progress.owned_to)


@inline
def add_hit(hits: Collector, start: int, end: int, share: int) -> None:
    origin = hits.progress[0].origin
    _record(hits, origin + start, origin + end, share)


@inline
def _record(hits: Collector, start: int, end: int, share: int) -> None:
    log_hit(hits, start, end, share)
    _merge(hits, start, end, share)


@inline
def log_hit(hits: Collector, start: int, end: int, share: int) -> None:
    progress = hits.progress[0]
    logged = hits.log[progress.logged]
    logged.start, logged.end, logged.share, logged.way = start, end, share, progress.way
    progress.logged = min(progress.logged + 1, _RING - 1)


@inline
def mark(hits: Collector, start: int, end: int, share: int) -> None:
    """As `add_hit`, for a piece of a hit that is logged whole."""
    _merge(hits, hits.progress[0].origin + start, hits.progress[0].origin + end, share)


@inline
def _merge(hits: Collector, start: int, end: int, share: int) -> None:
    slot = start & _SLOT
    hits.shares[slot] = share | (hits.shares[slot] if hits.reach[slot] else 0)
    hits.reach[slot] = max(hits.reach[slot], end)


@inline
def leave_unmarked(hits: Collector, start: int, end: int) -> None:
    progress = hits.progress[0]
    for at in range(progress.origin + start, progress.origin + end):
        hits.spared[at & _SLOT] = 1
    progress.spared_to = max(progress.spared_to, progress.origin + end)


@inline
def _record_but_spared(hits: Collector, start: int, end: int, share: int) -> None:
    for at in range(start, end + 1):
        if at == end or hits.spared[at & _SLOT]:
            if start < at:
                _record(hits, start, at, share)
            start = at + 1


@inline
def propose_hit(hits: Collector, start: int, end: int, cost: int) -> None:
    """Enter a hit in the next contest. Of two that end in one character, the first is enough."""
    origin, proposed = hits.progress[0].origin, hits.progress[0].proposed
    if proposed and hits.ranks[proposed - 1] & _END == origin + end:
        return
    _enter(hits, origin + start, cost << _END_BITS | origin + end)


@inline
def _enter(hits: Collector, start: int, rank: int) -> None:
    progress = hits.progress[0]
    hits.ranks[progress.proposed], hits.starts[rank & _SLOT] = rank, start
    progress.proposed += 1


@kernel
def choose_hits(hits: Collector, contest: int, frontier: int, share: int) -> None:
    """Add the proposed hits that overlap none added before: the cheapest first, then the earliest.

    Later pieces go on with the same `contest`, with hits that start at `frontier` or after. A hit
    that those could beat, or whose better rival they could beat, waits for the next piece.
    """
    progress, kept = hits.progress[0], 0
    for index in range(progress.waiting):
        entrant = hits.waiting[index]
        if entrant.contest == contest:
            _enter(hits, as_int(entrant.start), entrant.rank)
        else:
            hits.waiting[kept] = entrant
            kept += 1
    ranks = hits.ranks[: progress.proposed]
    if len(ranks) > 1:
        _sort(ranks)
    claimed_from, claimed_to = progress.owned_to, 0
    for rank in ranks:
        start, end = as_int(hits.starts[rank & _SLOT]), rank & _END
        claim = _claim_on(hits, start, end)
        if claim == _CHOSEN:
            continue
        is_open = claim == _CONTESTED or end > progress.origin + frontier
        if is_open and not progress.is_last and start >= progress.origin and kept < _RING:
            entrant, claim = hits.waiting[kept], _CONTESTED
            entrant.contest, entrant.start, entrant.rank = contest, start, rank
            kept += 1
        else:
            claim = _CHOSEN
            _record_but_spared(hits, start, end, share)
        for at in range(start, end):
            hits.claims[at & _SLOT] = claim
        claimed_from, claimed_to = min(claimed_from, start), max(claimed_to, end)
    for at in range(claimed_from, claimed_to):
        hits.claims[at & _SLOT] = _FREE
    progress.proposed, progress.waiting = 0, kept


@kernel
def _sort(ranks: I64) -> None:
    """Ranks come nearly in order, which can make Numba's quicksort quadratic."""
    unsorted = np.empty(len(ranks), np.int64)
    for place in range(len(ranks)):
        unsorted[place] = ranks[place]
    for place, index in enumerate(np.argsort(unsorted, kind="mergesort")):
        ranks[place] = unsorted[index]


@inline
def _claim_on(hits: Collector, start: int, end: int) -> int:
    if hits.claims[(end - 1) & _SLOT] == _CHOSEN:
        return _CHOSEN
    claim = _FREE
    for at in range(start, end):
        if hits.claims[at & _SLOT] == _CHOSEN:
            return _CHOSEN
        claim |= hits.claims[at & _SLOT]
    return claim


@kernel
def take_hits(hits: Collector, resume: int) -> tuple[Hits, int]:
    """The runs of hits that touch, as far as they are certain, and the offset where that is.

    The next piece starts at `resume` in this one. A run that goes on is cut short, and its rest
    comes first next time.
    """
    progress = hits.progress[0]
    first, stop = progress.handed_on, progress.origin + resume
    for index in range(progress.waiting):
        stop = min(stop, hits.waiting[index].start)
    runs, count, end = np.empty((stop - first) // 2 + 2, HIT), 0, -1
    if first < min(stop, progress.run_end):
        count, end = 1, progress.run_end
        runs[0].start, runs[0].end, runs[0].share = first, min(end, stop), 0
    for at in range(first, stop):
        slot = at & _SLOT
        if hits.reach[slot]:
            if at > end:
                runs[count].start, runs[count].share = at, 0
                count += 1
            end, hits.reach[slot] = max(end, hits.reach[slot]), 0
            runs[count - 1].end = min(end, stop)
            runs[count - 1].share |= hits.shares[slot]
    for at in range(first, min(stop, progress.spared_to)):
        hits.spared[at & _SLOT] = 0
    progress.handed_on, progress.run_end = stop, max(progress.run_end, end)
    return runs[:count], stop
