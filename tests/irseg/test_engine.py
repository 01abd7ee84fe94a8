"""The engine's interface: batches, errors and threads."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import irseg


def test_a_batch_gives_a_result_for_each_text(engine):
    assert engine.segment(texts=["中国人民", ""]) == [{"words": ["中国", "人民"]}, {"words": []}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "text must be a string"),
        ({"text": 5}, "text must be a string"),
        ({"texts": ["好", None]}, "text must be a string"),
        ({"texts": "好"}, "list of strings"),
        ({"texts": 5}, "list of strings"),
        ({"text": "好", "texts": ["好"]}, "either"),
        ({"text": "好", "method": "hmm"}, "method must be one of learned"),
        ({"text": "好", "offset_unit": []}, "offset_unit must be one of"),
    ],
)
def test_bad_arguments_name_their_cause(engine, arguments, cause):
    with pytest.raises(irseg.InputError, match=cause):
        engine.segment(**arguments)


@pytest.mark.parametrize("arguments", [(None,), ("好", "hmm"), ("好", [])])
def test_cut_checks_its_arguments(engine, arguments):
    with pytest.raises(irseg.InputError):
        engine.cut(*arguments)


def test_offsets_alone_come_as_arrays_of_their_own(engine):
    result = engine.segment("中国 人民", words=False, packed=True)
    engine.segment("另一段文字会覆盖引擎的内存")
    assert {name: column.tolist() for name, column in result.items()} == {
        "starts": [0, 3],
        "ends": [2, 5],
    }


def test_a_closed_stream_takes_no_more(engine):
    stream = engine.segment_stream()
    stream.close()
    with pytest.raises(irseg.InputError, match="closed"):
        stream.write("好")


def test_threads_share_one_engine(engine):
    pick = random.Random(1)
    sentence = "中国人民银行发行了新的纪念币，API很好用。"
    texts = ["".join(pick.choices(sentence, k=pick.choice([9, 900, 90_000]))) for _ in range(60)]
    expected = [engine.cut(text) for text in texts]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(engine.cut, texts)) == expected
