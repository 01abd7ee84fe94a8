/** The daemon's codes are those of JSON-RPC and LSP. The strings arise in the client. */
export const ErrorCode = Object.freeze({
  Parse: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  Internal: -32603,
  Busy: -32000,
  RequestCancelled: -32800,
  RequestFailed: -32803,
  Unavailable: "unavailable",
  Timeout: "timeout",
  Closed: "closed",
});

export class IrsegError extends Error {
  name = "IrsegError";

  constructor(code, message) {
    super(message);
    this.code = code;
  }
}
