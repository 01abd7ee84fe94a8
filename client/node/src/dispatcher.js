// The sockets, the clock and the promises around the failover policy.

import { randomInt } from "node:crypto";

import { encode } from "@msgpack/msgpack";

import { Dealer, PING_ID } from "./dealer.js";
import { ErrorCode, IrsegError } from "./errors.js";
import { Exchange, Policy, TICK_MS } from "./policy.js";

// The protocol's limit. Far past it, ZeroMQ drops the connection without a word.
const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

export class Dispatcher {
  #policy;
  #lastId = PING_ID;
  #timer = null;
  #closure = null;

  constructor(endpoints, curve, connectTimeout) {
    const dial = (endpoint) => new Dealer(endpoint, curve, this.#policy);
    // Short-lived clients must not all begin with the first daemon.
    this.#policy = new Policy(endpoints, dial, connectTimeout, randomInt(endpoints.length));
    this.#tick();
    if (this.#closure) throw this.#closure;
  }

  get endpoints() {
    if (this.#closure) throw this.#closure;
    return this.#policy.endpoints;
  }

  /** Fail the calls under way, and all later ones, with `error`. */
  close(error) {
    this.#closure ??= error;
    clearTimeout(this.#timer);
    this.#policy.close(error);
  }

  /**
   * Resolve to the result and the `connection` that gave it. Given a connection as `pin`, use that
   * or fail. Given an `endpoint`, use no other. With `opensStream`, call `endStream` afterwards.
   */
  request(method, params, { timeout, signal, endpoint, pin, opensStream }) {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = ++this.#lastId;
      const frame = encode({ id, method, params });
      if (frame.length > MAX_REQUEST_BYTES) {
        throw new IrsegError(
          ErrorCode.InvalidRequest,
          `the request is ${frame.length} bytes, over the limit of ${MAX_REQUEST_BYTES}; ` +
            "stream the text, or send a smaller batch",
        );
      }
      const started = performance.now();
      if (!this.#timer) this.#tick();
      if (this.#closure) throw this.#closure;
      const abort = () => this.#policy.giveUp(exchange, signal.reason, performance.now());
      const settle = (error, result) => {
        signal?.removeEventListener("abort", abort);
        if (result === undefined) reject(error);
        else resolve({ result, connection: exchange.connection });
      };
      const fields = { id, frame, started, timeout, settle, endpoint, pin, opensStream };
      const exchange = new Exchange(fields);
      signal?.addEventListener("abort", abort);
      this.#policy.submit(exchange);
    });
  }

  endStream(connection) {
    this.#policy.endStream(connection);
  }

  #tick() {
    if (this.#closure) return;
    try {
      this.#policy.tick(performance.now());
    } catch (error) {
      return this.close(error);
    }
    // Sockets are read between the two, so a reply that came while the loop was busy is not late.
    this.#timer = setTimeout(() => setImmediate(() => this.#tickIfNeeded()), TICK_MS);
  }

  #tickIfNeeded() {
    this.#timer = null;
    if (this.#policy.pending.size) this.#tick();
  }
}
