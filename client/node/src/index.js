// The client of irsegd. index.d.ts and docs/node.md describe it.

import { Dispatcher } from "./dispatcher.js";
import { findEndpoints, listEndpoints } from "./endpoints.js";
import { ErrorCode, IrsegError } from "./errors.js";
import { curveOptions } from "./keys.js";
import { OPERATIONS } from "./operations.js";
import { pieces } from "./pieces.js";

export { ErrorCode, IrsegError };

// Ample for the largest request on a busy daemon.
const TIMEOUT_MS = 30_000;

// Long enough to ride out a restart, short enough to report a missing daemon promptly.
const CONNECT_TIMEOUT_MS = 5_000;

// The longest that Node's own timers take.
const MAX_TIMER_MS = 2 ** 31 - 1;

export class Client {
  #dispatcher;
  #discovery;
  #timeout;
  #closure;

  constructor(endpoints, options = {}) {
    const { timeout = TIMEOUT_MS, connectTimeout = CONNECT_TIMEOUT_MS } = options;
    const curve = curveOptions(options.key, options.serverKey);
    this.#timeout = milliseconds("timeout", timeout);
    milliseconds("connectTimeout", connectTimeout);
    const connect = (found) => (this.#dispatcher = new Dispatcher(found, curve, connectTimeout));
    if (endpoints) {
      connect(listEndpoints(endpoints));
    } else {
      this.#discovery = findEndpoints().then((found) => this.#closure || connect(found));
      this.#discovery.catch(() => {}); // Each call reports it.
    }
  }

  close() {
    this.#closure = new IrsegError(ErrorCode.Closed, "the client is closed");
    this.#dispatcher?.close(this.#closure);
  }

  async call(method, params = {}, options = {}) {
    return (await this.#request(method, params, options)).result;
  }

  initialize(options) {
    return this.call("initialize", {}, options);
  }

  ping(options) {
    return this.call("ping", {}, options);
  }

  stats(options) {
    return this.#callAll("stats", options);
  }

  reload(options) {
    return this.#callAll("reload", options);
  }

  // Each operation is a method, as `analyze`, and a streamed one has another, as `analyzeStream`.
  static {
    const define = (name, value) =>
      Object.defineProperty(this.prototype, name, { value, writable: true, configurable: true });
    for (const [name, operation] of Object.entries(OPERATIONS)) {
      define(name, function (...values) {
        return this.#operate(operation, values, values[operation.inputs.length]);
      });
      if (!operation.isStreamed) continue;
      define(`${name}Stream`, function (parts, options) {
        return this.#stream(operation, parts, options);
      });
    }
  }

  async #operate({ request, inputs, defaults, column }, values, options = {}) {
    const { timeout, signal, ...given } = options;
    const params = withDefaults(given, defaults);
    inputs.forEach((name, at) => {
      params[name === "text" && Array.isArray(values[at]) ? "texts" : name] = values[at];
    });
    const { result } = await this.#request(request, params, { timeout, signal });
    if (!column) return result;
    return Array.isArray(result) ? result.map((each) => each[column]) : result[column];
  }

  /** Every daemon is given its chance before a failure is reported. */
  async #callAll(method, options = {}) {
    const { endpoints } = await this.#discovered();
    const outcomes = await Promise.allSettled(
      endpoints.map((endpoint) => this.#request(method, {}, options, { endpoint })),
    );
    const failure = outcomes.find(({ status }) => status === "rejected")?.reason;
    if (!failure) {
      return Object.fromEntries(outcomes.map(({ value }, at) => [endpoints[at], value.result]));
    }
    if (!(failure instanceof IrsegError)) throw failure;
    const told = ({ reason }) => (reason ? `failed: ${reason.message}` : "succeeded");
    const summary = outcomes.map((outcome, at) => `${endpoints[at]} ${told(outcome)}`);
    throw new IrsegError(failure.code, summary.join("; "));
  }

  async *#stream({ request, defaults }, parts, { timeout, signal, ...params } = {}) {
    const opening = { method: request, params: withDefaults(params, defaults) };
    const limits = { timeout, signal };
    const opened = await this.#request("stream/open", opening, limits, { opensStream: true });
    const pin = opened.connection;
    const { stream } = opened.result;
    const step = async (name, fields) =>
      (await this.#request(name, { stream, ...fields }, limits, { pin })).result;
    const hasTokens = (part) => (part.words ?? part.starts).length > 0;
    let rest;
    try {
      for await (const text of pieces(parts)) {
        const part = await step("stream/write", { text });
        if (hasTokens(part)) yield part;
      }
      rest = await step("stream/close");
    } finally {
      this.#dispatcher.endStream(pin);
      if (!rest) pin.notify("stream/close", { stream });
    }
    if (hasTokens(rest)) yield rest;
  }

  #request(method, params, { timeout = this.#timeout, signal }, target) {
    milliseconds("timeout", timeout);
    const send = (dispatcher) => dispatcher.request(method, params, { timeout, signal, ...target });
    return this.#dispatcher ? send(this.#dispatcher) : this.#discovered().then(send);
  }

  async #discovered() {
    await this.#discovery;
    if (this.#closure) throw this.#closure;
    return this.#dispatcher;
  }
}

function withDefaults(params, defaults) {
  for (const name in defaults) params[name] ??= defaults[name];
  return params;
}

function milliseconds(name, value) {
  if (value > 0 && value <= MAX_TIMER_MS) return value;
  throw new RangeError(`${name} must be a number of milliseconds from 1 to ${MAX_TIMER_MS}`);
}
