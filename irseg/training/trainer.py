"""From a corpus and word lists to a model."""

from collections.abc import Sequence
from itertools import chain

from tqdm import tqdm

from irseg.errors import InputError
from irseg.files import StrPath
from irseg.model.covering import CoveringIndex
from irseg.model.tables import Model, load_language, load_model, save_model
from irseg.training.characters import Folding
from irseg.training.corpus import read_corpus
from irseg.training.covering import build_covering
from irseg.training.examples import prepare
from irseg.training.statistics import fit_statistics
from irseg.training.weights import fit_weights
from irseg.userdata.wordlist import Entry, read_word_list
from irseg_client.shell.overwriting import check_outputs


def train(
    corpora: Sequence[StrPath],
    output: StrPath,
    *,
    word_lists: Sequence[StrPath] = (),
    encoding: str = "utf-8",
    errors: str = "strict",
    join_names: bool = False,
    progress: bool = True,
) -> None:
    """Train a model and write it to `output`. It folds and reads text as the shipped model does."""
    check_outputs([output], [*corpora, *word_lists], InputError)
    lines = chain.from_iterable(read_corpus(path, encoding, join_names, errors) for path in corpora)
    sentences = list(tqdm(lines, "reading", unit=" lines", disable=not progress))
    if not any(len(words) > 1 for words in sentences):
        names = ", ".join(map(str, corpora))
        raise InputError(f"no segmented text in {names}: a corpus needs spaces between its words")
    lists = [list(read_word_list(path, encoding, errors)) for path in word_lists]
    shipped, _ = load_model()
    save_model(
        build_model(sentences, lists, Folding.of(shipped.alphabet), progress),
        output,
    )


def build_model(
    sentences: Sequence[list[str]],
    word_lists: Sequence[Sequence[Entry]],
    folding: Folding,
    progress: bool = False,
) -> Model:
    examples = prepare(sentences, word_lists, folding)
    model = Model(
        alphabet=examples.alphabet,
        weights=fit_weights(examples, progress),
        statistics=fit_statistics(examples),
        covering=CoveringIndex.of([]),
        language=load_language(),
    )
    return Model(**{**model.members(), "covering": build_covering(model, examples)})
