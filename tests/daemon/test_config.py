"""The configuration file, the flags over it, and --check."""

import json
import os
import re
from pathlib import Path

import msgspec
import pytest

from irseg_client import Client
from irseg_daemon.config import read_config
from irseg_daemon.core.capacity import Capacity
from irseg_daemon.errors import SetupError
from irseg_daemon.main import _parser

SAMPLE = Path(__file__).parents[2] / "systemd/irsegd.toml"


def settings(*arguments):
    return read_config(_parser().parse_args(arguments))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("synonym = []", "unknown field `synonym`"),
        ("[limits]\nthread = 2", "unknown field `thread` - at `limits`"),
        ("[metrics]\nport = 1\nadress = ''", "unknown field `adress`"),
        ("[limits]\nthreads = '2'", "limits.threads"),
        ("[limits]\nthreads = true", "limits.threads"),
        ("[limits]\nstreams = 0", "limits.streams"),
        ("[limits]\nstop_seconds = inf", "limits.stop_seconds"),
        ("[limits]\nstop_seconds = nan", "limits.stop_seconds"),
        ("user_dicts = 'words.txt'", "user_dicts"),
        ("synonyms = [3]", "synonyms[0]"),
        ("errors = 'ignore'", "errors"),
        ("model = ''", "model"),
        ("[curve]\nserver_key = 'k'", "client_keys"),
        ("[curve]\nserver_key = 'k'\nclient_keys = []", "curve.client_keys"),
        ("model = my.irseg", "line 2"),
    ],
)
def test_a_wrong_setting_is_named(configure, text, named):
    with pytest.raises(SetupError, match=rf"irsegd\.toml.*{re.escape(named)}"):
        settings(configure(text))


def test_a_file_from_notepad(socket_dir):
    path = socket_dir / "irsegd.toml"
    path.write_text("model = '模型'\r\n", "utf-8-sig")
    assert settings(f"--config={path}").model == socket_dir / "模型"
    path.write_text("model = '模型'\r\n", "gb18030")
    with pytest.raises(SetupError, match="Save it as UTF-8"):
        settings(f"--config={path}")


def test_paths_start_at_the_file_and_flags_override(configure, socket_dir):
    flag = configure(
        "user_dicts = ['a']\nsynonyms = ['/b']\nencoding = 'big5'\n"
        "[dictionaries]\nshop = ['c']\nlaw = ['d']\n[limits]\nstreams = 7"
    )
    config = settings(flag)
    assert config.bind == [f"ipc://{socket_dir}/s"]
    assert (config.user_dicts, config.synonyms) == ([socket_dir / "a"], [Path("/b")])
    config = settings(flag, "--bind=ipc://t", "--user-dict=e", "--user-dict=law=f", "--busy-poll=0")
    assert (config.bind, config.user_dicts, config.encoding) == (["ipc://t"], [Path("e")], "big5")
    assert config.dictionaries == {"shop": [socket_dir / "c"], "law": [Path("f")]}
    assert config.limits == Capacity(streams=7, busy_poll_microseconds=0)
    with pytest.raises(SetupError, match="--busy-poll"):
        settings("--busy-poll=-1")


def test_the_sample_shows_every_limit_at_its_default(write):
    assert settings(f"--config={SAMPLE}") == settings()
    text = re.sub(r"(?m)^# ", "", SAMPLE.read_text())
    assert settings(f"--config={write('all.toml', text)}").limits == Capacity(threads=4)
    assert all(f"\n{limit.name} = " in text for limit in msgspec.structs.fields(Capacity))


def test_check_loads_everything_and_leaves_no_trace(
    check, configure, write, socket_dir, start_daemon
):
    flag = configure("user_dicts = ['words.txt']")
    write("words.txt", '松风阁\n"听雨轩\n')
    done = check(flag)
    assert done.returncode == 1
    assert "words.txt, line 2" in done.stderr
    write("words.txt", "松风阁\n")
    assert check(flag).returncode == 0
    assert {path.name for path in socket_dir.iterdir()} == {"irsegd.toml", "words.txt"}
    with Client(start_daemon(flag).endpoint) as client:
        printed = json.loads(check(flag).stdout)
        assert printed["fingerprints"] == client.initialize()["fingerprints"]


def test_a_setting_holds_when_its_flag_is_absent(configure):
    flag = configure("[limits]\nbusy_poll_microseconds = 0")
    assert settings(flag).limits.busy_poll_microseconds == 0


def test_errors_applies_to_word_lists(check, configure, socket_dir):
    (socket_dir / "words.txt").write_bytes("松风阁\n听".encode() + b"\xff\n")
    assert check(configure("user_dicts = ['words.txt']")).returncode == 1
    flag = configure("user_dicts = ['words.txt']\nerrors = 'replace'")
    assert check(flag).returncode == 0
    assert settings(flag, "--errors=strict").errors == "strict"


def test_the_documented_settings_write_nothing_that_the_unit_forbids(write):
    """The unit's file system is read-only, so its ipc socket must come from the socket unit."""
    page = (SAMPLE.parents[1] / "docs/daemon.md").read_text("utf-8")
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        config = settings(f"--config={write('example.toml', example)}")
        assert not [each for each in config.bind if each.startswith("ipc://")]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_check_refuses_a_socket_that_could_not_be_made(check, configure, socket_dir):
    (socket_dir / "etc").mkdir(0o555)
    assert "cannot write" in check(configure("", ["ipc://etc/s"])).stderr
