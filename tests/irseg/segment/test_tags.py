"""Parts of speech, the words that `cut` leaves out, and numerals."""

import lzma
import random
from pathlib import Path

import pytest

import irseg
from irseg.training import train
from irseg.training.new_nouns import join_new_nouns
from irseg.userdata.wordlist import Entry
from irseg_client import Client

TEXT = "记者王晓芸在杭州报道，新华社发表了一篇很长的报道。"


def tagged(analyzer, text, **options):
    result = analyzer.segment(text, tags=True, **options)
    return list(zip(result["words"], result["tags"], strict=True))


def test_names_have_their_kinds(engine):
    found = dict(tagged(engine, TEXT))
    assert [found[name] for name in ("王晓芸", "杭州", "新华社")] == ["nr", "ns", "nt"]


def test_a_tag_follows_the_context(engine):
    assert dict(tagged(engine, "他花了很多钱"))["花"] == "v"
    assert dict(tagged(engine, "院子里的花开了"))["花"] == "n"


def test_the_daemon_gives_the_same_tags(engine, client: Client):
    assert tagged(client, TEXT) == tagged(engine, TEXT)
    packed = client.segment(TEXT, tags=True, packed=True)
    assert bytes(packed["tags"]).decode().split("\n") == engine.segment(TEXT, tags=True)["tags"]


def test_a_users_tag_wins(tmp_path):
    (tmp_path / "words.txt").write_text("杭州 3 city\n新华社\n")
    own = irseg.Engine(user_dicts=[tmp_path / "words.txt"])
    found = dict(tagged(own, TEXT))
    assert (found["杭州"], found["新华社"]) == ("city", "nt")


@pytest.mark.parametrize("seed", range(5))
def test_tags_change_no_word_and_a_stream_gives_the_same(engine, seed):
    pick = random.Random(seed)
    pieces = [*TEXT, TEXT, TEXT, " ", "\n", "iPhone", "3.5", "😀", "第一百零二"]
    text = "".join(pick.choices(pieces, k=pick.choice([3, 300, 4000])))
    whole = engine.segment(text, tags=True)
    assert whole["words"] == engine.cut(text)
    chunks = [text[at : at + 977] for at in range(0, len(text), 977)]
    stream = engine.segment_stream(tags=True)
    parts = [*map(stream.write, chunks), stream.close()]
    assert [tag for part in parts for tag in part["tags"]] == whole["tags"]


def test_stop_words_and_punctuation_are_left_out(engine):
    text = "The 我們的书，在桌上！"
    assert engine.cut(text, stop_words=["the", "我们", "的"], punctuation=False) == [
        word for word in engine.cut(text) if word not in ("The", "我們", "的", "，", "！")
    ]
    kept = engine.segment(text, stop_words=["的"], tags=True, offsets=True)
    assert [text[a:b] for a, b in zip(kept["starts"], kept["ends"], strict=True)] == kept["words"]
    assert list(zip(kept["words"], kept["tags"], strict=True)) == [
        pair for pair in tagged(engine, text) if pair[0] != "的"
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_numeral_is_never_cut_in_the_middle(engine, seed):
    pick = random.Random(seed)
    for _ in range(200):
        places = ["万", "千", "百", "十", ""][pick.randrange(4) :]
        number = "".join(pick.choice("一二三四五六七八九") + place for place in places)
        text = (
            pick.choice(["依照第", "共有", "约"]) + number + pick.choice(["条", "人参加", "元。"])
        )
        assert any(number in word for word in engine.cut(text)), engine.cut(text)


def test_training_learns_the_tags_of_its_corpus(tmp_path):
    pick = random.Random(0)
    phrases = ["我/who 锁/act 门/thing", "买/act 锁/thing", "你/who 开/act 锁/thing"]
    lines = (" ，/stop ".join(pick.choices(phrases, k=3)) for _ in range(200))
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    train([tmp_path / "corpus.txt"], tmp_path / "own.irseg", progress=False)
    tags = irseg.Engine(tmp_path / "own.irseg").segment("我锁门，买锁", tags=True)["tags"]
    assert tags == ["who", "act", "thing", "stop", "act", "thing"]


def test_a_released_model_opens_and_says_how_to_get_tags(tmp_path):
    stored = Path(__file__).parents[1] / "model/released" / "format-1.irseg.xz"
    (tmp_path / "old.irseg").write_bytes(lzma.decompress(stored.read_bytes()))
    old = irseg.Engine(tmp_path / "old.irseg")
    assert old.cut("我們小組合成氫氣了") == ["我", "們小", "組合成", "氫", "氣了"]
    assert "组合成" in old.analyze("組合成")["terms"]
    with pytest.raises(irseg.IrsegError, match="irseg train"):
        old.segment("我", tags=True)


def test_a_new_noun_is_joined_only_where_the_corpus_is_silent():
    taught = [[("油温", "n"), ("油", "n"), ("温", "n"), ("水温", "n"), ("水", "n"), ("温", "a")]]
    listed = [[Entry("油温", 9, "n"), Entry("水温", 9, "n")]]
    (joined,) = join_new_nouns(taught, [[("水", "n"), ("温", "a")]], listed)
    assert [word for word, _ in joined] == ["油温", "油温", "水温", "水", "温"]
