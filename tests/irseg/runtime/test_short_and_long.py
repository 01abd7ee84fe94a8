"""Batches, short texts and long ones take ways of their own to the same words."""

import gc
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import irseg
from irseg.runtime.workspace import REUSED_CAPACITY

PIECES = [
    *"我们小组合成氢气了，。\n ·-😀\u0301\u200d\ud83d",
    *["南京市长江大桥", "哈哈哈", "new", "york", "3.5", ".net", "一百二十", "约翰", "好。的"],
]


@pytest.fixture(scope="module", params=[(), ("new york", "好。的", "合成氢")])
def either(request):
    return irseg.Engine(words=request.param)


def streamed(engine, text, **options):
    return engine.segment_stream(**options).run(text)


@pytest.mark.parametrize("method", ["learned", "cdt", "fmm", "bmm", "bigram", "char"])
def test_a_batch_gives_each_text_its_own_words(either, method):
    pick = random.Random(method)
    sizes = [*pick.choices([0, 1, 2, 3, 9, 60], k=3000), 2500, 1, 1500]
    texts = ["".join(pick.choices(PIECES, k=size)) for size in sizes]
    expected = [either.segment(text, method=method, offsets=True)["words"] for text in texts]
    assert [either.cut(text, method) for text in texts] == expected
    texts[7], expected[7] = "好".encode("gbk"), ["好"]
    given = list(texts)
    assert either.segment(texts=given, method=method, encoding="gbk") == [
        {"words": each} for each in expected
    ]
    assert given == texts
    assert gc.isenabled()


def test_a_batch_names_what_is_not_text(engine):
    with pytest.raises(irseg.InputError, match="text"):
        engine.segment(texts=["好的", 5])


def test_threads_share_the_memory_for_short_texts(engine):
    texts = [f"第{number}个小组合成氢气了" * (number % 9) for number in range(500)]
    expected = [engine.cut(text) for text in texts]
    with ThreadPoolExecutor(4) as threads:
        runs = threads.map(lambda _: [r["words"] for r in engine.segment(texts=texts)], range(20))
        assert all(run == expected for run in runs)


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "bigram"}, {"method": "bmm"}, {"offsets": True, "offset_unit": "utf16"}],
)
def test_a_long_text_has_the_words_of_a_stream(either, options):
    pick = random.Random(str(options))
    long_runs = [char * pick.randrange(200, 5000) for char in "哈哈a" * 9]
    pieces = pick.choices(PIECES + long_runs, [400] * len(PIECES) + [1] * 27, k=REUSED_CAPACITY)
    text = "".join(pieces)
    assert len(text) > 4 * REUSED_CAPACITY
    assert either.segment(text, **options) == streamed(either, text, **options)


def test_a_thread_that_outlives_the_main_one_can_cut():
    code = """if True:
        import threading, irseg
        def late():
            threading.main_thread().join()
            print(len(irseg.Engine().cut("你好。" * 100_000)))
        threading.Thread(target=late).start()"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "200000\n", done.stderr
