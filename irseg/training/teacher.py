"""A slow, accurate segmenter and tagger that labels raw text for the fast ones to learn from.

It is a pretrained BERT, tuned on the corpus, that also sees which listed words start and end at
each unit. Only this module needs PyTorch and transformers, from the extra `irseg[teacher]`.
"""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from irseg.files import replacing
from irseg.text.alphabet import BOUNDARY, SPACE, Alphabet
from irseg.text.spelling import read_units
from irseg.text.units import PAD
from irseg.training.corpus import Sentence

Listing = Mapping[str, tuple[int, str]]  # a folded word's frequency and tag in one word list

# The last layers of a BERT serve its own task, and the first need no tuning for ours.
LAYERS, FROZEN_LAYERS = 10, 3
MAX_UNITS = 126  # in one passage
BATCH_UNITS = 1536
LEARNING_RATE, HEAD_LEARNING_RATE, WARM_UP = 8e-5, 1e-3, 0.04
# Lists miss many words of other fields, so the teacher must also do without them.
LIST_DROPOUT = 0.2
TAG_SHARE = 0.5  # of the loss, beside that of the cuts
CHECKPOINT_STEPS = 100

_LONGEST_LISTED = 6
_TRAITS = 4  # of a listed word: that it is one, its frequency, and if it is a person or other name
_ENDS_WORD, _STARTS_WORD = 1, 2  # the bits of a unit's place in its word
_IGNORED = -100
# Chinese BERTs know only these forms of the commonest punctuation.
_KNOWN_FORMS = str.maketrans("“”‘’—…", "「」『』-⋯")


class Passage(NamedTuple):
    """Up to MAX_UNITS units of one line, without its white space."""

    line: int
    starts: list[int]
    ends: list[int]
    units: list[str]  # folded


