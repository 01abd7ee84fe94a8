"""Parts of speech: agreement with a treebank's classes, and speed as a multiple of rjieba's."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import rjieba
from jieba import posseg

from benchmarks.peers import quiet_jieba
from benchmarks.report import Finding
from benchmarks.texts import PAGE, QUERY, Texts
from benchmarks.timing import interleave
from irseg import Engine, InputError
from irseg.training.corpus import Sentence, read_tagged

ACCURACY_TARGET = 86
SPEED_TARGETS = {PAGE: 8, QUERY: None}
CHARACTERS_PER_ROUND = 30_000

# The treebank's classes that are scored, each with the tags that mean it.
CLASSES = {
    "NOUN": "n ng vn an t tg s f q",
    "PROPN": "nr nrt nrfg ns nt nz j",
    "VERB": "v vg vd",
    "ADJ": "a ag b z",
    "ADV": "d dg ad",
    "NUM": "m",
    "PRON": "r",
    "CCONJ": "c",
}

Tagging = Callable[[str], Iterable[tuple[str, str]]]


def tagging_by(engine: Engine) -> Tagging:
    def tag(text: str) -> Iterable[tuple[str, str]]:
        result = engine.segment(text, tags=True)
        return zip(result["words"], result["tags"], strict=True)

    return tag


def run(data: Path) -> Iterator[Finding]:
    engine = Engine()
    segment, own = partial(engine.segment, tags=True), tagging_by(engine)
    quiet_jieba()
    if not (paths := sorted(data.glob("tags/*.txt"))):
        raise InputError(f"{data / 'tags'} has no tagged text")
    for path in paths:
        gold = list(read_tagged(path))
        peer = f"jieba {agreement(gold, posseg.cut):.2f}"
        yield Finding(path.stem, agreement(gold, own), "%", ACCURACY_TARGET, detail=peer)
    texts = Texts(data)
    for size, target in SPEED_TARGETS.items():
        batches = texts.batches(size, CHARACTERS_PER_ROUND // size)
        timings = interleave({"irseg": segment, "rjieba": rjieba.tag}, batches)
        ratio, spread = timings.ratio("rjieba", "irseg"), timings.spread("rjieba", "irseg")
        yield Finding(f"{size:,} characters", ratio, "x", target, detail=spread)


def agreement(gold: list[Sentence], tagging: Tagging) -> float:
    """Only words that are cut as the treebank cuts them can be compared."""
    agrees = []
    for sentence in gold:
        text = "".join(word for word, _ in sentence)
        found = _by_span(text, tagging(text))
        for span, wanted in _by_span(text, sentence).items():
            if wanted in CLASSES and span in found:
                agrees.append(found[span] in CLASSES[wanted].split())
    return 100 * sum(agrees) / len(agrees)


def _by_span(text: str, words: Iterable[tuple[str, str]]) -> dict[tuple[int, int], str]:
    tags, end = {}, 0
    for word, tag in words:
        start = text.index(word, end)
        end = start + len(word)
        tags[start, end] = tag
    return tags
