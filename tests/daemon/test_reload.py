"""Reloading a real daemon."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import irseg
from irseg_client import Client
from irseg_protocol import RequestFailedError

TEXT = "他在松风听雨阁喝茶"
FIRST, SECOND = "松风听雨", "听雨阁喝"


@pytest.fixture
def served(start_daemon, configure, write):
    write("words.txt", f"{FIRST} @force\n")
    daemon = start_daemon(configure("user_dicts = ['words.txt']"))
    with Client(daemon.endpoint) as client:
        yield daemon, client


def test_a_request_or_a_signal_swaps_words_and_settings(served, write, configure, eventually):
    daemon, client = served
    before = client.initialize()["fingerprints"]
    write("words.txt", f"{SECOND} @force\n")
    after = client.call("reload")["fingerprints"]
    assert SECOND in client.cut(TEXT)
    assert after["model"] == before["model"]
    assert after["user_dicts"] != before["user_dicts"]

    configure("[limits]\nstreams = 3", bind=["ipc://other"])
    daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: client.call("stats")["reloads"] == 2)
    assert not {FIRST, SECOND} & set(client.cut(TEXT))
    assert "need a restart: bind, limits.streams\n" in daemon.log


def test_a_bad_file_leaves_the_old_ones_and_is_not_quoted(served, write, configure):
    daemon, client = served
    write("words.txt", f'{SECOND}\n"机密\n')
    with pytest.raises(RequestFailedError, match=r"in words\.txt, line 2\.") as bad_list:
        client.call("reload")
    configure("'机密' = 1")
    with pytest.raises(RequestFailedError, match="in the configuration") as bad_config:
        client.call("reload")
    assert "机密" not in f"{bad_list.value}{bad_config.value}"
    assert "opens a quote" in daemon.log
    assert "unknown field" in daemon.log
    assert FIRST in client.cut(TEXT)
    assert client.call("stats")["reloads_failed"] == 2
    assert TEXT not in daemon.log


def test_each_reply_comes_from_one_engine_while_reloads_overlap(served, write, socket_dir):
    daemon, client = served

    def reload_with(word):
        with Client(daemon.endpoint) as own:
            for _ in range(5):
                write(word, f"{word} @force\n").replace(socket_dir / "words.txt")
                own.call("reload")

    with ThreadPoolExecutor() as pool:
        reloads = [pool.submit(reload_with, word) for word in (FIRST, SECOND)]
        while not all(each.done() for each in reloads):
            [words] = {tuple(each["words"]) for each in client.segment(texts=[TEXT] * 500)}
            assert FIRST in words or SECOND in words
        for each in reloads:
            each.result()


def test_a_replaced_engine_is_freed_once_its_stream_ends(
    start_daemon, configure, socket_dir, eventually
):
    shutil.copy(Path(irseg.__file__).parent / "model/default.irseg", socket_dir / "m.irseg")
    daemon = start_daemon(configure("model = 'm.irseg'"))

    def mappings():
        """Linux names an engine's copy of its model, which is of no file, /dev/zero."""
        return Path(f"/proc/{daemon.process.pid}/maps").read_text().count("/dev/zero")

    with Client(daemon.endpoint) as client:
        client.cut(TEXT * 20_000)
        stream = client.call("stream/open", {"method": "segment", "params": {}})
        for _ in range(3):
            client.call("reload")
        eventually(lambda: mappings() == 2)
        client.call("stream/close", stream)
        eventually(lambda: mappings() == 1)
