"""Words and synonyms from memory, and engines that travel between processes."""

import copy
import multiprocessing
import pickle
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from irseg import Engine, InputError, ModelError
from irseg.model.tables import load_model, save_model, shipped_path
from irseg.text.alphabet import CODE_POINTS

TEXT = "北京大学的研究生在松风阁买了雲朵枕和iPhone 15"
LINES = '云朵枕\n"iPhone 15"\n松风阁 120 shop\n研究生 @force\n北京大学 0\n'
WORDS = [
    "云朵枕\r\n",
    "",
    "iPhone 15",
    ("松风阁", 120, "shop"),
    ["研究生", "@force"],
    ("北京大学", 0),
]
MAPPING = {
    "云朵枕": None,
    "iPhone 15": np.int64(3),
    "松风阁": ("shop", "120"),
    "研究生": "@force",
    "北京大学": "@split",
}


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def behaviour(engine):
    named = [engine.cut(TEXT, dictionary=name) for name in engine.fingerprints["dictionaries"]]
    return engine.fingerprints, engine.segment(TEXT, tags=True), engine.expand("番茄"), named


@pytest.mark.parametrize("words", [WORDS, MAPPING])
def test_memory_is_the_same_as_a_file(tmp_path, engine, words):
    path = write(tmp_path / "words.txt", LINES)
    expected = behaviour(Engine(user_dicts=path))
    assert {"雲朵枕", "iPhone 15", "松风阁"} <= {*expected[1]["words"]}
    assert "shop" in expected[1]["tags"]
    assert behaviour(Engine(words=words)) == behaviour(engine.with_words(words)) == expected
    assert behaviour(Engine(named_words={"a": words})) == behaviour(Engine(named_dicts={"a": path}))
    assert engine.fingerprints["user_dicts"] is None


@pytest.mark.parametrize(
    ("groups", "line"),
    [
        ([["番茄", " 洋柿子"], []], "番茄,洋柿子"),
        ({"番茄": ["洋柿子", "Tomato"]}, "番茄 => 洋柿子,tomato"),
    ],
)
def test_synonym_groups_are_the_same_as_a_file(tmp_path, groups, line):
    found = behaviour(Engine(synonym_groups=groups))
    assert found == behaviour(Engine(synonyms=write(tmp_path / "synonyms.txt", line)))
    assert "洋柿子" in str(found[2])


def test_memory_overrides_files(tmp_path):
    path = write(tmp_path / "words.txt", "云朵枕\n")
    assert Engine(user_dicts=path, words=Counter(云朵枕=0)).cut("云朵枕") != ["云朵枕"]


def test_every_spelling_of_a_character_has_its_code(engine):
    codes = engine.with_words(["云朵枕 ab"])._assembly.unnamed.words.codes
    assert (codes == codes[engine.model.alphabet.fold_all(np.arange(CODE_POINTS))]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"words": "words.txt"}, "Files go in user_dicts"),
        ({"words": [Path("words.txt")]}, "not a string"),
        ({"words": ["云朵\n枕"]}, "control character"),
        ({"words": ["云" * 201]}, "over 200"),
        ({"words": ["松风阁 120 nz"]}, "line of a file"),
        ({"words": [("云朵枕", -1)]}, "no frequency"),
        ({"words": [("云朵枕", "n", "v")]}, "more than one"),
        ({"words": [("云朵枕", 0, "@force")]}, "both forced and split"),
        ({"named_words": {"shop": "云朵枕"}}, "not a list"),
        ({"synonym_groups": ["番茄", "西红柿"]}, "not a list of synonyms"),
        ({"synonym_groups": {"番茄": []}}, "each side"),
    ],
)
def test_bad_content_is_refused(arguments, message):
    with pytest.raises(InputError, match=message) as caught:
        Engine(**arguments)
    assert [caught.value.parameter] == [*arguments]


def test_a_pickle_is_small_and_needs_no_files(tmp_path):
    words, synonyms = write(tmp_path / "w", LINES), write(tmp_path / "s", "番茄,洋柿子")
    engine = Engine(user_dicts=words, named_words={"shop": ["买了"]}, synonyms=synonyms)
    engine.note = "an attribute of the caller's"
    expected, pickled = behaviour(engine), pickle.dumps(engine)
    words.unlink()
    synonyms.unlink()
    assert len(pickled) < 1000
    assert str(shipped_path().parent).encode() not in pickled
    first, second = pickle.loads(pickled), pickle.loads(pickled)
    assert (behaviour(first), first.note) == (expected, engine.note)
    assert first._jobs is second._jobs  # so the second cost nothing
    assert behaviour(copy.deepcopy(engine)) == expected


def test_a_custom_model_goes_by_its_path(tmp_path, monkeypatch):
    path = Path(shutil.copy(shipped_path(), tmp_path / "own.irseg"))
    monkeypatch.chdir(tmp_path)
    engine = Engine("own.irseg")
    pickles = [pickle.dumps(engine.with_words([word])) for word in ("云朵枕", "松风阁")]
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickles[0]).cut("云朵枕") == ["云朵枕"]
    model = load_model()[0]
    tagger = type(model.tagger).none()
    save_model(type(model)(**model.members() | {"tagger": tagger}), path)
    with pytest.raises(ModelError, match="not the one that this engine was pickled with"):
        pickle.loads(pickles[1])
    path.unlink()
    with pytest.raises(ModelError, match="cannot open"):
        pickle.loads(pickles[1])
    assert copy.deepcopy(engine).cut(TEXT) == engine.cut(TEXT)


@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_a_bound_method_runs_in_a_pool(engine, start):
    cut = engine.with_words(WORDS).cut
    expected = [cut(TEXT)] * 20
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.map(cut, [TEXT] * 20, chunksize=1) == expected
