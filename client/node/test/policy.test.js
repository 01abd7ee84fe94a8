// The failover policy against client/failover.json, which the Python client's tests run too.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { ErrorCode, IrsegError } from "../src/errors.js";
import { Connection, Exchange, Policy } from "../src/policy.js";

const { scenarios } = JSON.parse(readFileSync(new URL("../../failover.json", import.meta.url)));

const REPLIES = {
  result: { result: {} },
  stream: { result: { stream: 7 } },
  error: { error: { code: ErrorCode.Internal, message: "failed" } },
  busy: { error: { code: ErrorCode.Busy, message: "busy" } },
};
const KINDS = { [ErrorCode.Busy]: "busy", [ErrorCode.Internal]: "error" };

class Recorder extends Connection {
  constructor(endpoint, name, effects) {
    super(endpoint);
    this.record = (effect) => effects.push(`${effect} ${name}`);
    this.record("dial");
  }

  send = (frame) => !this.isGone && Boolean(this.record(`send ${frame.trim()}`));
  ping = () => this.record("ping");
  close = () => this.record("close");
  notify = (method, { id }) => this.record(method === "stream/close" ? "abandon" : `cancel ${id}`);
}

function run({ endpoints, steps }) {
  const effects = [];
  const named = {};
  const dial = (endpoint) => {
    const name = endpoint + (Object.keys(named).filter((each) => each[0] === endpoint).length + 1);
    return (named[name] = new Recorder(endpoint, name, effects));
  };
  const policy = new Policy(endpoints, dial, 5000, 0);
  const error = new IrsegError(ErrorCode.Internal, "given up");
  const events = {
    tick: (now) => policy.tick(now),
    connected: (now, name) => policy.connected(named[name], now),
    disconnected: (now, name) => policy.disconnected(named[name]),
    refused: (now, name) => policy.disconnected(named[name], "refused", true),
    gone: (now, name) => (named[name].isGone = true),
    pong: (now, name) => policy.replied(named[name], { id: 0, result: {} }, now),
    cancel: (now, id) => policy.giveUp(policy.pending.get(Number(id)), error, now),
    end_stream: (now, name) => policy.endStream(named[name]),
    close: () => policy.close(error),
    submit(started, id, ...words) {
      const options = Object.fromEntries(words.map((word) => word.split("=")));
      const kind = (failure) => (failure ? (KINDS[failure.code] ?? failure.code) : "result");
      const exchange = new Exchange({
        id: Number(id),
        frame: id.padEnd(options.bytes ?? 0),
        started,
        timeout: Number(options.timeout ?? 30_000),
        settle: (failure) => effects.push(`done ${id} ${kind(failure)}`),
        endpoint: options.endpoint,
        pin: named[options.pin],
        opensStream: "opens" in options,
      });
      policy.submit(exchange);
    },
  };
  for (const [kind, reply] of Object.entries(REPLIES)) {
    events[kind] = (now, id, name) =>
      policy.replied(named[name], { id: id === "none" ? null : Number(id), ...reply }, now);
  }
  policy.tick(0);
  for (const connection of Object.values(named)) policy.connected(connection, 0);
  for (const [now, event, expected] of steps) {
    effects.length = 0;
    const [kind, ...words] = event.split(" ");
    events[kind](now, ...words);
    assert.deepEqual([now, event, effects], [now, event, expected]);
  }
}

for (const scenario of scenarios) test(scenario.name, () => run(scenario));
