import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { connect as connectTcp, createServer } from "node:net";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { decode, encode } from "@msgpack/msgpack";
import { Client, ErrorCode } from "irseg-client";
import { Router } from "zeromq";

import { PIECE_LENGTH } from "../src/pieces.js";
import { joined, newEndpoint, startDaemon, temporaryDirectory } from "./daemon.js";

// The default socket is in a directory of this run's own.
const runtime = { XDG_RUNTIME_DIR: temporaryDirectory() };
const daemon = await startDaemon([], runtime);
const client = new Client(daemon.endpoint);
after(() => (client.close(), daemon.kill()));

const LONG = "山上的茶园𠮷很安静👍。Tea time, 3.5 元！".repeat(600);

const CURVE_CONFIGURATION = `
bind = ["tcp://127.0.0.1:*"]
[curve]
server_key = "server.key_secret"
client_keys = ["listed.key"]
`;

function connect(t, ...args) {
  const made = new Client(...args);
  t.after(() => made.close());
  return made;
}

async function ownDaemon(t, args) {
  const started = await startDaemon(args);
  t.after(started.kill);
  return started;
}

/** A stand-in that answers each request with the fields that `answer` gives. */
async function standIn(t, answer) {
  const router = new Router({ linger: 0 });
  t.after(() => router.close());
  await router.bind(newEndpoint());
  (async () => {
    for await (const [peer, frame] of router) {
      const message = decode(frame);
      const fields = answer(message);
      if (fields) await router.send([peer, encode({ id: message.id, ...fields })]);
    }
  })();
  return router.lastEndpoint;
}

/** A TCP relay whose `drop` makes its present connections go silent, as a NAT does. */
async function relay(t, endpoint) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connectTcp(new URL(endpoint).port, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return {
    endpoint: `tcp://127.0.0.1:${server.address().port}`,
    drop: () => sockets.forEach((socket) => socket.unpipe()),
  };
}

function setEnvironment(t, values) {
  const before = process.env;
  process.env = { ...before, IRSEG_ENDPOINT: "", ...values };
  t.after(() => (process.env = before));
}

async function gather(stream) {
  const parts = [];
  for await (const part of stream) parts.push(part);
  return joined(parts);
}

test("offsets slice a JavaScript string", async () => {
  const text = "👍𠮷野 喝茶 ok";
  const { words, starts, ends } = await client.segment(text, { offsets: true });
  assert.deepEqual(
    starts.map((start, at) => text.slice(start, ends[at])),
    words,
  );
  const { spans } = await client.highlight(text, "喝茶");
  assert.deepEqual(spans, [[6, 8]]);
  assert.equal((await client.analyze(text)).ends.at(-1), text.length);
  assert.equal((await client.analyze(text, { offset_unit: "codepoint" })).ends.at(-1), 9);
});

test("half a surrogate pair leaves offsets aligned, in short and long text", async () => {
  for (const text of ["\ud83d tea", `\ud83d${" ".repeat(300)}tea`]) {
    assert.equal((await client.segment(text, { offsets: true })).ends.at(-1), text.length);
  }
});

test("batches, bytes and the other methods", async () => {
  assert.deepEqual(await client.cut(["a b", ""]), [["a", "b"], []]);
  assert.deepEqual(await client.cut(Buffer.from("b2e8", "hex"), { encoding: "gb18030" }), ["茶"]);
  assert.equal((await client.expand("茶")).clauses[0].terms[0][0], "茶");
  assert.deepEqual((await client.rank("茶", ["茶叶", "书", "茶"], { scores: [2, 1, 1] })).order, [2, 0]);
  assert.deepEqual(await client.ping(), {});
});

test("stats and reload go to every daemon, and a failure names each outcome", async (t) => {
  const other = await standIn(t, () => ({ result: "other" }));
  const { fingerprints } = await client.initialize();
  const both = connect(t, `${daemon.endpoint}, ${other}`);
  assert.deepEqual(await both.reload(), { [daemon.endpoint]: { fingerprints }, [other]: "other" });
  const half = connect(t, [daemon.endpoint, newEndpoint()], { connectTimeout: 500 });
  await assert.rejects(half.stats(), {
    code: ErrorCode.Unavailable,
    message: /succeeded; .* failed/,
  });
});

test("pipelined calls each get their own reply", async () => {
  const texts = Array.from({ length: 3000 }, (_, at) => `w${at} `.repeat(at % 500 ? 1 : 20_000));
  const results = await Promise.all(texts.map((text) => client.cut(text)));
  assert.deepEqual(
    results,
    texts.map((text) => text.trim().split(" ")),
  );
});

