"""The failover policy against client/failover.json, which the Node.js client's tests run too."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from irseg_client import BusyError, DaemonUnavailableError, InternalError, RequestTimeoutError
from irseg_client.exchange import Connection, Exchange
from irseg_client.policy import Policy

SCENARIOS = json.loads((Path(__file__).parents[2] / "client/failover.json").read_text())

REPLIES = {
    "result": {},
    "stream": {"stream": 7},
    "error": InternalError("failed"),
    "busy": BusyError("busy"),
}
KINDS = {
    dict: "result",
    InternalError: "error",
    BusyError: "busy",
    RequestTimeoutError: "timeout",
    DaemonUnavailableError: "unavailable",
}


class Recorder(Connection):
    is_gone = False

    def __init__(self, endpoint, name, effects):
        super().__init__(endpoint)
        self.record = lambda effect: effects.append(f"{effect} {name}")
        self.record("dial")

    def send(self, frame):
        if not self.is_gone:
            self.record(f"send {int(frame)}")
        return not self.is_gone

    def ping(self):
        self.record("ping")

    def notify(self, method, params):
        self.record("abandon" if method == "stream/close" else f"cancel {params['id']}")

    def close(self):
        self.record("close")


class Run:
    def __init__(self, endpoints):
        self.effects, self.named = [], {}
        self.policy = Policy(endpoints, self.dial, 5, 0)
        self.policy.tick(0)
        for connection in self.named.values():
            self.policy.connected(connection, 0)

    def dial(self, endpoint):
        name = f"{endpoint}{sum(each[0] == endpoint for each in self.named) + 1}"
        self.named[name] = Recorder(endpoint, name, self.effects)
        return self.named[name]

    def submit(self, now, number, options):
        frame = number.ljust(int(options.get("bytes", 0))).encode()
        exchange = Exchange(int(number), frame, now, int(options.get("timeout", 30_000)) / 1000)
        exchange.endpoint = options.get("endpoint")
        exchange.pin = self.named.get(options.get("pin"))
        exchange.opens_stream = "opens" in options

        def record(_):
            self.effects.append(f"done {number} {KINDS[type(exchange.outcome)]}")

        exchange.future = SimpleNamespace(done=lambda: False, set_result=record)
        self.policy.submit(exchange)

    def step(self, now, event):
        self.effects.clear()
        policy, words = self.policy, event.split()
        connection = self.named.get(words[-1])
        match words:
            case ["submit", number, *options]:
                self.submit(now, number, dict(option.split("=") for option in options))
            case ["cancel", number]:
                policy.give_up(policy.pending[int(number)], REPLIES["error"], now)
            case [kind, number, _]:
                request_id = None if number == "none" else int(number)
                policy.replied(connection, request_id, REPLIES[kind], now)
            case [kind, *_]:
                {
                    "tick": lambda: policy.tick(now),
                    "connected": lambda: policy.connected(connection, now),
                    "disconnected": lambda: policy.disconnected(connection),
                    "refused": lambda: policy.disconnected(connection, "refused", True),
                    "gone": lambda: setattr(connection, "is_gone", True),
                    "pong": lambda: policy.replied(connection, 0, {}, now),
                    "end_stream": lambda: policy.end_stream(connection),
                    "close": lambda: policy.close(REPLIES["error"]),
                }[kind]()
        return self.effects


@pytest.mark.parametrize("scenario", SCENARIOS["scenarios"], ids=lambda each: each["name"])
def test_scenario(scenario):
    run = Run(scenario["endpoints"])
    for milliseconds, event, expected in scenario["steps"]:
        assert run.step(milliseconds / 1000, event) == expected, (milliseconds, event)
