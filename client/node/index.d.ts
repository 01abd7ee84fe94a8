import type { CutOptions, DaemonInfo, Fingerprints, Operations } from "./operations.js";

export type * from "./operations.js";

/** A string, or bytes in the `encoding` that the options name. */
export type Text = string | Uint8Array;

/** One result for one text, and an array of them for a batch. */
export type Each<Input, Result> = Input extends readonly Text[] ? Result[] : Result;

export type Parts = Text | Iterable<Text> | AsyncIterable<Text>;

export interface ClientOptions {
  /** Bounds each call, in milliseconds. Default: 30,000. */
  timeout?: number;
  /** Bounds a call's wait for a daemon to be there, in milliseconds. Default: 5,000. */
  connectTimeout?: number;
  /** For CURVE: the path of this client's `.key_secret` file. */
  key?: string;
  /** For CURVE: the path of the daemon's `.key` file. */
  serverKey?: string;
}

export interface CallOptions {
  /** In milliseconds. For a stream it bounds each write. */
  timeout?: number;
  /** Rejects the call with the signal's reason, and cancels it in the daemon. */
  signal?: AbortSignal;
}

/** The options that the operations on a text share, and those that `expand` shares with them. */
export type TextOptions = CutOptions;
export type WordOptions = CallOptions & Pick<CutOptions, "method" | "dictionary">;

export const ErrorCode: {
  readonly Parse: -32700;
  readonly InvalidRequest: -32600;
  readonly MethodNotFound: -32601;
  readonly InvalidParams: -32602;
  readonly Internal: -32603;
  readonly Busy: -32000;
  readonly RequestCancelled: -32800;
  readonly RequestFailed: -32803;
  readonly Unavailable: "unavailable";
  readonly Timeout: "timeout";
  readonly Closed: "closed";
};

export class IrsegError extends Error {
  constructor(code: number | string, message: string);
  /** A number of the wire protocol, or a string for an error that arose in the client. */
  readonly code: number | "unavailable" | "timeout" | "closed";
}

export interface Client extends Operations {}

export class Client {
  /** With no endpoint: IRSEG_ENDPOINT, else the user's socket, else the system service's. */
  constructor(endpoints?: string | readonly string[] | null, options?: ClientOptions);

  /** Reject the calls under way and close the sockets, which lets the process exit. */
  close(): void;

  /** Send any request. The parameters go as they are, so offsets count code points by default. */
  call(method: string, params?: object, options?: CallOptions): Promise<unknown>;

  initialize(options?: CallOptions): Promise<DaemonInfo>;
  ping(options?: CallOptions): Promise<Record<string, never>>;

  /** These two go to every daemon, and give the results by endpoint. */
  stats(options?: CallOptions): Promise<Record<string, Record<string, unknown>>>;
  reload(options?: CallOptions): Promise<Record<string, { fingerprints: Fingerprints }>>;
}
