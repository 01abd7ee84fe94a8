import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg import InputError
from irseg.userdata.synonym_file import read_synonyms

seeded = settings(derandomize=True, deadline=None)

POTATO = ["土豆", "马铃薯", "Irish potato"]
RULES = [(POTATO, POTATO), (["番茄", "蕃茄"], ["西红柿"])]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("synonyms") / "rules.txt"

    def run(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return list(read_synonyms(path, encoding))

    return run


@pytest.mark.parametrize(
    "text",
    [
        "土豆, 马铃薯, Irish potato\n番茄, 蕃茄 => 西红柿",
        "\ufeff# 蔬菜, 水果\r\n\r\n土豆,马铃薯,Irish   potato\r\n番茄,蕃茄=>西红柿\r\n",
        "土豆，马铃薯、Irish\u3000potato\n番茄；蕃茄＝＞西红柿\u200b\n",
        "土豆\t马铃薯\tIrish potato\t\n\t\t\t\n番茄\t蕃茄\t=>\t西红柿\n",
        'sep=;\n"土豆";"马铃薯";"Irish potato";""\n"番茄";"蕃茄 => 西红柿";;\n',
        '"# 蔬菜, 水果",\n"土豆, 马铃薯, Irish potato",\n"番茄, 蕃茄 => 西红柿",\n',
        "蔬菜表,,\n词,同义词1,同义词2\n土豆,马铃薯,Irish potato,土豆\n番茄,蕃茄 => 西红柿,\n",
    ],
    ids=["plain", "notepad", "full-width", "tabs", "quoted", "one-column", "titled"],
)
def test_files_as_people_save_them_give_the_same_rules(read, text):
    assert read(text) == RULES


def test_another_encoding_can_be_named(read):
    assert read("番茄, 蕃茄 => 西红柿", "gb18030") == RULES[1:]


def test_symbols_stay_in_entries(read):
    assert read(r"C#, 1\,000, a\=>b => \#1, c:\\") == [(["C#", "1,000", "a=>b"], ["#1", "c:\\"])]


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("甲 => 乙 => 丙", "only one =>"),
        ("甲, 乙 =>", "each side"),
        (", => 乙", "each side"),
        ('"1,000",一千', "inside quotes"),
        ("a\0,\0b\0", "UTF-8"),
        pytest.param("甲," * 6000, "its own line", id="long"),
    ],
)
def test_a_bad_line_is_named_with_its_cure(read, line, cure):
    with pytest.raises(InputError, match=rf"rules\.txt, line 2: .*{cure}"):
        read(f"土豆, 洋芋\n{line}\n")


def test_lone_entries_are_skipped_with_a_bounded_number_of_warnings(read, caplog):
    assert read("土豆 洋芋\n" * 50) == []
    assert "line 1: '土豆 洋芋' was skipped, as it has only one entry" in caplog.messages[0]
    assert caplog.messages[20:] == [caplog.messages[-1]]
    assert "30 more lines" in caplog.messages[-1]


SYNTAX = 'a猫1#,，;=>＞-\\"“ '
entry_lists = st.lists(
    st.text(SYNTAX, min_size=1).map(lambda text: " ".join(text.split())).filter(bool),
    min_size=1,
    max_size=4,
    unique=True,
)


@seeded
@given(entry_lists, entry_lists, st.sampled_from([",", " , ", "，", "\t"]))
def test_escaped_entries_are_read_back(read, left, right, separator):
    sides = [
        separator.join(re.sub("[^猫 ]", r"\\\g<0>", entry) for entry in side)
        for side in (left, right)
    ]
    assert read(" => ".join(sides)) == [(left, right)]


@seeded
@given(st.text(SYNTAX + "\t\r\n\ufeff"))
def test_any_text_gives_tidy_rules_or_names_a_line(read, text):
    try:
        rules = read(text)
    except InputError as error:
        rules, message = [], str(error)
        assert re.search(r"rules\.txt, line \d+: ", message)
    for side in (side for rule in rules for side in rule):
        assert side
        assert all(entry and entry == " ".join(entry.split()) for entry in side)


@pytest.mark.parametrize(
    ("line", "left", "right"),
    [
        ('24" screen, 24寸屏', ['24" screen', "24寸屏"], None),
        ('9英寸 => 9", 9 in', ["9英寸"], ['9"', "9 in"]),
        ("⇒, ->, 箭头", ["⇒", "->", "箭头"], None),
        ("井号, #", ["井号", "#"], None),
        ("反斜杠, \\", ["反斜杠", "\\"], None),
        ("火警, 消防, 119", ["火警", "消防", "119"], None),
        ("北京, beijing", ["北京", "beijing"], None),
        ('"番茄" => “西红柿”', ["番茄"], ["“西红柿”"]),
    ],
)
def test_a_line_of_solrs_is_read_quietly(read, caplog, line, left, right):
    assert read(line) == [(left, right or left)]
    assert not caplog.messages


@seeded
@given(st.lists(st.text('a猫1"“→->< ').map("甲{}乙".format), min_size=2))
def test_only_solrs_own_marks_are_special(read, entries):
    entries = [*dict.fromkeys(" ".join(entry.split()) for entry in entries), "丙"]
    assert read(", ".join(entries)) == [(entries, entries)]


@pytest.mark.parametrize(
    "line", ["甲, 乙 -> 丙", "甲 <=> 丙", "甲 → 丙", "TL;DR, 摘要", "甲, 乙 # 注"]
)
def test_a_false_mark_or_a_second_separator_is_reported(read, caplog, line):
    read(line)
    assert "line 1" in caplog.text


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "text",
    [
        "土豆,马铃薯,Irish potato,120\n番茄,蕃茄 => 西红柿,0\n",
        "1,土豆,马铃薯,Irish potato,n,5.0E-01\n2,番茄,蕃茄 => 西红柿,,nz,0.25\n",
        "土豆,tu dou,马铃薯,Irish potato\n番茄,fanqie,蕃茄 => 西红柿\n",
    ],
    ids=["counts", "numbered", "pinyin"],
)
def test_a_column_of_values_is_reported_and_left_out_between_tabs(read, caplog, text, delimiter):
    assert (read(text.replace(",", delimiter)) == RULES) == (delimiter == "\t")
    first, second = caplog.messages
    assert re.search("line 1: .*a number, tag or pinyin", first)
    assert re.search("line 2: .*a number, tag or pinyin", second)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_title_says_which_columns_hold_words(read, caplog, delimiter):
    text = "词,同义词,备注\n土豆,马铃薯、Irish potato,块茎、主食\n番茄,蕃茄 => 西红柿,\n"
    assert read(text.replace(",", delimiter)) == RULES
    title, notes = caplog.messages
    assert re.search("line 1: .*skipped as a title", title)
    assert notes.endswith("without the columns 备注")


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        ("火警,消防,119\n土豆,洋芋\n番茄,西红柿", 0),
        ("火警\t消防\t\\119\n急救\t救护车\t\\120", 0),
        ("火警, 消防, 119\n急救, 救护车, 120", 2),
        ("一一九,119\n一二零,120", 2),
        ("火警\t消防\t119\n土豆\t洋芋", 1),
    ],
)
def test_numbers_can_be_synonyms(read, caplog, text, warnings):
    assert "119" in read(text)[0][0]
    assert len(caplog.messages) == warnings


def test_a_quoted_comma_under_a_title_is_not_guessed_at(read):
    with pytest.raises(InputError, match=r"line 2: .*inside quotes"):
        read('词,同义词,词频\n一千,"1,000",7\n')
