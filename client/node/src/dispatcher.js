// The table of requests in flight: which daemon gets each, and when it is sent again or given up.

import { encode } from "@msgpack/msgpack";

import { ErrorCode, IrsegError } from "./errors.js";
import { Link } from "./link.js";

// The protocol's limit. Far past it, ZeroMQ drops the connection without a word.
const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

// A request that a daemon died on is sent again, but not for ever: it may have been the cause.
const MAX_LOSSES = 3;

// The pause after `busy` doubles from the first to the last, so that retries add little load.
const FIRST_PAUSE_MS = 5;
const LAST_PAUSE_MS = 500;

export class Dispatcher {
  #links = [];
  #requests = new Map();
  #unsent = new Set();
  #lastId = 0;
  #turn = 0;
  #connectTimeout;
  #closure = null;

  constructor(connectTimeout) {
    this.#connectTimeout = connectTimeout;
  }

  get endpoints() {
    if (this.#closure) throw this.#closure;
    return this.#links.map((link) => link.endpoint);
  }

  connect(endpoints, curve) {
    if (this.#closure) return;
    const listener = {
      connected: () => this.#connected(),
      replied: (reply) => this.#replied(reply),
      lost: (link, ids) => this.#lost(link, ids),
    };
    try {
      for (const endpoint of endpoints) this.#links.push(new Link(endpoint, curve, listener));
    } catch (error) {
      this.close(error);
      throw error;
    }
  }

  /** Fail the calls under way, and all later ones, with `error`. */
  close(error) {
    this.#closure ??= error;
    for (const request of this.#requests.values()) this.#fail(request, error);
    for (const link of this.#links.splice(0)) link.close();
  }

  /**
   * Resolve to the result and its `route`. Given a `route`, use that connection or fail. Given an
   * `endpoint`, use no other.
   */
  request(method, params, { timeout, signal, route, endpoint }) {
    return new Promise((resolve, reject) => {
      if (this.#closure) throw this.#closure;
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
      const request = { id, frame, resolve, reject, signal, pin: route, losses: 0, refusals: 0 };
      request.endpoint = endpoint;
      request.deadline = setTimeout(() => this.#expire(request, timeout), timeout);
      request.abort = () => this.#cancel(request, signal.reason);
      signal?.addEventListener("abort", request.abort);
      this.#requests.set(id, request);
      this.#dispatch(request);
    });
  }

  notify({ link, session }, method, params) {
    if (link.session === session) link.send(encode({ method, params }));
  }

  #connected() {
    for (const request of [...this.#unsent]) {
      if (this.#linksFor(request).some((link) => link.session)) this.#dispatch(request);
    }
  }

  #linksFor({ endpoint }) {
    return endpoint ? this.#links.filter((link) => link.endpoint === endpoint) : this.#links;
  }

  #dispatch(request) {
    clearTimeout(request.wait);
    const { pin } = request;
    if (pin && pin.link.session !== pin.session) return this.#fail(request, streamLost(pin.link));
    const link = pin?.link ?? this.#leastLoaded(request);
    if (!link) {
      this.#unsent.add(request);
      const giveUp = () => this.#fail(request, this.#absent(request));
      request.wait = setTimeout(giveUp, this.#connectTimeout);
      return;
    }
    this.#unsent.delete(request);
    request.route = { link, session: link.session };
    link.unanswered.add(request.id);
    link.send(request.frame);
  }

  /** Equals take turns, and the one that has just said `busy` comes last. */
  #leastLoaded(request) {
    const live = this.#linksFor(request).filter((link) => link.session);
    const load = (link) => (link === request.refusal?.link ? Infinity : link.unanswered.size);
    const next = live[this.#turn++ % live.length];
    return live.reduce((best, link) => (load(link) < load(best) ? link : best), next);
  }

  #replied({ id, result, error }) {
    const request = this.#requests.get(id);
    if (!request) return; // It was given up. Ids are never used twice.
    if (!error) {
      this.#forget(request);
      return request.resolve({ result, route: request.route });
    }
    const failure = new IrsegError(error.code, error.message);
    if (error.code !== ErrorCode.Busy || request.pin) return this.#fail(request, failure);
    request.refusal = { link: request.route.link, failure };
    request.route = null;
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** request.refusals++, LAST_PAUSE_MS);
    request.wait = setTimeout(() => this.#dispatch(request), pause);
  }

  #lost(link, ids) {
    for (const id of ids) {
      const request = this.#requests.get(id);
      if (!request) continue;
      request.route = null;
      if (++request.losses < MAX_LOSSES) {
        this.#dispatch(request);
      } else {
        const message = `irsegd went away ${MAX_LOSSES} times during this request`;
        this.#fail(request, new IrsegError(ErrorCode.Unavailable, `${message}: ${link.endpoint}`));
      }
    }
  }

  #expire(request, timeout) {
    if (!request.route) {
      return this.#fail(request, request.refusal?.failure ?? this.#absent(request));
    }
    const message = `irsegd at ${request.route.link.endpoint} did not answer within ${timeout} ms`;
    this.#cancel(request, new IrsegError(ErrorCode.Timeout, message));
  }

  #cancel(request, error) {
    if (request.route) this.notify(request.route, "$/cancelRequest", { id: request.id });
    this.#fail(request, error);
  }

  #fail(request, error) {
    this.#forget(request);
    request.reject(error);
  }

  #forget(request) {
    clearTimeout(request.deadline);
    clearTimeout(request.wait);
    request.signal?.removeEventListener("abort", request.abort);
    this.#requests.delete(request.id);
    this.#unsent.delete(request);
  }

  #absent(request) {
    const links = this.#linksFor(request);
    const endpoints = links.map((link) => link.endpoint).join(", ") || "its default socket";
    const advice = links.some((link) => link.wasRefused)
      ? "the handshake failed, so check the CURVE keys on both sides"
      : "start one with `irsegd`, or set IRSEG_ENDPOINT to where it listens";
    return new IrsegError(ErrorCode.Unavailable, `no daemon answers at ${endpoints}; ${advice}`);
  }
}

function streamLost({ endpoint }) {
  const message = `irsegd at ${endpoint} went away, and the stream with it; send it again`;
  return new IrsegError(ErrorCode.Unavailable, message);
}
