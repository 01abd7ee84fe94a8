"""Properties of the parser and of the column kernels, in process."""

import msgpack
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from irseg_daemon.columns import ColumnEncoder
from irseg_daemon.service import Service
from irseg_protocol import PARAMETERS, Encoder

seeded = settings(derandomize=True, deadline=None, database=None)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def columns():
    return ColumnEncoder(Encoder())


@pytest.fixture(scope="module")
def service(engine):
    return Service(engine)


@seeded
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n"), min_size=1)),
    st.lists(st.integers(0, 2**31 - 1)),
)
@example(["x" * n for n in (31, 32, 255, 256, 65535, 65536)], [127, 128, 255, 256, 65535, 65536])
@example(["x" * 32] * 100, [2**31 - 1] * 100)
def test_columns_decode_to_what_went_in(columns, words, numbers):
    packed = {"words": "\n".join(words).encode(), "starts": np.array(numbers, np.int32)}
    assert msgpack.unpackb(columns.as_arrays(packed)) == {"words": words, "starts": numbers}


@pytest.mark.parametrize(
    ("method", "fields"),
    [
        ("segment", ["text"]),
        ("analyze", ["text"]),
        ("expand", ["query"]),
        ("highlight", ["text", "query"]),
    ],
)
@seeded
@given(st.data())
def test_any_parameters_get_a_result_or_are_called_invalid(service, method, fields, data):
    params = data.draw(st.dictionaries(st.sampled_from(list(PARAMETERS[method])), values))
    frame = msgpack.packb(
        {"id": 1, "method": method, "params": dict.fromkeys(fields, "你好") | params}
    )
    reply = msgpack.unpackb(service.answer(frame))
    assert reply["id"] == 1
    assert "result" in reply or reply["error"]["code"] == -32602


@settings(seeded, max_examples=300)
@given(st.sampled_from([1, 3000]), st.integers(0, 45), st.integers(0, 5), st.binary(max_size=6))
def test_a_damaged_frame_is_never_the_daemons_fault(service, size, at, removed, inserted):
    frame = msgpack.packb({"id": 1, "method": "segment", "params": {"texts": ["你好"] * size}})
    reply = service.answer(frame[:at] + inserted + frame[at + removed :])
    if reply is not None:  # Damage to the key "id" makes a notification.
        assert msgpack.unpackb(reply).get("error", {}).get("code") != -32603


def test_a_failure_is_reported_without_the_users_text(engine, caplog, monkeypatch):
    def fail(_engine, text, **_):
        raise RuntimeError(text)

    monkeypatch.setattr(type(engine), "warm_up", lambda _: None)
    monkeypatch.setattr(type(engine), "segment", fail)
    frame = msgpack.packb({"id": 1, "method": "segment", "params": {"text": "机密"}})
    error = msgpack.unpackb(Service(engine).answer(frame))["error"]
    assert error["code"] == -32603
    assert "RuntimeError" in caplog.text
    assert "机密" not in caplog.text + error["message"]
