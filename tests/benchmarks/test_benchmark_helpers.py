import pytest

from benchmarks.pages import write_results
from benchmarks.report import Finding, Table
from benchmarks.timing import Timings, interleave
from irseg import IrsegError


def test_contenders_take_turns_and_the_first_round_is_dropped():
    calls = []

    def timer(function, samples):
        calls.append(function(samples[0]))
        return len(calls)

    timings = interleave({"upper": str.upper, "lower": str.lower}, [["a"], ["b"], ["c"]], timer)
    assert calls == ["A", "a", "b", "B", "C", "c"]
    assert timings.rounds == {"upper": [4, 5], "lower": [3, 6]}


def test_ratios_are_taken_within_a_round():
    assert Timings({"slow": [2, 20, 9], "fast": [1, 10, 1]}).ratio("slow", "fast") == 2


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        ({"at_least": 2}, "met"),
        ({"at_least": 2.001}, "MISSED"),
        ({"at_most": 2}, "met"),
        ({"at_most": 1.999}, "MISSED"),
        ({}, ""),
    ],
)
def test_verdicts(target, verdict):
    assert Finding("speed", 2.0, **target).cells()[3] == verdict


def block(name, body=""):
    return f"<!-- measured: {name} -->\n{body}<!-- end -->\n"


def test_results_replace_their_blocks_and_nothing_else(tmp_path):
    page = tmp_path / "page.md"
    kept = "Prose\n" + block("other", "kept\n")
    page.write_text(block("machine") + block("cut", "old\n") + kept + block("cut sizes"))
    for value in 1, 2:
        outputs = [Finding("a", value, at_least=2), Table([["size"], ["\\1"]], part="sizes")]
        write_results(tmp_path, "cut", outputs, "one core")
    assert page.read_text() == (
        block("machine", "\none core\n\n")
        + block("cut", "\n| Measure | irseg |\n| ---     | ---   |\n| a       | 2.00  |\n\n")
        + kept
        + block("cut sizes", "\n| size |\n| ---  |\n| \\1   |\n\n")
    )


@pytest.mark.parametrize(
    "text", ["", 2 * block("cut"), "<!-- measured: cut -->\nProse\n" + block("other")]
)
def test_a_missing_repeated_or_open_block_is_refused(tmp_path, text):
    page = tmp_path / "page.md"
    page.write_text(text)
    with pytest.raises(IrsegError, match="measured: cut"):
        write_results(tmp_path, "cut", [Finding("a", 1)], "")
    assert page.read_text() == text
