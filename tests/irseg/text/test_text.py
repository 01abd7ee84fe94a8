"""Any text is segmented, and nothing but white space is lost."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg.segment.sizes import MAX_TOKEN, WINDOW

FRAGMENTS = [
    *"我们在图书馆學習經濟的了𠮷。，！ \n\r\t\0aZé1９.%@-+#:/—…あア한\u0301\u200d\ufe0f\ud800🎉🏽",
    *["中华人民共和国", "http://", "www.", "🇨🇳", "发展", "研究生命"],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters()).map("".join)
long_texts = st.lists(
    st.tuples(st.sampled_from(FRAGMENTS) | texts, st.sampled_from([1, 2, 40, 300, 2500])),
    max_size=8,
).map(lambda runs: "".join(text * times for text, times in runs)[: 4 * WINDOW])
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@seeded
@given(text=texts | long_texts)
def test_words_are_slices_that_cover_all_but_white_space(engine, text):
    for method in engine.methods:
        result = engine.segment(text, method=method, offsets=True)
        words, starts, ends = result["words"], result["starts"], result["ends"]
        # Only bigrams overlap, by one character.
        overlaps = [max(0, end - start) for start, end in zip(starts, [0, *ends], strict=False)]
        assert max(overlaps, default=0) <= (method == "bigram")
        fresh = [word[overlap:] for word, overlap in zip(words, overlaps, strict=True)]
        assert "".join(fresh) == "".join(text.split())
        assert words == [text[start:end] for start, end in zip(starts, ends, strict=True)]
        assert all(0 < len(word) <= MAX_TOKEN for word in words)
        assert engine.cut(text, method) == words


@seeded
@given(text=texts, unit=st.sampled_from([("utf8", "utf-8", 1), ("utf16", "utf-16-le", 2)]))
def test_offsets_slice_the_encoded_text(engine, text, unit):
    name, encoding, width = unit
    result = engine.segment(text, offsets=True, offset_unit=name, packed=True)
    encoded = text.encode(encoding, "surrogatepass")
    slices = [
        encoded[width * a : width * b]
        for a, b in zip(result["starts"], result["ends"], strict=True)
    ]
    words = engine.cut(text)
    assert slices == [word.encode(encoding, "surrogatepass") for word in words]
    assert result["words"] == "\n".join(words).encode("utf-8", "surrogatepass")


@seeded
@given(
    text=long_texts, size=st.integers(50, 2 * WINDOW), unit=st.sampled_from(["codepoint", "utf8"])
)
def test_a_stream_equals_one_call(engine, text, size, unit):
    for method in engine.methods:
        options = {"method": method, "offsets": True, "offset_unit": unit}
        stream = engine.segment_stream(**options)
        parts = [stream.write(text[at : at + size]) for at in range(0, len(text), size)]
        parts.append(stream.close())
        for field, column in engine.segment(text, **options).items():
            assert [value for part in parts for value in part[field]] == column


@pytest.mark.parametrize(
    "token",
    [
        *["naïve", "cafe\u0301", "Wi-Fi", "don't", "AT&T", "node.js", "iPhone15Pro", "Москва"],
        *["C++", "C#", ".NET", "3.14", "２３．５％", "1,234,567", "10.0.0.1", "COVID-19"],
        *["https://example.com/a_(b)?q=1&r=%20#top", "www.example.cn/x", "li.na+x@mail.example.cn"],
        *["👩🏽‍🚀", "👨‍👩‍👧", "🇯🇵", "❤️", "1️⃣", "ありがとう", "コーヒー", "안녕하세요", "……", "\0"],
    ],
)
def test_tokens_are_not_shattered(engine, token):
    assert engine.cut(f"看到{token}，然后离开") == ["看到", token, "，", "然后", "离开"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", []),
        (" \t\u3000\r\n", []),
        ("🇯🇵🇫🇷", ["🇯🇵", "🇫🇷"]),
        ("12，345", ["12", "，", "345"]),
        ("(see http://a.cn/b).", ["(", "see", "http://a.cn/b", ")", "."]),
        ("我们小组合成氢气了", ["我们", "小组", "合成", "氢气", "了"]),
        ("结婚的和尚未结婚的", ["结婚", "的", "和", "尚未", "结婚", "的"]),
        ("三千五百六十七", ["三千五百六十七"]),
        ("记者王晓芸报道", ["记者", "王晓芸", "报道"]),
    ],
)
def test_examples(engine, text, words):
    assert engine.cut(text) == words


def test_a_run_of_new_words_is_not_glued(engine):
    assert {"小红书", "博主"} <= set(engine.cut("小红书博主内卷躺平"))


def test_both_scripts_are_cut_alike(engine):
    simplified = engine.cut("随着经济发展，这里的学生越来越多")
    traditional = engine.cut("隨著經濟發展，這裡的學生越來越多")
    assert list(map(len, traditional)) == list(map(len, simplified))


def test_windows_leave_no_trace_in_prose(engine):
    sentence = "研究人员在实验室里完成了这项工作，结果令人满意。"
    assert engine.cut(sentence * 1000) == engine.cut(sentence) * 1000


@pytest.mark.parametrize("char", ["哈", "a", "1", "\u0301", "a.", "a@", "%"])
def test_a_megabyte_of_one_character(engine, char):
    text = char * 1_000_000
    for method in "learned", "cdt", "fmm", "bmm", "char":
        assert "".join(engine.cut(text, method)) == text
