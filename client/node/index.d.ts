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

export interface WordOptions extends CallOptions {
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  dictionary?: string;
}

export interface TextOptions extends WordOptions {
  html?: boolean;
  encoding?: string;
  /** What becomes of bytes that do not decode. Default: "strict", an error. */
  errors?: "strict" | "replace";
  /** Default: "utf16", by which JavaScript slices strings. */
  offset_unit?: "utf16" | "utf8" | "codepoint";
}

export interface SegmentOptions extends TextOptions {
  words?: true;
  offsets?: boolean;
}

/** Asks `segment` for the offsets alone. */
export interface OffsetsOptions extends TextOptions {
  words: false;
  offsets?: boolean;
}

export interface AnalyzeOptions extends TextOptions {
  granularity?: "full" | "words";
}

export interface ExpandOptions extends WordOptions {
  granularity?: "full" | "words";
  covering?: boolean;
}

export interface HighlightOptions extends TextOptions {
  fuzzy?: boolean;
  phonetic?: boolean;
  pre?: string;
  post?: string;
  escape?: boolean;
  snippets?: number;
}

export interface Offsets {
  starts: number[];
  ends: number[];
}

export interface Segmentation extends Partial<Offsets> {
  words: string[];
}

export interface Analysis extends Offsets {
  terms: string[];
  positions: number[];
}

export interface Clause {
  required: boolean;
  terms: [term: string, weight: number][];
  phrases: string[][];
}

export interface Highlighting {
  marked: string;
  spans: [start: number, end: number][];
  snippets: string[];
}

export interface Fingerprints {
  model: string;
  user_dicts: string | null;
  dictionaries: Record<string, string | null>;
  synonyms: string | null;
}

export interface DaemonInfo {
  protocol: number;
  version: string;
  methods: string[];
  segmenters: string[];
  limits: Record<string, number>;
  fingerprints: Fingerprints;
}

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

  cut<Input extends Text | readonly Text[]>(
    text: Input,
    options?: TextOptions,
  ): Promise<Each<Input, string[]>>;

  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options: OffsetsOptions,
  ): Promise<Each<Input, Offsets>>;
  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options: SegmentOptions & { offsets: true },
  ): Promise<Each<Input, Segmentation & Offsets>>;
  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options?: SegmentOptions,
  ): Promise<Each<Input, Segmentation>>;

  analyze<Input extends Text | readonly Text[]>(
    text: Input,
    options?: AnalyzeOptions,
  ): Promise<Each<Input, Analysis>>;

  expand(query: string, options?: ExpandOptions): Promise<{ clauses: Clause[] }>;

  highlight<Input extends Text | readonly Text[]>(
    text: Input,
    query: string,
    options?: HighlightOptions,
  ): Promise<Each<Input, Highlighting>>;

  /** The results, joined, equal that of one `segment` call on the joined parts. */
  segmentStream(parts: Parts, options: OffsetsOptions): AsyncGenerator<Offsets, void>;
  segmentStream(parts: Parts, options?: SegmentOptions): AsyncGenerator<Segmentation, void>;
  analyzeStream(parts: Parts, options?: AnalyzeOptions): AsyncGenerator<Analysis, void>;
}
