// Replies from msgpack frames.

import { decode } from "@msgpack/msgpack";

import { ErrorCode } from "./errors.js";

const BOM = Buffer.from("\ufeff");

const FOREIGN = "the reply is not in irseg's protocol; is the peer an irsegd?";

export function readReply(frame) {
  try {
    let reply = decode(frame);
    if (frame.includes(BOM)) reply = withBoms(reply, decode(frame, { rawStrings: true }));
    if ("result" in reply || reply.error.code) return reply;
  } catch {
    // It is reported below, like any other frame that is no reply.
  }
  return { id: null, error: { code: ErrorCode.Parse, message: FOREIGN } };
}

/**
 * The library drops a byte order mark from the start of a long string, and has no option to keep
 * it. `raw` is the same value with its strings as bytes, which show where one was.
 */
function withBoms(value, raw) {
  if (typeof value === "string") {
    const missing = leadingBoms(raw) - /^\ufeff*/.exec(value)[0].length;
    return "\ufeff".repeat(missing) + value;
  }
  if (value && typeof value === "object" && !ArrayBuffer.isView(value)) {
    for (const key of Object.keys(value)) value[key] = withBoms(value[key], raw[key]);
  }
  return value;
}

function leadingBoms(bytes) {
  let count = 0;
  while (BOM.every((byte, at) => bytes[count * BOM.length + at] === byte)) count++;
  return count;
}
