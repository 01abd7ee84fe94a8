// The failover policy: which connection gets a request, and when either is given up.
//
// It has no sockets and no clock. It is told each event and its time in milliseconds. It is the
// twin of irseg_client/policy.py, which gives the reason for each rule and constant, and
// client/failover.json holds both to one behaviour.

import { ErrorCode, IrsegError } from "./errors.js";

export const TICK_MS = 40;
const RECONNECT_MS = 100;
const HANDSHAKE_MS = 5_000;
const MAX_LOSSES = 3;
const SILENCE_MS = 1_000;
const SLOW_BYTES_PER_MS = 50;
const FIRST_PAUSE_MS = 20;
const MAX_DOUBLINGS = 5;

/** A subclass has `send(frame)`, `ping()`, `notify(method, params)` and `close()`. */
export class Connection {
  state = "opening"; // Or probing, up, silent, closed.
  since = 0;
  heard = -Infinity;
  pinged = -Infinity;
  awaitsPong = false;
  streams = 0;

  constructor(endpoint) {
    this.endpoint = endpoint;
  }
}

/** A request. `settle(error, result)` is called once, with its outcome. */
export class Exchange {
  connection = null;
  left = null;
  losses = 0;
  stranded = null;
  busy = null;
  refusals = 0;
  notBefore = -Infinity;

  constructor({ id, frame, started, timeout, settle, endpoint, pin, opensStream }) {
    Object.assign(this, { id, frame, started, timeout, settle, endpoint, pin, opensStream });
  }
}

export class Policy {
  pending = new Map();
  #connections = [];
  #usable = [];
  #best = new Map();
  #dialled = new Map();
  #failures = new Map();
  #silence = SILENCE_MS;
  #hasGivenUp = false;
  #dial;
  #connectTimeout;
  #turn;

  /** `dial` starts a connection to an endpoint. The first `tick` dials them all. */
  constructor(endpoints, dial, connectTimeout, firstTurn) {
    this.endpoints = endpoints;
    this.#dial = dial;
    this.#connectTimeout = connectTimeout;
    this.#turn = firstTurn;
  }

  submit(exchange) {
    this.pending.set(exchange.id, exchange);
    this.#send(exchange);
  }

  giveUp(exchange, error, now) {
    this.#settle(exchange, error);
    if (!exchange.connection) return;
    this.#hasGivenUp = true;
    exchange.connection.notify("$/cancelRequest", { id: exchange.id });
    this.#ping(exchange.connection, now);
  }

  endStream(connection) {
    connection.streams--;
  }

  connected(connection, now) {
    this.#failures.delete(connection.endpoint);
    if (this.#best.has(connection.endpoint)) {
      enter(connection, "probing", now);
      this.#ping(connection, now);
    } else {
      enter(connection, "up", now);
      if (this.#connections.every(({ state }) => state !== "opening")) this.#review(now);
    }
  }

  disconnected(connection, fault = null, isRefusal = false) {
    if (connection.state === "opening") {
      this.#failures.set(connection.endpoint, { began: connection.since, fault, isRefusal });
    }
    this.#close(connection);
  }

  replied(connection, { id, result, error }, now) {
    connection.heard = now;
    connection.awaitsPong = false;
    if (connection.state !== "up") {
      enter(connection, "up", now);
      this.#choose();
    }
    if (id == null && this.pending.size === 1 && !this.#hasGivenUp) [id] = this.pending.keys();
    const exchange = this.pending.get(id);
    if (!exchange) {
      if (result?.stream != null) connection.notify("stream/close", { stream: result.stream });
    } else if (!error) {
      exchange.connection = connection;
      if (exchange.opensStream) connection.streams++;
      this.#settle(exchange, null, result);
    } else if (connection === exchange.connection) {
      if (error.code === ErrorCode.Busy && !exchange.pin) this.#retry(exchange, error, now);
      else this.#settle(exchange, new IrsegError(error.code, error.message));
    }
  }

  tick(now) {
    this.#silence = SILENCE_MS;
    for (const { timeout } of this.pending.values()) {
      this.#silence = Math.min(this.#silence, timeout / 4);
    }
    for (const each of this.#connections) {
      if (each.state === "opening" || each.state === "probing") {
        if (now - each.since >= HANDSHAKE_MS) this.disconnected(each);
      } else if (each.state === "up" && each.awaitsPong && now - each.pinged >= this.#silence) {
        enter(each, "silent", now);
      }
    }
    this.#review(now);
    this.#closeSpares();
    for (const endpoint of this.endpoints) {
      const serves = (each) => each.endpoint === endpoint && each.state !== "silent";
      const waited = now - (this.#dialled.get(endpoint) ?? -Infinity);
      if (this.#connections.some(serves) || waited < RECONNECT_MS) continue;
      const connection = this.#dial(endpoint);
      connection.since = now;
      this.#dialled.set(endpoint, now);
      this.#connections.push(connection);
    }
  }

  close(error) {
    for (const exchange of this.pending.values()) {
      this.#settle(exchange, error);
      exchange.connection?.notify("$/cancelRequest", { id: exchange.id });
    }
    for (const connection of this.#connections) this.#close(connection);
  }

  // Connections

  #close(connection) {
    connection.state = "closed";
    connection.close();
    this.#connections = this.#connections.filter((each) => each !== connection);
    this.#choose();
  }

  #choose() {
    this.#best = new Map();
    for (const state of ["up", "silent"]) {
      for (const each of this.#connections) {
        const isFirst = each.state === state && !this.#best.has(each.endpoint);
        if (isFirst) this.#best.set(each.endpoint, each);
      }
    }
    const best = [...this.#best.values()];
    const up = best.filter(({ state }) => state === "up");
    this.#usable = up.length ? up : best;
  }

  #closeSpares() {
    for (const each of this.#connections) {
      const best = this.#best.get(each.endpoint) ?? each;
      const isSpare = best !== each && best.state === "up" && !each.streams;
      const needs = ({ connection, left }) => connection === each || left === each;
      if (isSpare && ![...this.pending.values()].some(needs)) this.#close(each);
    }
  }

  #ping(connection, now) {
    if (connection.awaitsPong || now - connection.pinged < this.#silence / 4) return;
    connection.pinged = now;
    connection.awaitsPong = true;
    connection.ping();
  }

  // Requests

  #choices({ pin, endpoint }) {
    if (pin) return pin.state === "closed" ? [] : [pin];
    if (endpoint) return this.#best.has(endpoint) ? [this.#best.get(endpoint)] : [];
    return this.#usable;
  }

  #send(exchange) {
    for (let choices; (choices = this.#choices(exchange)).length; ) {
      const connection = choices[this.#turn++ % choices.length];
      sendTo(exchange, connection);
      if (exchange.connection) return;
      this.#close(connection);
    }
  }

  #retry(exchange, busy, now) {
    const choices = this.#choices(exchange);
    const refuser = choices.indexOf(exchange.connection);
    Object.assign(exchange, { connection: null, stranded: null, busy });
    const rounds = ++exchange.refusals / (refuser < 0 ? 1 : choices.length);
    if (!Number.isInteger(rounds)) sendTo(exchange, choices.at(refuser - 1));
    else exchange.notBefore = now + FIRST_PAUSE_MS * 2 ** Math.min(rounds - 1, MAX_DOUBLINGS);
  }

  #settle(exchange, error, result) {
    this.pending.delete(exchange.id);
    exchange.settle(error, result);
  }

  #review(now) {
    this.#choose();
    for (const exchange of this.pending.values()) {
      const error = this.#advance(exchange, now);
      if (error) this.giveUp(exchange, error, now);
    }
  }

