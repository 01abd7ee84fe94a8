"""Word lists as their tools and their users write them."""

import csv
import io
import logging
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from irseg import InputError
from irseg.segment.sizes import MAX_USER_WORD
from irseg.userdata.rows import MAX_WARNINGS, TITLE_LINES
from irseg.userdata.wordlist import Effect, Entry, parse_word_list, read_word_list

seeded = settings(
    derandomize=True,
    max_examples=300,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def read(tmp_path, caplog):
    """Return the entries of a file with the given text, and the warnings about it."""

    def run(text, saved_as="utf-8", encoding="utf-8"):
        path = tmp_path / "words.txt"
        path.write_bytes(text.encode(saved_as))
        caplog.clear()
        with caplog.at_level(logging.WARNING, "irseg"):
            return list(read_word_list(path, encoding)), caplog.messages

    return run


@pytest.mark.parametrize("blank_lines", [0, TITLE_LINES])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("松风阁", ("松风阁",)),
        ("松风阁 12 nz", ("松风阁", 12, "nz")),
        ("松风阁 nz 12", ("松风阁", 12, "nz")),
        ("松风阁 nz", ("松风阁", None, "nz")),
        ("松风阁@@ns", ("松风阁", None, "ns")),
        ("\u3000松风阁\u300012 \u200b", ("松风阁", 12)),
        ("松风阁 \t 12", ("松风阁", 12)),
        ("松风阁\t12\tDEG", ("松风阁", 12, "DEG")),
        ("松风阁,12,nz,,", ("松风阁", 12, "nz")),
        ("松风阁;;nz", ("松风阁", None, "nz")),
        ('"松风阁","1,200","nz"', ("松风阁", 1200, "nz")),
        ("松风阁 0", ("松风阁", 0, "", Effect.SPLIT)),
        ("松风阁 0 nz", ("松风阁", 0, "nz", Effect.SPLIT)),
        ('"松风阁" 0', ("松风阁", 0, "", Effect.SPLIT)),
        ("松风阁 @split", ("松风阁", None, "", Effect.SPLIT)),
        ("松风阁\t0\t@split", ("松风阁", 0, "", Effect.SPLIT)),
        ("松风阁 \t 0", ("松风阁", 0)),
        ("松风阁\t0\tNR", ("松风阁", 0, "NR")),
        ("松风阁,0", ("松风阁", 0)),
        ("松风阁 nz 0", ("松风阁", 0, "nz")),
        ("松风阁 n 5 nz 2", ("松风阁", 5, "n")),
        ("松风阁  song1 feng1 ge2  ", ("松风阁",)),
        ("松风阁 song'feng'ge 0", ("松风阁", 0)),
        ("松风阁 0 song feng ge", ("松风阁", 0)),
        ("松风阁 Sōng Fēng Gé", ("松风阁",)),
        ("松风阁 songfengge", ("松风阁",)),
        ("松风阁\tsong feng ge\t12", ("松风阁", 12)),
        ("松风阁,song feng ge,12,nz", ("松风阁", 12, "nz")),
        ("'song'feng'ge 松风阁", ("松风阁",)),
        ("song'feng'ge 松风阁 0", ("松风阁", 0)),
        ("松风阁 12 nz @force", ("松风阁", 12, "nz", Effect.FORCED)),
        ("松风阁,,,@force,", ("松风阁", None, "", Effect.FORCED)),
        ("Visual Studio", ("Visual Studio",)),
        ("Microsoft Word", ("Microsoft Word",)),
        ("machine learning", ("machine learning",)),
        ("machine learning 7 n", ("machine learning", 7, "n")),
        ("iPhone 15 Pro", ("iPhone 15 Pro",)),
        ("Web 2.0", ("Web 2.0",)),
        ("Windows NT", ("Windows NT",)),
        ("维生素 C", ("维生素 C",)),
        ("iPhone 15\t3", ("iPhone 15", 3)),
        ("iPhone 15\t", ("iPhone 15",)),
        ('"iPhone 15" 3 nz', ("iPhone 15", 3, "nz")),
        ('"27"" 屏"', ('27" 屏',)),
        ('"词语"', ("词语",)),
        ("'松'\t2\tPU", ("'松'", 2, "PU")),
        ("vitamin b 12,,", ("vitamin b 12",)),
        ("C# 3 nz", ("C#", 3, "nz")),
        ("12306", ("12306",)),
    ],
)
def test_a_clear_line_gives_no_warning(read, blank_lines, line, expected):
    pinyin = re.search(r"s\wng.?.?f\wng.?.?g\w\d?|$", line, re.IGNORECASE)[0]
    entry = Entry(*expected)._replace(line=blank_lines + 1, pinyin=pinyin)
    assert read("\n" * blank_lines + line) == ([entry], [])


