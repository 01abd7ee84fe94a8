"""BM25 retrieval quality and index size, against the usual tokenizers."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.ranking import EXPANDED, FULL, LARGEST, UNEXPANDED, Comparison, compare
from benchmarks.report import Finding
from irseg.evaluation.retrieval import LABELS

LEAST_GAIN = 0.01  # Expansion has to score higher, and this is the least that the table shows.


def run(data: Path) -> Iterator[Finding]:
    comparison = compare(data)
    print(comparison.tables(), end="\n\n")
    return findings(comparison)


def findings(comparison: Comparison) -> Iterator[Finding]:
    yield Finding("Mean nDCG@10 of full", comparison.mean(FULL, "ndcg@10"), at_least=79)
    yield Finding(
        f"Its postings, against {LARGEST}", comparison.relative_size(FULL), "%", at_most=75
    )
    for measure in "ndcg@10", "recall@100":
        gain = comparison.mean(EXPANDED, measure) - comparison.mean(UNEXPANDED, measure)
        yield Finding(f"{LABELS[measure]} that expansion adds to words", gain, at_least=LEAST_GAIN)
