// Compiled, not run: the declarations must accept the right calls and refuse the wrong ones.

import { createReadStream } from "node:fs";

import { Client, ErrorCode, IrsegError } from "irseg-client";
import type { Clause, OffsetsOptions, TextOptions, WordOptions } from "irseg-client";

const client = new Client(["ipc://a", "ipc://b"], { timeout: 1000 });
const words: string[] = await client.cut("喝茶");
const batch: string[][] = await client.cut(["喝茶", "看书"]);
const starts: number[] = (await client.segment("喝茶", { offsets: true })).starts;
const [[start, end]] = (await client.highlight("喝茶", "茶")).spans;
for await (const part of client.analyzeStream(createReadStream("book.txt", "utf8"))) {
  part.positions satisfies number[];
}
const cutting: WordOptions = { method: "fmm", timeout: 1000 };
const reading: TextOptions = { ...cutting, html: true, offset_unit: "utf8" };
const bare: OffsetsOptions = { ...reading, words: false };
(await client.segment(["喝茶"], bare))[0].ends satisfies number[];
(await client.expand("茶", cutting)).clauses satisfies Clause[];
const isBusy = (error: unknown) => error instanceof IrsegError && error.code === ErrorCode.Busy;

// @ts-expect-error The offsets were not asked for.
(await client.segment("喝茶")).starts.length;
// @ts-expect-error The words were left out.
(await client.segment("喝茶", { words: false })).words;
// @ts-expect-error There is no such segmenter.
await client.cut("喝茶", { method: "best" });
