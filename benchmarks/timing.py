"""Interleaved timing: contenders take turns, so that a change in load falls on them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median, quantiles
from time import perf_counter
from typing import Any

Timer = Callable[[Callable[[str], object], Sequence[str]], float]


@dataclass(frozen=True)
class Timings:
    """Each contender's seconds per call, in each round."""

    rounds: dict[str, list[float]]

    def seconds(self, name: str) -> float:
        return median(self.rounds[name])

    def ratio(self, above: str, below: str) -> float:
        """Divide one's time by another's within each round, and take the median."""
        return median(self._ratios(above, below))

    def spread(self, above: str, below: str) -> str:
        low, _, high = quantiles(self._ratios(above, below))
        return f"quartiles {low:.2f}-{high:.2f}"

    def _ratios(self, above: str, below: str) -> list[float]:
        return [a / b for a, b in zip(self.rounds[above], self.rounds[below], strict=True)]


def mean_call(function: Callable[[Any], object], samples: Sequence[Any]) -> float:
    start = perf_counter()
    for sample in samples:
        function(sample)
    return (perf_counter() - start) / len(samples)


def median_call(function: Callable[[str], object], samples: Sequence[str]) -> float:
    seconds = []
    for sample in samples:
        start = perf_counter()
        function(sample)
        seconds.append(perf_counter() - start)
    return median(seconds)


def interleave(
    contenders: Mapping[str, Callable[[str], object]],
    batches: Sequence[Sequence[str]],
    timer: Timer = mean_call,
) -> Timings:
    """Run a round for each batch, rotating who goes first. The first batch only warms up."""
    names = list(contenders)
    rounds: dict[str, list[float]] = {name: [] for name in names}
    for number, batch in enumerate(batches):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            # A string keeps its UTF-8 once asked for it, so each contender gets new ones.
            copies = [sample.encode().decode() for sample in batch]
            rounds[name].append(timer(contenders[name], copies))
    return Timings({name: seconds[1:] for name, seconds in rounds.items()})
