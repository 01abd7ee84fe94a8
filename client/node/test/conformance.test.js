// protocol/conformance.json against a real daemon, over bare sockets.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { decode, encode } from "@msgpack/msgpack";
import { Dealer } from "zeromq";

import { joined, startDaemon } from "./daemon.js";

const REPLY_MS = 20_000;
const FILE = new URL("../../../protocol/conformance.json", import.meta.url);

const { cases } = JSON.parse(readFileSync(FILE, "utf8"), (_, value) => {
  if (value?.$hex !== undefined) return Buffer.from(value.$hex, "hex");
  return value?.$repeat ? value.$repeat.repeat(value.times) : value;
});
const daemon = await startDaemon();
after(daemon.kill);

/** Replace each marker with what `resolve` makes of it and of the value received in its place. */
function fill(pattern, received, resolve) {
  if (["$any", "$stream", "$part"].includes(pattern)) return resolve(pattern, received);
  if (typeof pattern !== "object" || pattern === null || Buffer.isBuffer(pattern)) return pattern;
  const inner = (value, key) => fill(value, received?.[key], resolve);
  if (Array.isArray(pattern)) return pattern.map(inner);
  return Object.fromEntries(Object.entries(pattern).map(([key, each]) => [key, inner(each, key)]));
}

for (const { name, steps, joined: whole } of cases) {
  test(name, async (t) => {
    const peers = [0, 1].map(() => new Dealer({ linger: 0, receiveTimeout: REPLY_MS }));
    t.after(() => peers.forEach((peer) => peer.close()));
    peers.forEach((peer) => peer.connect(daemon.endpoint));
    const parts = [];
    let stream;
    const accept = (marker, value) => {
      assert.notEqual(value, undefined, `nothing was received for ${marker}`);
      if (marker === "$part") parts.push(value);
      if (marker === "$stream") assert.ok(Number.isSafeInteger((stream = value)));
      return value;
    };
    const last = { send: { id: "last", method: "ping" }, expect: { id: "last", result: {} } };
    for (const { send, expect, peer = 0 } of [...steps, last]) {
      if (send) {
        await peers[peer].send(
          Buffer.isBuffer(send) ? send : encode(fill(send, null, () => stream)),
        );
      }
      if (expect) {
        const reply = decode((await peers[peer].receive())[0]);
        assert.deepEqual(reply, fill(expect, reply, accept));
      }
    }
    assert.deepEqual(joined(parts), whole ?? {});
  });
}