@pytest.mark.parametrize(
    ("line", "word", "frequency"),
    [
        ("iPhone 15", "iPhone", 15),
        ("vitamin c", "vitamin", None),
        ("维生素 c", "维生素", None),
        ("红米 note", "红米", None),
        ("红米 note5", "红米 note5", None),
        ("奥迪 A3 A4", "奥迪 A3 A4", None),
        ("华为 Mate", "华为 Mate", None),
        ("AI 芯片 3 n,,", "AI 芯片 3 n", None),
        ("a 股", "a 股", None),
        ("小米 14 3 nz", "小米 14", 3),
        ("松风阁 书房", "松风阁 书房", None),
        ("松风阁 12 书房", "松风阁 12 书房", None),
        ("松风阁\t书房", "松风阁", None),
        ("松风阁/n/null", "松风阁/n/null", None),
        ("松风阁|12", "松风阁|12", None),
        ("松风阁 12 brand", "松风阁", 12),
        ("松风阁 1,000", "松风阁 1,000", None),
        ("松风阁 0.5", "松风阁 0.5", None),
        ("松风阁 \t 125s", "松风阁", None),
        ("松风阁 12 # 书房", "松风阁 12 # 书房", None),
        ("松风阁 @forse", "松风阁 @forse", None),
        ("苹果,香蕉", "苹果,香蕉", None),
        ("1,2-二氯乙烷", "1,2-二氯乙烷", None),
        ("#周末去哪#", "#周末去哪#", None),
        ("“iPhone 15”", "“iPhone 15”", None),
    ],
)
def test_a_doubtful_line_is_reported_with_its_reading(read, line, word, frequency):
    (entry,), (warning,) = read(f"\n{line}\n")
    assert (entry.word, entry.frequency) == (word, frequency)
    assert "words.txt, line 2" in warning
    assert f"was read as the word {word!r}" in warning


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("\ufeff词语,词频\r\n松风阁,12\r\n,\r\n", 1),
        ("Our terms;;\n\nWord;Frequency;Tag\n松风阁;12;\n", 2),
        ("id\tword\tcount\n0\t松风阁\t12\n", 1),
        ("词频,词语\n12,松风阁\n", 1),
        ("word freq tag\n松风阁 12\n", 1),
        ("词语\n松风阁 12\n", 1),
        ("# 书房\r松风阁 12\r// 完\r", 2),
    ],
)
def test_titles_and_comments_are_skipped_aloud(read, text, skipped):
    entries, warnings = read(text)
    assert [entry[:2] for entry in entries] == [("松风阁", 12)]
    assert ["was skipped" in warning for warning in warnings] == [True] * skipped


def test_an_empty_file_is_reported(read):
    entries, (warning,) = read("")
    assert not entries
    assert warning.endswith("words.txt is empty")


def test_many_warnings_are_counted(read):
    entries, warnings = read("iPhone 15\n" * (MAX_WARNINGS + 7))
    assert len(entries) == MAX_WARNINGS + 7
    assert len(warnings) == MAX_WARNINGS + 1
    assert "7 more lines" in warnings[-1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("长" * (MAX_USER_WORD + 1), "over 200"),
        ('"松风阁 12', "quote"),
        (",12,nz", "no word"),
        ("@force", "no word"),
        ("松风阁 0 @force", "both"),
        ("松风\u2028阁", "control"),
    ],
    ids=range(6),
)
def test_an_unusable_line_is_an_error(read, line, cause):
    with pytest.raises(InputError, match=rf"words\.txt, line 2: .*{cause}"):
        read(f"书房\n{line}\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("word", ["松风阁", "你好"])
def test_another_encoding_must_be_named(read, encoding, word):
    assert read(f"{word} 1\r\n", encoding, encoding) == ([Entry(word, 1, line=1)], [])
    with pytest.raises(InputError, match=r"line 1: .*encoding"):
        read(f"{word} 1\r\n", encoding)


PIECES = [
    *"松风aZ10\"'“”#@,;，\t \u3000\u200b.",
    " 12",
    " nz",
    "\t7",
    " @force",
    "\tNN",
    " 0",
    " song feng",
    "\tsong'feng",
    "松风",
    "/",
]
lines = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@seeded
@given(lines)
def test_no_line_is_silently_ignored_wherever_it_stands(read, line):
    outcomes = []
    line = line if line.strip() else ","
    for blank_lines in 0, TITLE_LINES:
        try:
            entries, warnings = read("\n" * blank_lines + line)
        except InputError:
            outcomes.append(None)
            continue
        assert entries or warnings or not line.strip(",;，\t \u3000\u200b")
        assert all(entry.word.strip().splitlines() == [entry.word] for entry in entries)
        outcomes.append(
            ([entry[:4] for entry in entries], [each.partition(": ")[2] for each in warnings])
        )
    assert outcomes[0] == outcomes[1]


@seeded
@given(
    st.lists(
        st.tuples(st.text('松风aZ1"#,; ', min_size=1).map("阁{}阁".format), st.integers(0, 10**9))
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_saves_comes_back(read, rows, delimiter, quoting):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows([("词", "词频"), *rows])
    entries, _ = read(saved.getvalue(), "utf-8-sig")
    assert [entry[:2] for entry in entries] == rows


def test_a_bad_byte_can_be_replaced(tmp_path, caplog):
    (path := tmp_path / "words.txt").write_bytes(b"caf\xe9\ntea\n")
    assert [entry.word for entry in read_word_list(path, errors="replace")] == ["caf\ufffd", "tea"]
    assert "line 1" in caplog.text


SOUNDS = {"松": "song", "爱": "ai", "绿": "lv", "庄": "zhuang", "儿": "er", "安": "an", "呢": "ne"}


@seeded
@given(
    st.lists(st.text("".join(SOUNDS), min_size=2, max_size=6), min_size=1, max_size=15),
    st.sampled_from([" ", "'", "3 "]),
    st.sampled_from(["{0} {1}", "{0} {1} 0", "{0} 0 {1}", "{1} {0}", "{1} {0} 7", '"{0}" {1}']),
    st.sampled_from(" \t,"),
)
def test_an_input_method_export_gives_its_words_quietly(caplog, words, joint, form, delimiter):
    lines = [form.replace(" ", delimiter).format(w, joint.join(map(SOUNDS.get, w))) for w in words]
    caplog.clear()
    entries = list(parse_word_list(enumerate(lines, 1), "export"))
    assert [(entry.word, entry.effect) for entry in entries] == [(w, Effect.LISTED) for w in words]
    assert not caplog.messages
