import pytest

from benchmarks.report import Finding
from benchmarks.timing import Timings, interleave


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
