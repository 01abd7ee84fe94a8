"""Rebuild the shipped word vectors: `python -m irseg.training.vectors`. It needs PyTorch."""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from irseg.jit import Array
from irseg.model.language import Language
from irseg.model.tables import load_model, save_model
from irseg.model.vectors import DIMENSIONS, LENGTH, RARITY_STEPS, Vectors, vectors_path
from irseg.terms.normal import normalized
from irseg.text.word_table import WordTable
from irseg.training import sources
from irseg.userdata.wordlist import Entry

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = 64_000  # With their table they stay under 6 MB.
_BATCH = 512


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the shipped word vectors.")
    parser.add_argument("--sources", type=Path, default=Path("build/sources"), metavar="FOLDER")
    parser.add_argument("--output", type=Path, default=vectors_path(), metavar="FILE")
    parser.add_argument("--embedder", default=EMBEDDER, metavar="NAME")
    arguments = parser.parse_args()
    language = load_model()[0].language
    shares = word_shares(sources.word_lists(arguments.sources)[:2], language)
    words = sorted((word for word, _ in shares.most_common(WORDS)), key=len)  # Batches pad less.
    embeddings = embedded(words, arguments.embedder)
    save_model(build_vectors(words, embeddings, shares, language), arguments.output)


def word_shares(lists: Sequence[Sequence[Entry]], language: Language) -> Counter[str]:
    """Each Chinese word's share of running text, as the mean over the lists."""
    shares = Counter[str]()
    for entries in lists:
        total = len(lists) * sum(entry.frequency or 0 for entry in entries)
        normal = normalized(language, "\n".join(entry.word for entry in entries))[0]
        for word, entry in zip(normal.split("\n"), entries, strict=True):
            if entry.frequency and re.fullmatch("[\u3400-\u9fff]+", word):
                shares[word] += entry.frequency / total  # type: ignore[assignment]
    return shares


def embedded(words: Sequence[str], name: str) -> Array:
    """Each word is embedded alone, as the mean of its tokens."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    means = []
    with torch.inference_mode():
        for at in range(0, len(words), _BATCH):
            batch = tokenizer(words[at : at + _BATCH], padding=True, return_tensors="pt")
            present = batch["attention_mask"][..., None]
            means.append((model(**batch).last_hidden_state * present).sum(1) / present.sum(1))
    return np.concatenate(means)


def build_vectors(
    words: Sequence[str], embeddings: Array, shares: Counter[str], language: Language
) -> Vectors:
    """Keep the main directions, and half even out their spreads, or the first few would decide."""
    unit = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    left, spreads, _ = np.linalg.svd(unit - unit.mean(axis=0), full_matrices=False)
    reduced = left[:, :DIMENSIONS] * np.sqrt(spreads[:DIMENSIONS])
    reduced *= LENGTH / np.linalg.norm(reduced, axis=1, keepdims=True)
    in_words = Counter[str]()
    for word, share in shares.items():
        for char in word:
            in_words[char] += share

    def rarities(of: Counter[str]) -> Array:
        steps = -RARITY_STEPS * np.log([of[word] or 1 for word in words])
        return np.asarray(steps.round(), np.uint8)

    return Vectors(
        words=WordTable.of(language.characters, {word: row for row, word in enumerate(words)}),
        vectors=reduced.round().astype(np.int8),
        rarities=rarities(shares),
        character_rarities=rarities(in_words),
    )


if __name__ == "__main__":
    main()
