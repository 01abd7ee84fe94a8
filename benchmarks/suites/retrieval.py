"""BM25 retrieval quality and index size, against the usual tokenizers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.plots import scatter
from benchmarks.ranking import EXPANDED, FULL, LARGEST, UNEXPANDED, Comparison, compare
from benchmarks.report import Finding, Output, Plot
from irseg.evaluation.retrieval import LABELS

LEAST_GAIN = 0.01  # Expansion has to score higher, and this is the least that the table shows.
LABEL_OFFSETS = {LARGEST: (-8, 0), EXPANDED: (-8, 3), UNEXPANDED: (-8, -4), "cdt": (5, -9)}


def run(data: Path) -> Iterator[Output]:
    comparison = compare(data)
    yield from comparison.tables()
    yield from findings(comparison)
    points = {
        name: (comparison.postings(name) / 1e6, comparison.mean(name, "ndcg@10"))
        for name in comparison.scores
    }
    yield Plot(
        "retrieval.png",
        partial(
            scatter,
            title="Retrieval quality against index size",
            points=points,
            ours={FULL, EXPANDED, UNEXPANDED, "cdt", "fmm"},
            label_offsets=LABEL_OFFSETS,
            xlabel="Millions of postings",
            ylabel="Mean nDCG@10",
            xlim=(0, None),
        ),
    )


def findings(comparison: Comparison) -> Iterator[Finding]:
    yield Finding("Mean nDCG@10 of full", comparison.mean(FULL, "ndcg@10"), at_least=79)
    yield Finding(
        f"Its postings, against {LARGEST}", comparison.relative_size(FULL), "%", at_most=75
    )
    for measure in "ndcg@10", "recall@100":
        gain = comparison.mean(EXPANDED, measure) - comparison.mean(UNEXPANDED, measure)
        yield Finding(f"{LABELS[measure]} that expansion adds to words", gain, at_least=LEAST_GAIN)