test("errors carry their code", async () => {
  await assert.rejects(client.cut(7), { name: "IrsegError", code: ErrorCode.InvalidParams });
  await assert.rejects(client.call("translate"), { code: ErrorCode.MethodNotFound });
  await assert.rejects(client.cut("茶".repeat(12e6)), { code: ErrorCode.InvalidRequest });
  assert.throws(() => new Client("nowhere"), { code: ErrorCode.Unavailable });
  assert.throws(() => new Client([]), TypeError);
  assert.throws(() => new Client(daemon.endpoint, { timeout: Infinity }), RangeError);
});

test("a stream equals one request, even when split inside surrogate pairs", async () => {
  const parts = LONG.match(/.{1,7}/gs);
  assert.ok(parts.some((part) => !part.isWellFormed()));
  const options = { offsets: true };
  const words = await gather(client.segmentStream(parts, options));
  assert.deepEqual(words, await client.segment(LONG, options));
  const straddling = `${" ".repeat(PIECE_LENGTH - 1)}𠮷${LONG}`;
  assert.deepEqual(
    await gather(client.analyzeStream(straddling)),
    await client.analyze(straddling),
  );
  const bytes = client.segmentStream(Buffer.from(LONG.repeat(3)), { encoding: "utf-8" });
  assert.deepEqual(await gather(bytes), await client.segment(LONG.repeat(3)));
});

test("leaving a stream early closes it in the daemon", async () => {
  for await (const _ of client.segmentStream([LONG, LONG])) {
    assert.equal((await client.call("stats")).streams, 1);
    break;
  }
  await assert.rejects(gather(client.segmentStream(["茶", 7])), TypeError);
  assert.equal((await client.call("stats")).streams, 0);
});

test("a late reply is not taken for another call's", async (t) => {
  await client.ping();
  daemon.pause();
  t.after(daemon.resume);
  await assert.rejects(client.cut("early", { timeout: 50 }), { code: ErrorCode.Timeout });
  const next = client.cut("late");
  daemon.resume();
  assert.deepEqual(await next, ["late"]);
});

test("an aborted call is cancelled in the daemon", async (t) => {
  const controller = new AbortController();
  const seen = [];
  const endpoint = await standIn(t, (message) => {
    seen.push(message);
    controller.abort();
    return message.method === "ping" && { result: {} };
  });
  const own = connect(t, endpoint);
  await assert.rejects(own.cut("茶", { signal: controller.signal }), { name: "AbortError" });
  await own.ping();
  assert.deepEqual(seen[1], { method: "$/cancelRequest", params: { id: seen[0].id } });
});

test("a busy daemon's calls go elsewhere, or fail as busy", async (t) => {
  const busy = await standIn(t, ({ id }) => id && { error: { code: -32000, message: "busy" } });
  await assert.rejects(connect(t, busy).ping({ timeout: 500 }), { code: ErrorCode.Busy });
  const both = connect(t, [busy, daemon.endpoint]);
  for (let turn = 0; turn < 10; turn++) assert.deepEqual(await both.cut("茶"), ["茶"]);
});

test("calls survive the death of one of two daemons", async (t) => {
  const doomed = await ownDaemon(t);
  const both = connect(t, [doomed.endpoint, daemon.endpoint]);
  const watcher = connect(t, doomed.endpoint);
  while (!(await watcher.call("stats")).methods.segment) await both.cut("茶");
  doomed.pause();
  const texts = Array.from({ length: 200 }, (_, at) => `w${at}`);
  const results = Promise.all(texts.map((text) => both.cut(text)));
  await sleep(50);
  await doomed.kill();
  assert.deepEqual((await results).flat(), texts);
});

test("a restart ends a stream with a clear error, and calls go on", async (t) => {
  const first = await ownDaemon(t);
  const own = connect(t, first.endpoint);
  const stream = own.segmentStream([LONG, LONG]);
  await stream.next();
  await first.kill();
  await ownDaemon(t, ["--bind", first.endpoint]);
  assert.deepEqual(await own.cut("茶"), ["茶"]);
  await assert.rejects(gather(stream), { code: ErrorCode.Unavailable, message: /stream/ });
});

test("a missing daemon is named, and closing rejects what waits", async (t) => {
  const own = connect(t, newEndpoint(), { connectTimeout: 50 });
  await assert.rejects(own.ping(), { code: ErrorCode.Unavailable, message: /no daemon answers/ });
  const waiting = own.ping();
  own.close();
  await assert.rejects(waiting, { code: ErrorCode.Closed });
  await assert.rejects(own.ping(), { code: ErrorCode.Closed });
});

test("the daemon's default socket is found", async (t) => {
  setEnvironment(t, runtime);
  assert.deepEqual(await connect(t).cut("茶"), ["茶"]);
});

test("IRSEG_ENDPOINT comes first", async (t) => {
  setEnvironment(t, { ...runtime, IRSEG_ENDPOINT: await standIn(t, () => ({ result: "named" })) });
  assert.equal(await connect(t).ping(), "named");
});

