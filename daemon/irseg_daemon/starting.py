"""From the flags to a checked configuration, or to claimed endpoints and a running daemon."""

import argparse
import json
import logging
import os
import signal
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec

import uvloop

from irseg_daemon.config import Config, read_config
from irseg_daemon.descriptors import raise_descriptor_limit
from irseg_daemon.errors import SetupError
from irseg_daemon.systemd import passed_descriptors
from irseg_daemon.web import access
from irseg_daemon.zeromq import binding
from irseg_protocol.sockets import user_socket

log = logging.getLogger(__name__)


def start(flags: argparse.Namespace) -> None:
    config = read_config(flags)
    if config.metrics and not find_spec("prometheus_client"):
        raise SetupError("[metrics] needs prometheus-client. Install the extra irseg[metrics]")
    if config.http:
        access.check(config.http)
    if flags.check:
        _check(config)
    else:
        _serve(config, flags)


def _check(config: Config) -> None:
    for endpoint in config.bind:
        binding.check(endpoint, config.curve is not None)
    from irseg_daemon.loading import load

    fingerprints = load(config).service.engine.fingerprints
    print(json.dumps({"fingerprints": fingerprints}, ensure_ascii=False))


def _serve(config: Config, flags: argparse.Namespace) -> None:
    for number in signal.SIGTERM, signal.SIGINT:
        # Nothing needs tidying until we listen, and the compiler can swallow an exception.
        signal.signal(number, lambda *_: os._exit(0))
    # A reload asked for during the start waits for its handler.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    raise_descriptor_limit()
    has_curve = config.curve is not None
    listeners = [binding.adopt(descriptor, has_curve) for descriptor in passed_descriptors()]
    endpoints = config.bind if config.bind or listeners else [f"ipc://{user_socket()}"]
    with ExitStack() as claims:
        listeners += [claims.enter_context(binding.claim(each, has_curve)) for each in endpoints]
        # Importing Numba is most of the start-up, which a refused setting should not pay.
        from irseg_daemon.running import run

        uvloop.run(run(listeners, config, partial(read_config, flags)))
    log.info("stopped")
