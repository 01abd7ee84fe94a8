"""CURVE, from the client's side."""

import stat

import pytest

from irseg_client import Client, DaemonUnavailableError
from irseg_client.keys import create_keys


@pytest.fixture
def keys(socket_dir, monkeypatch):
    monkeypatch.chdir(socket_dir)
    for name in "server", "client", "stranger":
        create_keys(name)


@pytest.fixture
def guarded(keys, socket_dir, start_daemon):
    config = socket_dir / "irsegd.toml"
    config.write_text('[curve]\nserver_key = "server.key_secret"\nclient_keys = ["client.key"]\n')
    return start_daemon("--config", config, "--bind", "tcp://127.0.0.1:*")


async def test_only_the_right_keys_get_in(connect, guarded, irsegctl):
    call = connect(guarded.endpoint, key="client.key_secret", server_key="server.key")
    assert await call("ping") == {}
    flags = "--key", "client.key_secret", "--server-key", "server.key"
    assert irsegctl(guarded.endpoint, "ping", *flags) == (0, "ok\n", "")
    for key, server_key, hint in [
        ("stranger.key_secret", "server.key", "not among those that it allows"),
        ("client.key_secret", "stranger.key", "another server key"),
        (None, None, "CURVE keys"),
    ]:
        call = connect(guarded.endpoint, key=key, server_key=server_key, connect_timeout=0.5)
        with pytest.raises(DaemonUnavailableError, match=f"handshake.*{hint}"):
            await call("ping")


@pytest.mark.usefixtures("keys")
def test_a_wrong_key_file_is_named(socket_dir):
    (socket_dir / "short.key").write_text('curve\n    public-key = "abc"\n')
    (socket_dir / "bare.key").write_text("curve\n    public-key\n")
    for key, server_key, hint in [
        ("client.key_secret", None, "needs both"),
        ("client.key", "server.key", "client.key holds no secret"),
        ("client.key_secret", "short.key", "short.key is damaged"),
        ("client.key_secret", "bare.key", "bare.key is damaged"),
        ("client.key_secret", "absent.key", "absent.key"),
    ]:
        with pytest.raises((ValueError, OSError), match=hint):
            Client("ipc://unused", key=key, server_key=server_key)


def test_keygen_keeps_the_secret_private_and_never_overwrites(irsegctl, tmp_path):
    public, secret = tmp_path / "a.key", tmp_path / "a.key_secret"
    assert irsegctl("ipc://unused", "keygen", tmp_path / "a")[0] == 0
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert "secret-key" not in public.read_text()
    saved = secret.read_text()
    public.unlink()
    status, _, message = irsegctl("ipc://unused", "keygen", tmp_path / "a")
    assert (status, secret.read_text(), public.exists()) == (1, saved, False)
    assert "exists" in message
