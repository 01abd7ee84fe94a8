"""The kernel cache."""

import os
import subprocess
import sys

import pytest

CALLER = """
import callee
from callee import step
from irseg.jit import entry, kernel

@kernel
def twice(value: int) -> int:
    return step(step(value)) + callee.EXTRA

print(entry(twice)(0))
"""
CALLEE = """
from irseg.jit import inline
STEP, EXTRA = {}, {}
@inline
def step(value):
    return value + STEP
"""


@pytest.fixture
def run(tmp_path):
    def compile_and_call(step=1, extra=0, before=""):
        (tmp_path / "caller.py").write_text(before + CALLER)
        (tmp_path / "callee.py").write_text(CALLEE.format(step, extra))
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        return int(subprocess.check_output(command, env=environment))

    return compile_and_call


def test_a_changed_callee_or_constant_is_never_run_stale(run, tmp_path):
    assert [run(1, 0), run(20, 0), run(20, 5)] == [2, 40, 45]
    assert (tmp_path / "cache" / "irseg").stat().st_mode & 0o077 == 0


def test_a_torn_file_is_replaced(run, tmp_path):
    assert run() == 2
    (file,) = (tmp_path / "cache" / "irseg").iterdir()
    size = file.stat().st_size
    file.write_bytes(file.read_bytes()[: size // 2])
    assert run() == 2
    assert file.stat().st_size > size * 0.9


def test_a_cache_that_cannot_be_written_does_not_fail_the_call(run, tmp_path):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert run(before=full_disk) == 2
    assert not list((tmp_path / "cache" / "irseg").iterdir())
