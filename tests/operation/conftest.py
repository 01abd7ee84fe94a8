import subprocess
import sys
import time

import pytest

PATIENCE_SECONDS = 30


@pytest.fixture
def write(socket_dir):
    def write_file(name, text):
        (socket_dir / name).write_text(text, "utf-8")
        return socket_dir / name

    return write_file


@pytest.fixture
def configure(write):
    """Write a configuration that listens beside itself, and return the flag that names it."""

    def write_config(text="", bind=("ipc://s",)):
        return f"--config={write('irsegd.toml', f'bind = {list(bind)}{chr(10)}{text}')}"

    return write_config


@pytest.fixture
def check():
    def run(*arguments):
        command = [sys.executable, "-m", "irseg_daemon", "--check", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=180)
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait
