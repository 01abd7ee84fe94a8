// A write of this size, to a stream with nothing in flight, is never refused as busy.
const WRITE_BYTES = 256 * 1024;

// A UTF-16 unit is at most three bytes of UTF-8. The rest is room for the fields around the text.
export const PIECE_LENGTH = WRITE_BYTES / 4;

/** Cut a stream's parts into writes. Half a surrogate pair waits for its other half. */
export async function* pieces(parts) {
  const isWhole = typeof parts === "string" || parts instanceof Uint8Array;
  let held = "";
  for await (const part of isWhole ? [parts] : parts) {
    if (typeof part !== "string" && !(part instanceof Uint8Array)) {
      throw new TypeError("each part of a stream must be a string or a Uint8Array");
    }
    for (let start = 0; start < part.length; start += PIECE_LENGTH) {
      if (typeof part !== "string") {
        yield part.subarray(start, start + PIECE_LENGTH);
        continue;
      }
      const piece = held + part.slice(start, start + PIECE_LENGTH);
      held = /[\ud800-\udbff]/.test(piece.at(-1)) ? piece.at(-1) : "";
      if (piece !== held) yield held ? piece.slice(0, -1) : piece;
    }
  }
  if (held) yield held;
}
