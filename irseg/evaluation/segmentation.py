"""Crossings, and the word measures of the SIGHAN bakeoffs."""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import accumulate


def score(
    sentences: Iterable[Sequence[str]],
    cut: Callable[[str], Iterable[str]],
    vocabulary: Container[str] | None = None,
) -> dict[str, float | None]:
    """Cut each gold sentence afresh, and count a word as correct if both of its ends are.

    Crossings are counted for each gold word. A vocabulary adds the measures for words out of it
    (OOV) and in it (IV). A measure with nothing to divide by is None.
    """
    gold = predicted = correct = crossings = 0
    gold_oov = predicted_oov = correct_oov = 0
    for sentence in sentences:
        gold_words = _placed(sentence)
        predicted_words = _placed(list(cut("".join(sentence))))
        correct_words = gold_words & predicted_words
        gold += len(gold_words)
        predicted += len(predicted_words)
        correct += len(correct_words)
        crossings += _count_crossings(predicted_words, {0, *(end for end, _ in gold_words)})
        if vocabulary is not None:
            gold_oov += _count_unknown(gold_words, vocabulary)
            predicted_oov += _count_unknown(predicted_words, vocabulary)
            correct_oov += _count_unknown(correct_words, vocabulary)
    measures = {
        "gold_words": gold,
        "predicted_words": predicted,
        "crossings": _share(crossings, gold),
        "precision": _share(correct, predicted),
        "recall": _share(correct, gold),
        "f1": _share(2 * correct, gold + predicted),
    }
    if vocabulary is not None:
        measures |= {
            "oov_rate": _share(gold_oov, gold),
            "oov_precision": _share(correct_oov, predicted_oov),
            "oov_recall": _share(correct_oov, gold_oov),
            "iv_recall": _share(correct - correct_oov, gold - gold_oov),
        }
    return measures


def _placed(words: Sequence[str]) -> set[tuple[int, str]]:
    """Pair each word with the offset of its end."""
    return set(zip(accumulate(map(len, words)), words, strict=True))


def _count_crossings(words: set[tuple[int, str]], cuts: set[int]) -> int:
    """Words that hold a gold cut, and start or end inside a gold word. No standard has those."""
    return sum(
        not cuts.isdisjoint(range(end - len(word) + 1, end)) and not {end - len(word), end} <= cuts
        for end, word in words
    )


def _count_unknown(words: set[tuple[int, str]], vocabulary: Container[str]) -> int:
    return sum(word not in vocabulary for _, word in words)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
