// The connection to one endpoint, made again whenever it is lost.

import { decode } from "@msgpack/msgpack";
import { Dealer } from "zeromq";

import { ErrorCode, IrsegError } from "./errors.js";

// A daemon that stops sends its last replies and hangs up, and the news can overtake them.
const LAST_REPLIES_MS = 50;

export class Link {
  /** Stands for the present connection, to which streams belong. It is null while there is none. */
  session = null;
  /** Ids sent and not answered. Those given up on stay, so that a hung daemon looks loaded. */
  unanswered = new Set();
  /** Whether a handshake has failed since the last connection. */
  wasRefused = false;

  #options;
  #listener;
  #socket;
  #sending;
  #renewal;

  /** `listener` has `connected()`, `replied(reply)` and `lost(link, ids)`. */
  constructor(endpoint, curve, listener) {
    this.endpoint = endpoint;
    this.#listener = listener;
    this.#options = {
      linger: 0,
      // A send never waits, and replies are taken off the daemon's hands while the caller is busy.
      sendHighWaterMark: 0,
      receiveHighWaterMark: 0,
      ipv6: endpoint.startsWith("tcp://["),
      ...curve,
    };
    this.#open();
  }

  /** The socket takes one send at a time. One fails only once it is closed, which `lost` reports. */
  send(frame) {
    const socket = this.#socket;
    this.#sending = this.#sending.then(() => socket.send(frame)).catch(() => {});
  }

  close() {
    clearTimeout(this.#renewal);
    this.session = null;
    this.#socket.close();
  }

  #open() {
    const socket = (this.#socket = new Dealer(this.#options));
    this.#sending = Promise.resolve();
    this.#renewal = null;
    const on = (event, handle) =>
      socket.events.on(event, () => socket.closed || this.#renewal || handle());
    on("handshake", () => {
      this.session = Symbol(this.endpoint);
      this.wasRefused = false;
      this.#listener.connected();
    });
    for (const cause of ["auth", "protocol", "other"]) {
      on(`handshake:error:${cause}`, () => (this.wasRefused = true));
    }
    on("disconnect", () => {
      this.session = null;
      this.#renewal = setTimeout(() => this.#renew(), LAST_REPLIES_MS);
    });
    try {
      socket.connect(this.endpoint);
    } catch (error) {
      socket.close();
      throw new IrsegError(
        ErrorCode.Unavailable,
        `cannot connect to "${this.endpoint}": ${error.message}; ` +
          "an endpoint is ipc://PATH or tcp://HOST:PORT",
      );
    }
    this.#read(socket);
  }

  /** A new socket, since the old one would pass its unsent frames to the next daemon. */
  #renew() {
    const ids = this.unanswered;
    this.unanswered = new Set();
    this.#socket.close();
    this.#open();
    this.#listener.lost(this, ids);
  }

  async #read(socket) {
    for await (const [frame] of socket) {
      const reply = readReply(frame);
      if (this.unanswered.delete(reply?.id)) this.#listener.replied(reply);
    }
  }
}

/** What is not msgpack did not come from irsegd. Its call times out, and the process lives. */
function readReply(frame) {
  try {
    return decode(frame);
  } catch {
    return null;
  }
}
