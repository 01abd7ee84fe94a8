"""Installs outside the checkout, each in a new environment with only its declared dependencies.

They need a package index, or uv's cache of an earlier run.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
FILES = ("pyproject.toml", "README.md", "NOTICE", ".gitignore")
FOLDERS = ("irseg", "protocol", "daemon", "client")
TIMEOUT_SECONDS = 600  # Downloading Numba, or compiling on a busy machine.


def run(*command, cwd, env=None):
    done = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS
    )
    assert done.returncode == 0, done.stderr
    return done


def install(requirement, folder):
    uv = find_uv_bin()
    lock = ROOT / "requirements-dev.txt"
    run(uv, "venv", "--python", sys.executable, "venv", cwd=folder)
    run(uv, "pip", "install", "--python", "venv", "--constraint", lock, requirement, cwd=folder)
    return folder / "venv"


def demo(venv, home):
    """Run the README's demonstration with nothing of this process's environment."""
    temporary = venv.with_name("t")
    temporary.mkdir()
    env = {"PATH": f"{venv}/bin:{os.defpath}", "HOME": str(home), "TMPDIR": str(temporary)}
    return run("sh", ROOT / "examples/demo.sh", cwd=venv.parent, env=env)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in FILES:
        shutil.copy(ROOT / name, folder)
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    env = {"PATH": os.environ["PATH"]}
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run("git", *arguments, cwd=folder, env=env)
    return folder


def from_wheel(repository, folder):
    """Install read-only, and run with a home that not even root can write to."""
    run(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", folder, cwd=repository)
    venv = install(next(folder.glob("*.whl")), folder)
    packages = [path for path in venv.glob("lib/*/site-packages/irseg*/**") if path.is_dir()]
    for package in packages:
        package.chmod(0o555)
    try:
        return venv, demo(venv, home=os.devnull)
    finally:
        for package in packages:
            package.chmod(0o755)


def from_git(repository, folder):
    venv = install(f"git+{repository.as_uri()}", folder)
    return venv, demo(venv, home=folder)


@pytest.fixture(scope="module")
def installs(repository):
    """Each install compiles the kernels afresh, so they run side by side."""
    with TemporaryDirectory() as one, TemporaryDirectory() as other, ThreadPoolExecutor() as pool:
        yield {
            "wheel": pool.submit(from_wheel, repository, Path(one)),
            "git": pool.submit(from_git, repository, Path(other)),
        }


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_runs_the_daemon(installs, origin):
    _, shown = installs[origin].result()
    assert "\n我们 小组 合成 氢气 了\n" in shown.stdout
    assert "雨绒服 -> 长款<mark>羽绒服</mark>" in shown.stdout
    assert "compil" in shown.stderr.lower()
    assert "stopped" in shown.stderr


def test_a_read_only_install_keeps_its_kernels_elsewhere(installs):
    venv, _ = installs["wheel"].result()
    assert list(venv.rglob("*.kernel")) == []
    assert list(venv.with_name("t").rglob("*.kernel")) != []


def test_the_client_installs_alone(repository, daemon, tmp_path):
    venv = install(repository / "client", tmp_path)
    installed = {path.name.split("-")[0] for path in venv.glob("lib/*/site-packages/*.dist-info")}
    assert installed == {"irseg_client", "msgpack", "pyzmq"}
    command = (venv / "bin/irsegctl", "--endpoint", daemon.endpoint, "segment", "今天的天气")
    assert run(*command, cwd=tmp_path).stdout == "今天 的 天气\n"