class Teacher(torch.nn.Module):
    def __init__(
        self, name: str, alphabet: Alphabet, listings: Sequence[Listing], tags: Sequence[str]
    ) -> None:
        super().__init__()
        torch.manual_seed(0)
        self._alphabet, self._listings, self._tags = alphabet, listings, tags
        self._tokenizer = tokenizer = AutoTokenizer.from_pretrained(name)
        self._token_of = cache(
            lambda unit: tokenizer.convert_tokens_to_ids(
                [*tokenizer.tokenize(unit.translate(_KNOWN_FORMS)), tokenizer.unk_token][0]
            )
        )
        # One pass cannot overfit, and dropout would take a third of the time on a CPU.
        self.bert = AutoModel.from_pretrained(
            name, hidden_dropout_prob=0, attention_probs_dropout_prob=0, add_pooling_layer=False
        )
        layers, width = self.bert.encoder.layer, self.bert.config.hidden_size
        del layers[LAYERS:]
        frozen = min(FROZEN_LAYERS, len(layers) - 1)
        for part in self.bert.embeddings, layers[:frozen]:
            part.requires_grad_(False)
        self._sight = 2 * (_LONGEST_LISTED - 1) * max(1, len(listings)) * _TRAITS
        self.lexicon = torch.nn.Linear(self._sight, width, bias=False)
        torch.nn.init.zeros_(self.lexicon.weight)
        self.head = torch.nn.Linear(width + self._sight, 4 + len(tags))
        self._seen = torch.zeros(0)
        layers[frozen].register_forward_pre_hook(
            lambda _, inputs: (inputs[0] + self.lexicon(self._seen), *inputs[1:])
        )
        self._device, self._is_halved = _hardware()
        self.to(self._device)

    def forward(self, batch: Sequence[Passage]) -> tuple[torch.Tensor, torch.Tensor]:
        """For each unit, the scores of its places in a word and of its word's tags."""
        tokenizer, size = self._tokenizer, max(len(passage.units) for passage in batch) + 2
        tokens = torch.full((len(batch), size), tokenizer.pad_token_id)
        seen = np.zeros((len(batch), size, self._sight), np.float32)
        for row, (*_, units) in enumerate(batch):
            ids = [tokenizer.cls_token_id, *map(self._token_of, units), tokenizer.sep_token_id]
            tokens[row, : len(ids)] = torch.tensor(ids)
            if not self.training or torch.rand(()) >= LIST_DROPOUT:
                self._look_up(units, seen[row, 1:])
        self._seen, tokens = torch.from_numpy(seen).to(self._device), tokens.to(self._device)
        with torch.autocast(self._device, torch.bfloat16, enabled=self._is_halved):
            states = self.bert(tokens, tokens != tokenizer.pad_token_id).last_hidden_state
        scores = self.head(torch.cat([states.float(), self._seen], -1))[:, 1:].cpu()
        return scores[..., :4], scores[..., 4:]

    def _look_up(self, units: list[str], seen: Any) -> None:
        table = seen.reshape(len(seen), 2, _LONGEST_LISTED - 1, -1, _TRAITS)
        for first in range(len(units)):
            word = units[first]
            for last in range(first + 1, min(len(units), first + _LONGEST_LISTED)):
                word += units[last]
                for number, listing in enumerate(self._listings):
                    if word in listing:
                        frequency, tag = listing[word]
                        is_person = tag.lower().startswith("nr")
                        is_name = tag.lower() in ("ns", "nt", "nz")
                        traits = 1, math.log1p(frequency) / 6, is_person, is_name
                        table[[first, last], [0, 1], last - first - 1, number] = traits

    def tune(self, corpus: Sequence[Sentence], checkpoint: Path, progress: bool) -> None:
        """Make one pass over the corpus, or what `checkpoint` shows to be left of one."""
        batches = _batches(self._passages("".join(w for w, _ in words) for words in corpus))
        random.Random(0).shuffle(batches)
        own = [*self.lexicon.parameters(), *self.head.parameters()]
        tuned = [each for each in self.bert.parameters() if each.requires_grad]
        groups = [{"params": tuned}, {"params": own, "lr": HEAD_LEARNING_RATE}]
        optimizer = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda step: min((step + 1) / (WARM_UP * len(batches)), 1 - step / len(batches)),
        )
        parts: list[Any] = [self, optimizer, schedule]
        if checkpoint.exists():
            for part, state in zip(parts, torch.load(checkpoint, self._device), strict=True):
                part.load_state_dict(state)
        self.train()
        steps = range(schedule.last_epoch, len(batches))
        for step in (bar := tqdm(steps, "tuning the teacher", disable=not progress)):
            torch.manual_seed(step)
            loss = self._loss(batches[step], corpus)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_([*tuned, *own], 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            bar.set_postfix(loss=loss.item(), refresh=False)
            if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == len(batches):
                with replacing(checkpoint) as file:
                    torch.save([part.state_dict() for part in parts], file)

    def _loss(self, batch: Sequence[Passage], corpus: Sequence[Sentence]) -> torch.Tensor:
        places, tags = self(batch)
        right = np.full((2, *places.shape[:2]), _IGNORED)
        for row, (line, starts, ends, _) in enumerate(batch):
            bounds = [0, *accumulate(len(word) for word, _ in corpus[line])]
            place = np.isin(starts, bounds) * _STARTS_WORD + np.isin(ends, bounds) * _ENDS_WORD
            words = np.searchsorted(bounds, starts, "right") - 1
            right[:, row, : len(starts)] = (
                place,
                [self._tags.index(corpus[line][w][1]) for w in words],
            )
        place_loss, tag_loss = (
            torch.nn.functional.cross_entropy(scores.transpose(1, 2), torch.from_numpy(answers))
            for scores, answers in zip((places, tags), right, strict=True)
        )
        return place_loss + TAG_SHARE * tag_loss

    @torch.no_grad()
    def label(self, lines: Sequence[str]) -> list[Sentence]:
        self.eval()
        found: list[list[tuple[int, int, str]]] = [[] for _ in lines]
        for batch in _batches(self._passages(lines)):
            places, tags = self(batch)
            for passage, *scores in zip(
                batch, places.softmax(-1), tags.log_softmax(-1), strict=True
            ):
                found[passage.line] += self._words(passage, *(each.numpy() for each in scores))
        return [
            [(line[start:end], tag) for start, end, tag in sorted(words)]
            for line, words in zip(lines, found, strict=True)
        ]

    def _words(self, passage: Passage, places: Any, tags: Any) -> Iterator[tuple[int, int, str]]:
        _, starts, ends, _ = passage
        single = places[:, _STARTS_WORD | _ENDS_WORD]
        opens, closes = places[:, _STARTS_WORD] + single, places[:, _ENDS_WORD] + single
        cuts = [
            unit
            for unit in range(1, len(starts))
            if closes[unit - 1] + opens[unit] > 1 or ends[unit - 1] < starts[unit]
        ]
        for first, stop in pairwise([0, *cuts, len(starts)]):
            yield starts[first], ends[stop - 1], self._tags[tags[first:stop].sum(axis=0).argmax()]

    def _passages(self, lines: Iterable[str]) -> Iterator[Passage]:
        """Each line in as few passages as will hold it, parted at sentence ends if it has any."""
        for number, line in enumerate(lines):
            units, end = read_units(self._alphabet, line)
            kept = PAD + np.flatnonzero(units.kinds[PAD:end] != SPACE)
            starts, ends = units.starts[kept].tolist(), units.starts[kept + 1].tolist()
            folded, first = self._alphabet.fold_text(line), 0
            sentence_ends = np.flatnonzero(units.codes[kept] == BOUNDARY) + 1
            while first < len(kept):
                stop = first + MAX_UNITS
                within = sentence_ends[(sentence_ends > first) & (sentence_ends <= stop)]
                if stop < len(kept) and len(within):
                    stop = int(within[-1])
                spans = starts[first:stop], ends[first:stop]
                yield Passage(number, *spans, [folded[a:b] for a, b in zip(*spans, strict=True)])
                first = stop


def _hardware() -> tuple[str, bool]:
    """The device, and whether it has bfloat16. Emulated, that is many times slower than float32."""
    if torch.cuda.is_available():
        return "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    return "cpu", any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)


def _batches(passages: Iterable[Passage]) -> list[list[Passage]]:
    """Passages of like length go together, so that little is padding."""
    batches: list[list[Passage]] = []
    for passage in sorted(passages, key=lambda each: len(each.units)):
        if not batches or (len(batches[-1]) + 1) * (len(passage.units) + 2) > BATCH_UNITS:
            batches.append([])
        batches[-1].append(passage)
    return batches
