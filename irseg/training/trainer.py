"""From a corpus and word lists to a model."""

import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from irseg.errors import InputError
from irseg.files import StrPath, read_lines
from irseg.model.covering import CoveringIndex
from irseg.model.numerals import numeral_classes
from irseg.model.tables import Model, load_model, save_model
from irseg.model.tagger import Tagger
from irseg.training.characters import Folding
from irseg.training.corpus import Sentence, read_tagged
from irseg.training.covering import build_covering
from irseg.training.examples import prepare
from irseg.training.labelling import DEFAULT_TEACHER, label_raw_text
from irseg.training.new_nouns import join_new_nouns
from irseg.training.statistics import fit_statistics
from irseg.training.tagger import fit_tagger
from irseg.training.weights import fit_weights
from irseg.userdata.wordlist import Entry, read_word_list
from irseg_protocol.shell.overwriting import check_outputs


def train(
    corpora: Sequence[StrPath],
    output: StrPath,
    *,
    word_lists: Sequence[StrPath] = (),
    encoding: str = "utf-8",
    errors: str = "strict",
    join_names: bool = False,
    raw: Sequence[StrPath] = (),
    teacher: str = DEFAULT_TEACHER,
    progress: bool = True,
) -> None:
    """Train a model and write it to `output`. It folds and reads text as the shipped model does.

    The files in `raw` are labelled by `teacher`, whose work is kept in a folder beside `output`.
    """
    check_outputs([output], [*corpora, *word_lists, *raw], InputError)
    lines = chain.from_iterable(read_tagged(path, encoding, join_names, errors) for path in corpora)
    sentences = list(tqdm(lines, "reading", unit=" lines", disable=not progress))
    if not any(len(words) > 1 for words in sentences):
        names = ", ".join(map(str, corpora))
        raise InputError(f"no segmented text in {names}: a corpus needs spaces between its words")
    lists = [list(read_word_list(path, encoding, errors)) for path in word_lists]
    alphabet, taught = load_model()[0].alphabet, []
    if texts := read_raw(raw, encoding, errors):
        folder = Path(f"{os.fspath(output)}.teacher")
        taught = label_raw_text(texts, sentences, lists, alphabet, teacher, folder, progress)
    save_model(build_model(sentences, lists, Folding.of(alphabet), taught, progress), output)


def read_raw(
    paths: Sequence[StrPath], encoding: str = "utf-8", errors: str = "strict"
) -> list[str]:
    """Each distinct line, in order. A line that is repeated would teach only itself."""
    lines = (line.strip() for path in paths for _, line in read_lines(path, encoding, errors))
    return list(dict.fromkeys(filter(None, lines)))


def build_model(
    corpus: Sequence[Sentence],
    word_lists: Sequence[Sequence[Entry]],
    folding: Folding,
    taught: Sequence[Sentence] = (),
    progress: bool = False,
) -> Model:
    """`taught` is model-labelled. The published method's statistics come from `corpus` alone."""
    sentences = [*corpus, *join_new_nouns(taught, corpus, word_lists)]
    examples = prepare(
        [[word for word, _ in s] for s in sentences], word_lists, folding, len(corpus)
    )
    model = Model(
        alphabet=examples.alphabet,
        weights=fit_weights(examples, progress),
        statistics=fit_statistics(examples),
        covering=CoveringIndex.of([]),
        tagger=Tagger.none(),
        numerals=numeral_classes(examples.alphabet),
        language=load_model()[0].language,
    )
    more = {
        "covering": build_covering(model, examples),
        "tagger": fit_tagger(model, examples, sentences),
    }
    return Model(**model.members() | more)
