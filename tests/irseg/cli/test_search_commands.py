import json
import subprocess
import sys
from pathlib import Path

import pytest

from irseg import Engine
from irseg.cli.inputs import PIECE_CHARACTERS

TEXT = "她在圖書館用Wi-Fi。"


def records(out):
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize("granularity", ["full", "words"])
def test_analyze_gives_the_engines_result_for_each_line_however_long(irseg, granularity):
    lines = [TEXT, "", TEXT * (PIECE_CHARACTERS // len(TEXT) + 9), "完"]
    Path("a.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    expected = Engine().analyze(texts=lines, granularity=granularity, offset_unit="utf8")
    arguments = "analyze", "a.txt", "--granularity", granularity, "--offset-unit", "utf8"
    assert records(irseg(*arguments).out) == expected
    assert irseg(*arguments, "--terms").out.splitlines() == [" ".join(e["terms"]) for e in expected]


def test_expand_takes_each_argument_as_a_query_even_if_it_names_a_file(irseg):
    Path("wifi").write_text("other")
    assert records(irseg("expand", "wifi", "", TEXT).out) == [
        Engine().expand(query) for query in ("wifi", "", TEXT)
    ]


def test_expand_reads_standard_input_and_names_a_query_past_the_limit():
    done = subprocess.run(
        [sys.executable, "-m", "irseg", "expand", "--granularity", "words", "--no-covering"],
        input="大学\r\n" + "长" * (PIECE_CHARACTERS + 1),
        capture_output=True,
        encoding="utf-8",
    )
    assert records(done.stdout) == [Engine().expand("大学", granularity="words", covering=False)]
    assert done.returncode == 1
    assert "query 2: " in done.stderr


def test_a_last_query_with_no_line_ending_is_answered_once():
    command = [sys.executable, "-m", "irseg", "expand"]
    done = subprocess.run(command, input="大学", capture_output=True, encoding="utf-8", check=True)
    assert records(done.stdout) == [Engine().expand("大学")]


def test_a_synonym_file_in_another_encoding_names_its_option(irseg):
    Path("same.txt").write_bytes("土豆, 洋芋".encode("gb18030"))
    arguments = "expand", "土豆", "--synonyms", "same.txt"
    assert "--dict-encoding" in irseg(*arguments).err
    assert "芋" in irseg(*arguments, "--dict-encoding", "gb18030").out


@pytest.fixture
def beir(tmp_path):
    files = {
        "corpus.jsonl": '{"_id": 1, "title": "熊猫", "text": "吃竹子"}\n'
        '{"_id": 2, "title": "", "text": "洋芋很香"}\n{"_id": 3, "text": "账单号码"}\n',
        "queries.jsonl": '{"_id": "a", "text": "猫"}\n{"_id": "b", "text": "账号"}\n'
        '{"_id": "c", "text": "土豆"}\n' + json.dumps({"_id": "d", "text": "猫" * 2000}),
        "qrels/test.tsv": "query-id\tcorpus-id\tscore\na\t1\t2\nb\t3\t1\nc\t2\t1\nd\t1\t1\n",
        "qrels/dev.tsv": "a\t1\t1\n",
        "same.txt": "土豆, 洋芋\n",
    }
    (tmp_path / "qrels").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    ("options", "ndcg"),
    [
        ([], 1 / 4),  # 账单号码 is not close to 账号.
        (["--loosest", "any"], 2 / 4),
        (["--first-stage"], 2 / 4),
        (["--and"], 1 / 4),
        (["--synonyms", "same.txt"], 2 / 4),
        (["--max-queries", "3"], 1 / 3),
        (["--qrels", "qrels/dev.tsv"], 1),
        (["--granularity", "words", "--no-covering"], 0),
    ],
)
def test_eval_scores_a_beir_folder(irseg, beir, options, ndcg):
    assert json.loads(irseg("eval", beir, "--json", *options).out)["ndcg@10"] == pytest.approx(ndcg)


def test_eval_prints_a_table_and_warns_of_a_query_past_the_limit(irseg, beir, caplog):
    rows = dict(line.rsplit(maxsplit=1) for line in irseg("eval", beir).out.splitlines())
    assert (rows["Queries"], rows["Recall@100"], rows["11-point"]) == ("4", "25.00%", "25.00%")
    assert "query 'd' counts as zero" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["qrels"], "--qrels"),
        (["corpus.jsonl"], "takes a BEIR folder"),
        (["same.txt", "--and"], "takes a BEIR folder"),
        ([".", "--vocabulary", "same.txt"], "for a segmented file"),
        ([".", "--max-queries", "0"], "at least 1"),
    ],
)
def test_eval_refuses_what_does_not_fit(irseg, beir, arguments, message):
    status, out, err = irseg("eval", *arguments)
    assert (status, out) == (1, "")
    assert message in err


def test_rank_writes_the_texts_worth_showing(irseg):
    assert irseg("rank", "化学", "化学实验", "文化", "化学").out == "化学\n化学实验\n"
    (result,) = records(irseg("rank", "化学", "文化", "化学", "--json", "--keep", "1").out)
    assert result["order"] == [1, 0]
