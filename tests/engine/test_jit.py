"""The kernel cache."""

import os
import subprocess
import sys

CALLER = """
from callee import step
from irseg.jit import entry, kernel

@kernel
def twice(value: int) -> int:
    return step(step(value))

print(entry(twice)(0))
"""
CALLEE = (
    "from irseg.jit import inline\nSTEP = {}\n@inline\ndef step(value):\n    return value + STEP\n"
)


def test_a_changed_callee_is_never_run_stale(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for step in 1, 20:
        (tmp_path / "callee.py").write_text(CALLEE.format(step))
        output = subprocess.check_output([sys.executable, tmp_path / "caller.py"], env=environment)
        assert int(output) == 2 * step
    assert (tmp_path / "cache" / "irseg").stat().st_mode & 0o077 == 0