test("a socket directory that others can enter is refused", async (t) => {
  const directory = temporaryDirectory();
  mkdirSync(`${directory}/irseg`);
  await ownDaemon(t, ["--bind", `ipc://${directory}/irseg/irseg.sock`]);
  chmodSync(`${directory}/irseg`, 0o755);
  setEnvironment(t, { XDG_RUNTIME_DIR: directory });
  await assert.rejects(connect(t).ping(), { message: /must be a private directory/ });
});

test("CURVE admits the listed key only", async (t) => {
  const cwd = temporaryDirectory();
  for (const name of ["server", "listed", "other"]) {
    execFileSync("irsegctl", ["keygen", name], { cwd, stdio: "ignore" });
  }
  writeFileSync(`${cwd}/irsegd.toml`, CURVE_CONFIGURATION);
  const { endpoint } = await ownDaemon(t, ["--config", `${cwd}/irsegd.toml`]);
  const keys = (name) => ({ key: `${cwd}/${name}`, serverKey: `${cwd}/server.key` });
  assert.deepEqual(await connect(t, endpoint, keys("listed.key_secret")).cut("茶"), ["茶"]);
  const other = connect(t, endpoint, { ...keys("other.key_secret"), connectTimeout: 500 });
  await assert.rejects(other.ping(), { message: /CURVE keys/ });
  assert.throws(() => new Client(endpoint, keys("listed.key")), /holds no secret key/);
});

test("offsets come without words, from a call and from a stream", async () => {
  const { starts, ends } = await client.segment(LONG, { offsets: true });
  assert.deepEqual(await client.segment(LONG, { words: false }), { starts, ends });
  const streamed = [];
  for await (const part of client.segmentStream(LONG, { words: false })) streamed.push(part.ends);
  assert.deepEqual(streamed.flat(), ends);
});

test("the next call succeeds after connections are silently dropped", async (t) => {
  const { endpoint } = await ownDaemon(t, ["--bind", "tcp://127.0.0.1:*"]);
  for (const length of [1, 4]) {
    const relays = await Promise.all(Array.from({ length }, () => relay(t, endpoint)));
    const own = connect(t, relays.map((each) => each.endpoint));
    for (let round = 0; round < 2; round++) {
      await own.stats();
      for (const each of relays) each.drop();
      assert.deepEqual(await own.cut("茶", { timeout: 3000 }), ["茶"]);
    }
  }
});

test("a daemon that stalls gets no request twice, and keeps its stream", async (t) => {
  const stalled = await ownDaemon(t);
  const own = connect(t, stalled.endpoint);
  const stream = own.segmentStream([LONG, LONG]);
  const first = (await stream.next()).value;
  stalled.pause();
  const [analysis, rest] = [own.analyze("茶"), gather(stream)];
  await sleep(2000);
  stalled.resume();
  await analysis;
  assert.deepEqual(joined([first, await rest]), await client.segment(LONG + LONG));
  assert.equal((await own.call("stats")).methods.analyze.count, 1);
});

test("hundreds of clients work", async (t) => {
  const clients = Array.from({ length: 400 }, () => connect(t, daemon.endpoint));
  for (const reply of await Promise.all(clients.map((each) => each.ping()))) {
    assert.deepEqual(reply, {});
  }
});

test("running out of descriptors is explained, and passes", () => {
  const code = `
    import { Client } from "irseg-client";
    const clients = Array.from({ length: 100 }, () => new Client("${daemon.endpoint}"));
    const last = clients.pop();
    await last.ping({ timeout: 300 }).catch((error) => console.log(error.message));
    for (const each of clients) each.close();
    console.log(await last.ping());
    last.close();`;
  const command = 'ulimit -n 128 && exec "$0" --input-type=module -e "$1"';
  const options = { cwd: new URL("..", import.meta.url), encoding: "utf8", timeout: 30_000 };
  const output = execFileSync("sh", ["-c", command, process.execPath, code], options);
  assert.match(output, /too many open files.*\n\{\}\n$/);
});

test("a leading byte order mark is kept, in short and long strings", async (t) => {
  const texts = ["\ufeff茶", `\ufeff${LONG}`, `\ufeff\ufeff${LONG}`, `${LONG}\ufeff`];
  const results = await client.highlight(texts, "咖啡", { fuzzy: false });
  assert.ok(results.every(({ marked }, at) => marked === texts[at]));
  const result = { nested: [{ texts }], bytes: Buffer.from("\ufeff"), none: null };
  assert.deepEqual(await connect(t, await standIn(t, () => ({ result }))).ping(), result);
});

test("without user ids, as on Windows, an endpoint must be given", async (t) => {
  const { geteuid } = process;
  t.after(() => (process.geteuid = geteuid));
  process.geteuid = undefined;
  setEnvironment(t, {});
  await assert.rejects(connect(t).ping(), { code: ErrorCode.Unavailable, message: /tcp:/ });
  assert.deepEqual(await connect(t, daemon.endpoint).ping(), {});
});
