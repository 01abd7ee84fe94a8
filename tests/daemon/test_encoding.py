"""Properties of the parser and of the column kernels."""

import msgpack
import numpy as np
import pytest
import zmq
from hypothesis import example, given, settings
from hypothesis import strategies as st

from irseg_daemon.core.texts import whole
from irseg_daemon.packing.codec import MsgpackCodec
from irseg_daemon.packing.payload import decode_large
from irseg_protocol import PARAMETERS, ServiceError, decode_request

seeded = settings(derandomize=True, deadline=None, database=None)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


def answer(bare, frame):
    """The reply to a frame, or None if it has become a notification."""
    bare.send(frame)
    try:
        request_id, _, _ = decode_request(frame)
    except ServiceError:
        request_id = "unreadable"
    return None if request_id is None else msgpack.unpackb(bare.recv())


@pytest.fixture(scope="module")
def bare(daemon):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger, socket.rcvtimeo = 0, 20_000
        socket.connect(daemon.endpoint)
        yield socket


@seeded
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n"), min_size=1)),
    st.lists(st.integers(0, 2**31 - 1)),
)
@example(["x" * n for n in (31, 32, 255, 256, 8192)], [127, 128, 255, 256, 65535, 65536])
@example(["x" * 32] * 100, [2**40] * 100)
def test_columns_decode_to_what_went_in(words, numbers):
    packed = {"words": "\n".join(words).encode(), "starts": np.array(numbers, np.int64)}
    assert msgpack.unpackb(MsgpackCodec().columns(packed, False)) == {
        "words": words,
        "starts": numbers,
    }


@pytest.mark.parametrize(
    ("method", "fields"),
    [
        ("segment", ["text"]),
        ("analyze", ["text"]),
        ("expand", ["query"]),
        ("plan", ["query"]),
        ("mapping", ["dialect"]),
        ("highlight", ["text", "query"]),
    ],
)
@seeded
@given(st.data())
def test_any_parameters_get_a_result_or_are_called_invalid(bare, method, fields, data):
    params = data.draw(st.dictionaries(st.sampled_from(list(PARAMETERS[method])), values))
    frame = msgpack.packb(
        {"id": 1, "method": method, "params": dict.fromkeys(fields, "你好") | params}
    )
    reply = answer(bare, frame)
    assert reply["id"] == 1
    assert "result" in reply or reply["error"]["code"] == -32602


@settings(seeded, max_examples=300)
@given(st.sampled_from([1, 3000]), st.integers(0, 45), st.integers(0, 5), st.binary(max_size=6))
def test_a_damaged_frame_is_never_the_daemons_fault(bare, size, at, removed, inserted):
    frame = msgpack.packb({"id": 1, "method": "segment", "params": {"texts": ["你好"] * size}})
    reply = answer(bare, frame[:at] + inserted + frame[at + removed :])
    if reply is not None:  # Damage to the key "id" makes a notification.
        assert reply.get("error", {}).get("code") != -32603


@seeded
@given(
    st.dictionaries(
        st.sampled_from(["text", "texts", "method"]), values | st.lists(st.text() | st.binary())
    ),
    st.just(0) | st.integers(0, 60),
)
def test_cutting_out_the_text_changes_nothing(params, damage):
    frame = msgpack.packb({"params": params, "method": "segment", "id": 1})[: -damage or None]
    try:
        expected = decode_request(frame)
    except ServiceError as error:
        with pytest.raises(type(error)):
            decode_large(memoryview(frame))
        return
    request_id, method, found, raw = decode_large(memoryview(frame))
    for name, value in raw.items():
        found[name] = whole(value) if name == "text" else [whole(each) for each in value]
    assert repr((request_id, method, found)) == repr(expected)
