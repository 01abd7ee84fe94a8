"""Metrics and logs."""

import re
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from prometheus_client.parser import text_string_to_metric_families

from irseg_client import Client
from irseg_protocol import InvalidParamsError

FAILING_CALLBACK = """
import asyncio, os, sys, uvloop
from irseg_daemon.logs import configure_logging, log_loop_error

stream = os.fstat(2)
os.environ["JOURNAL_STREAM"] = f"{stream.st_dev}:{stream.st_ino}"
configure_logging()

def fail(text):
    raise ValueError(text)

async def main():
    asyncio.get_running_loop().set_exception_handler(log_loop_error)
    asyncio.get_running_loop().call_soon(fail, sys.argv[1])
    await asyncio.sleep(0)

uvloop.run(main())
"""


def test_metrics_count_requests_errors_and_reloads(start_daemon, configure):
    daemon = start_daemon(configure("[metrics]\nport = 0"))
    with Client(daemon.endpoint) as client:
        client.cut("春江水暖")
        client.cut("竹外桃花")
        client.call("reload")
        with pytest.raises(InvalidParamsError):
            client.call("expand", {})
    port = re.search(r"metrics on 127\.0\.0\.1 port (\d+)", daemon.log)[1]
    connection = HTTPConnection("127.0.0.1", int(port), timeout=20)
    connection.request("GET", "/metrics")
    families = text_string_to_metric_families(connection.getresponse().read().decode())
    values = {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}
    assert values["irseg_request_duration_seconds_count", "segment"] == 2
    assert values["irseg_errors_total", "-32602"] == 1
    assert values["irseg_reloads_total",] == 1
    assert values["irseg_streams",] == 0
    assert values["process_resident_memory_bytes",] > 0


def test_the_journal_gets_a_priority_on_each_line_and_no_text():
    command = [sys.executable, "-c", FAILING_CALLBACK, "private"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    lines = log.splitlines()
    assert (lines[0], lines[-1]) == ("<3>a task or callback failed", "<3>ValueError")
    assert all(line.startswith("<3>") for line in lines)
    assert "private" not in log
