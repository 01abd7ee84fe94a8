"""No command writes over what it reads, widens a file's mode, or leaves half a file."""

import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from irseg import InputError
from irseg.files import replacing
from irseg.training import train

CORPUS = "今天 天气 很 好\n".encode()
IRSEG = [sys.executable, "-m", "irseg"]


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "c"
    path.write_bytes(CORPUS)
    (tmp_path / "hard").hardlink_to(path)
    (tmp_path / "soft").symlink_to(path)
    return path


@pytest.mark.parametrize("output", ["c", "hard", "soft"])
@pytest.mark.parametrize(
    "command",
    [
        "segment c",
        "analyze soft",
        "discover hard",
        "train c",
        "train other --word-list c",
        "segment 天气 --user-dict c",
        "segment 天气 --model c",
    ],
)
def test_an_input_is_not_replaced(irseg, corpus, command, output):
    status, _, err = irseg(*command.split(), "-o", output)
    assert (status, corpus.read_bytes()) == (1, CORPUS)
    assert f"{output} is also an input" in err


@pytest.mark.parametrize(
    "line",
    [
        "irseg discover -o c < c",
        "irseg analyze -o hard < c",
        "irseg segment c >> c",
        "irseg highlight 天气 < soft >> c",
        "irseg expand 天气 --synonyms c >> hard",
        "irseg_client.ctl segment < c >> c",
    ],
)
def test_a_redirection_is_seen_through(corpus, line):
    program, _, rest = line.partition(" ")
    module = "irseg.cli.main" if program == "irseg" else program
    script = f"from {module} import main; raise SystemExit(main())"
    shell = ["sh", "-c", f'"$0" -c "$1" {rest}', sys.executable, script]
    done = subprocess.run(shell, cwd=corpus.parent, capture_output=True, timeout=60)
    assert (done.returncode, corpus.read_bytes()) == (1, CORPUS)
    assert b"is also an input" in done.stderr


def test_training_from_python_keeps_its_corpus(corpus):
    with pytest.raises(InputError, match="also an input"):
        train([corpus], corpus)


def test_a_text_may_be_spelt_like_the_output(irseg, corpus):
    assert irseg("segment", "--text", "c", "-o", "c").status == 0
    assert corpus.read_bytes() == b"c\n"


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_its_draft_is_private(corpus, mode):
    corpus.chmod(mode)
    with replacing(corpus) as file:
        file.write(b"new")
        assert stat.S_IMODE(Path(file.name).stat().st_mode) == 0o600
    assert (stat.S_IMODE(corpus.stat().st_mode), corpus.read_bytes()) == (mode, b"new")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_partial_file(tmp_path, number):
    output = tmp_path / "out"
    output.write_bytes(b"old")
    with subprocess.Popen(
        [*IRSEG, "discover", "--quiet", "-o", output],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # The tests may run under nohup.
    ) as process:
        while not any(tmp_path.glob(".*.partial")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert (list(tmp_path.iterdir()), output.read_bytes()) == ([output], b"old")
