"""Kinds of plain text that take different paths through the engine."""

import random
import re
from pathlib import Path
from pydoc_data.topics import topics

from benchmarks.texts import Texts

# One code point, with a skin tone, with a variation selector, a flag and a joined sequence.
EMOJI = ("😂", "👍🏽", "❤️", "🇨🇳", "👩\u200d💻")
CHARACTERS_PER_EMOJI = 8
CHINESE_PER_LATIN_PARAGRAPH = 12


def plain_kinds(data: Path) -> dict[str, Texts]:
    simplified = Texts(data, "retrieval/dureader/corpus.jsonl")
    chance = random.Random(0)
    english = "\n\n".join(topics.values()).split("\n\n")
    chinese = simplified.batches(CHINESE_PER_LATIN_PARAGRAPH, len(english))[0]
    return {
        "Simplified": simplified,
        "Traditional": Texts(data, "retrieval/drcd/corpus.jsonl"),
        "Mostly Latin": simplified.rewritten(
            lambda _: "\n".join(map(" ".join, zip(english, chinese, strict=True)))
        ),
        "With emoji": simplified.rewritten(
            lambda text: re.sub(
                f".{{{CHARACTERS_PER_EMOJI}}}", lambda run: run[0] + chance.choice(EMOJI), text
            )
        ),
    }
