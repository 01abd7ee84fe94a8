"""Requests that wait together are still answered in order, and none is lost to a failure."""

import pytest

from irseg_client.pipelining import BURST, answered_in_order


@pytest.mark.parametrize("count", [0, 1, BURST, 2 * BURST, 5 * BURST + 1])
def test_answers_keep_their_order_and_few_wait(count):
    texts, waiting, most = [f"{number} " for number in range(count)], set(), 0

    def answer(text):
        nonlocal most
        most = max(most, len(waiting))
        waiting.remove(text)
        return text.encode()

    blocks = answered_in_order(texts, lambda text: waiting.add(text) or text, answer)
    assert b"".join(blocks).decode() == "".join(texts)
    assert most == min(count, 2 * BURST)


@pytest.mark.parametrize("place", [0, 3, BURST, 2 * BURST, 3 * BURST - 1])
@pytest.mark.parametrize("steps", [(int, b"%d".__mod__), (str, lambda text: b"%d" % int(text))])
def test_a_failure_to_send_or_to_answer_follows_the_answers_before_it(place, steps):
    written = bytearray()
    with pytest.raises(ValueError, match="bad"):
        list(map(written.extend, answered_in_order(["1"] * place + ["bad"] + ["2"] * 99, *steps)))
    assert written == b"1" * place
