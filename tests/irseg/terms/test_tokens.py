"""`tokens`: every term of an analysis is where a query looks for it."""

import random

import pytest

from irseg_protocol.tokens import column_for, sound_tokens, term_of, terms_by_position, token

PIECES = [
    *"银行长的三百个，。 \n😀𠮷é♪\ud83d",
    "getName",
    "C++",
    "Wi-Fi",
    "賬號",
    "x" * 70,
    "Я",
    "50%",
    "あ",
]


@pytest.mark.parametrize("seed", range(30))
def test_each_term_is_in_the_column_where_it_is_sought(engine, seed):
    pick = random.Random(seed)
    text = "".join(pick.choices(PIECES, k=pick.choice([0, 1, 9, 200])))
    options = pick.choice([{}, {"phonetic": True}, {"granularity": "words"}])
    analysis = engine.analyze(text, **options)
    columns = {name: tokens.split() for name, tokens in engine.tokens(text, **options).items()}
    assert columns["parts"] == [token(group[-1][:60]) for group in terms_by_position(analysis)]
    sought = [(column_for(term), token(term[:60])) for term in analysis["terms"]]
    assert [term_of(each) for _, each in sought] == [term[:60] for term in analysis["terms"]]
    assert all(each in columns[column] for column, each in sought)
    assert columns["words"] == [each for column, each in sought if column == "words"]
    assert columns["sounds"] == sound_tokens(terms_by_position(analysis))


def test_each_other_reading_stands_among_its_neighbours():
    groups = [["♪yin", "银"], ["♪hang", "♪xing", "行"], ["♪zhang", "♪zhan", "长"], ["\n"], ["♪de"]]
    assert " ".join(sound_tokens(groups)).replace("♪", "").split("。") == [
        *("yin ♫yh hang ♫hz zhang ", " yin ♫yx xing ♫xz zhang ", " yin ♫yh hang ♫hz zhan "),
        *(" xing ♫xz zhan ", " de ", ""),
    ]


def test_a_long_text_through_the_daemon(engine, client):
    text = "北方的大海很冷，iPhone 的天气很好。" * 30_000
    assert client.tokens(text) == engine.tokens(text)
