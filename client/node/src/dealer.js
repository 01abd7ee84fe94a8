// A connection as a ZeroMQ socket, which connects once and reports its events to the policy.

import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";

import { encode } from "@msgpack/msgpack";
import { capability, Context, Dealer as Socket } from "zeromq";

import { ErrorCode, IrsegError } from "./errors.js";
import { Connection } from "./policy.js";
import { readReply } from "./replies.js";

// No request has this id, so the replies to pings are dropped.
export const PING_ID = 0;

// A daemon that stops sends its last replies and hangs up, and the news can overtake them.
const LAST_REPLIES_MS = 50;

// ZeroMQ must not run out halfway: a socket left with events and no reader blocks all the others.
const SPARE_DESCRIPTORS = 16;

const SOCKET_OPTIONS = {
  linger: 0,
  // If ZeroMQ reconnected by itself, a quick restart would lose requests unnoticed.
  reconnectInterval: -1,
  // A send never waits, and replies are taken off the daemon's hands while the caller is busy.
  sendHighWaterMark: 0,
  receiveHighWaterMark: 0,
};

const REFUSALS = {
  auth: "the client's CURVE keys are not among those that it allows",
  protocol: "one side uses CURVE keys and the other does not",
};

export class Dealer extends Connection {
  #policy;
  #socket;
  #sending = Promise.resolve();
  #ending = null;

  constructor(endpoint, curve, policy) {
    super(endpoint);
    this.#policy = policy;
    try {
      checkDescriptors();
      const ipv6 = endpoint.startsWith("tcp://[");
      this.#socket = new Socket({ ...SOCKET_OPTIONS, context: ownContext(), ipv6, ...curve });
      this.#listen();
      this.#socket.connect(endpoint);
    } catch (error) {
      this.close();
      if (!["EMFILE", "ENFILE"].includes(error.code)) throw unusable(endpoint, error);
      const advice = "close the clients that are not in use, or raise its limit (ulimit -n)";
      const cause = "this process has too many open files";
      this.#end(0, `cannot connect to ${endpoint}: ${cause}; ${advice}`);
      return;
    }
    this.#read();
  }

  /** The socket takes one send at a time. One fails only at its end, which an event reports. */
  send(frame) {
    if (this.#ending) return false;
    this.#sending = this.#sending.then(() => this.#socket.send(frame)).catch(() => {});
    return true;
  }

  ping() {
    this.send(encode({ id: PING_ID, method: "ping" }));
  }

  notify(method, params) {
    this.send(encode({ method, params }));
  }

  close() {
    clearTimeout(this.#ending);
    this.#socket?.close();
  }

  #listen() {
    const on = (event, handle) =>
      this.#socket.events.on(event, () => this.#socket.closed || this.#ending || handle());
    const daemon = `irsegd at ${this.endpoint}`;
    on("handshake", () => this.#policy.connected(this, performance.now()));
    for (const [kind, cause] of Object.entries(REFUSALS)) {
      const fault = `${daemon} refused the handshake: ${cause}`;
      on(`handshake:error:${kind}`, () => this.#end(0, fault, true));
    }
    on("handshake:error:other", () =>
      this.#end(0, `${daemon} broke off the handshake: check the CURVE keys on both sides`),
    );
    on("close", () => this.#end(0));
    on("disconnect", () => this.#end(LAST_REPLIES_MS));
  }

  #end(delay, fault, isRefusal) {
    this.#ending = setTimeout(() => this.#policy.disconnected(this, fault, isRefusal), delay);
  }

  async #read() {
    for await (const [frame] of this.#socket) {
      if (!this.#socket.closed) this.#policy.replied(this, readReply(frame), performance.now());
    }
  }
}

let context;

/** The program may fill the usual context, which holds 1,023 sockets. */
function ownContext() {
  if (!context) {
    context = new Context({ blocky: false });
    context.maxSockets = context.maxSocketsLimit;
  }
  return context;
}

function checkDescriptors() {
  const spares = [];
  try {
    while (spares.length < SPARE_DESCRIPTORS) spares.push(openSync(devNull));
  } finally {
    for (const spare of spares) closeSync(spare);
  }
}

function unusable(endpoint, error) {
  const reason =
    endpoint.startsWith("ipc://") && !capability.ipc
      ? "this system has no ipc; use tcp://HOST:PORT"
      : `${error.message}; an endpoint is ipc://PATH or tcp://HOST:PORT`;
  return new IrsegError(ErrorCode.Unavailable, `cannot connect to "${endpoint}": ${reason}`);
}
