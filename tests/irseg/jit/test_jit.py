"""The kernel cache."""

import os
import subprocess
import sys

import pytest

from irseg.jit.cache import is_trusted
from irseg.jit.processors import Processor, baseline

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
    def compile_and_call(step=1, extra=0, before="", **settings):
        (tmp_path / "caller.py").write_text(before + CALLER)
        (tmp_path / "callee.py").write_text(CALLEE.format(step, extra))
        folders = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
        environment = {**os.environ, **folders, **settings}
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        return int(subprocess.check_output(command, env=environment))

    return compile_and_call


def test_a_changed_callee_or_constant_is_never_run_stale(run, tmp_path):
    assert [run(1, 0), run(20, 0), run(20, 5)] == [2, 40, 45]
    assert (tmp_path / "cache" / "irseg").stat().st_mode & 0o077 == 0


def test_a_free_threaded_build_has_its_own_kernels_and_needs_the_gil(run, tmp_path, capfd):
    other = "import sysconfig; sysconfig.get_config_vars()['EXT_SUFFIX'] = '.cpython-314t.so'"
    assert run() == run(before=other) == 2
    assert len(list(tmp_path.rglob("*.kernel"))) == 2
    with pytest.raises(subprocess.CalledProcessError):
        run(before="import sys, numba; sys._is_gil_enabled = lambda: False")
    assert "PYTHON_GIL=1" in capfd.readouterr().err


def test_children_compile_although_the_path_holds_a_path(run):
    before = """import pathlib, sys
from irseg.jit import load_entries
from irseg.text.document import read_plain
sys.path.append(pathlib.Path())
load_entries([read_plain])"""
    assert run(before=before) == 2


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


@pytest.mark.skipif(not baseline().features, reason="this family's baseline needs no features")
def test_a_portable_kernel_runs_only_where_all_its_features_are(run, tmp_path):
    def files_after(processor):
        assert run(**processor.settings()) == 2
        return len(list(tmp_path.rglob("*.kernel")))

    features = baseline().features
    assert files_after(baseline()) == 1
    assert files_after(Processor("nehalem", f"{features},+fxsr")) == 1
    assert files_after(Processor("nehalem", features.replace("+popcnt", "-popcnt"))) == 2


@pytest.mark.parametrize("shared", ["irseg", "irseg/*.kernel"])
def test_what_others_can_write_is_not_loaded(run, tmp_path, shared):
    def files():
        return {path.stat().st_ino for path in tmp_path.rglob("*.kernel")}

    assert run() == 2
    before = files()
    assert (run(), files()) == (2, before)
    (path,) = (tmp_path / "cache").glob(shared)
    path.chmod(path.stat().st_mode | 0o020)
    assert run() == 2
    assert files() - before


def test_only_root_and_this_user_are_trusted():
    owners = 0, os.geteuid(), os.geteuid() + 1
    statuses = [os.stat_result((0o644, 0, 0, 0, owner, 0, 0, 0, 0, 0)) for owner in owners]
    assert [*map(is_trusted, statuses)] == [True, True, False]