  #advance(exchange, now) {
    const { pin, connection } = exchange;
    if (pin?.state === "closed") {
      exchange.connection = null;
      return unavailable(
        `the stream is lost, since irsegd at ${pin.endpoint} went away; ` +
          "send it again from its start",
      );
    }
    if (now - exchange.started >= exchange.timeout) return this.#late(exchange, now);
    if (connection && connection.state !== "closed") {
      if (connection.state === "silent") this.#rescue(exchange, connection, now);
      else if (now - exchange.started >= this.#silence / 4) this.#ping(connection, now);
      return null;
    }
    if (connection) {
      exchange.connection = exchange.stranded = exchange.busy = null;
      if (++exchange.losses >= MAX_LOSSES) {
        return unavailable(
          `irsegd went away ${MAX_LOSSES} times during this request, ` +
            `last at ${connection.endpoint}`,
        );
      }
    }
    if (now < exchange.notBefore) return null;
    this.#send(exchange);
    return exchange.connection ? null : this.#strand(exchange, now);
  }

  #rescue(exchange, silent, now) {
    const transfer = Math.min(exchange.frame.length / SLOW_BYTES_PER_MS, exchange.timeout / 2);
    if (exchange.losses >= MAX_LOSSES - 1 || now - silent.pinged < transfer) return;
    for (const other of this.#choices(exchange)) {
      if (other.state !== "up") continue;
      if (other.heard <= silent.pinged) {
        this.#ping(other, now);
      } else if (other.endpoint !== silent.endpoint || now - other.since >= this.#silence / 4) {
        Object.assign(exchange, { left: silent, stranded: null, busy: null });
        exchange.losses++;
        return sendTo(exchange, other);
      }
    }
  }

  #strand(exchange, now) {
    exchange.busy = null;
    exchange.stranded ??= now;
    const isRefused = this.#endpointsFor(exchange)
      .map((endpoint) => this.#failures.get(endpoint))
      .every((failure) => failure?.isRefusal && failure.began >= exchange.started);
    const hasWaited = now - exchange.stranded >= this.#connectTimeout;
    return isRefused || hasWaited ? this.#unavailable(exchange, now) : null;
  }

  #late(exchange, now) {
    const { busy, connection, timeout } = exchange;
    if (busy && now - exchange.notBefore < 2 * TICK_MS) {
      return new IrsegError(ErrorCode.Busy, `${busy.message} (tried for ${timeout} ms)`);
    }
    if (!connection) return this.#unavailable(exchange, now);
    const message = `irsegd at ${connection.endpoint} did not answer within ${timeout} ms`;
    return new IrsegError(ErrorCode.Timeout, message);
  }

  #unavailable(exchange, now) {
    const endpoints = this.#endpointsFor(exchange);
    const faults = endpoints.flatMap((endpoint) => this.#failures.get(endpoint)?.fault ?? []);
    return unavailable(
      faults.join("; ") ||
        `no daemon answers at ${endpoints.join(", ")} after ${Math.round(now - exchange.started)} ` +
          "ms; start one with `irsegd`, or set IRSEG_ENDPOINT to where it listens",
    );
  }

  #endpointsFor({ endpoint }) {
    return endpoint ? [endpoint] : this.endpoints;
  }
}

function enter(connection, state, now) {
  connection.state = state;
  connection.since = now;
}

function sendTo(exchange, connection) {
  exchange.connection = connection.send(exchange.frame) ? connection : null;
}

function unavailable(message) {
  return new IrsegError(ErrorCode.Unavailable, message);
}
