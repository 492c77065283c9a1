// A collection: one document on each line, whose number from 0 is its id.
import { openSource } from "../sources/open.ts";
import type { Batch, Source } from "../sources/types.ts";

const LF = 0x0a;
const CR = 0x0d;

type LineBatch = Batch & { content: { kind: "lines"; bytes: Uint8Array } };

export function openCollection(path: string, encoding?: string): Promise<Source> {
  return openSource(path, { format: "lines", encoding });
}

/** Reads a collection forwards, handing out ranges of its lines. */
export class Lines {
  readonly #batches: AsyncIterator<Batch>;
  #batch: LineBatch | undefined;
  /** The id of the next line. */
  #next = 0;

  constructor(source: Source) {
    this.#batches = source.batches({ fields: {} })[Symbol.asyncIterator]();
  }

  /** The lines from one id up to another, or to the end. No range may start before the last one ended. */
  async *range(from: number, to: number): AsyncGenerator<LineBatch> {
    while (this.#next < to) {
      this.#batch ??= (await this.#batches.next()).value;
      if (!this.#batch) return;
      const isWanted = this.#next >= from;
      const [head, rest] = cut(this.#batch, (isWanted ? to : from) - this.#next);
      this.#batch = rest;
      this.#next += head.lines;
      if (isWanted) yield { ...head, folders: undefined };
    }
  }

  /** Reads to the end, and returns the number of lines. */
  async count(): Promise<number> {
    for await (const _ of this.range(this.#next, Number.POSITIVE_INFINITY));
    return this.#next;
  }

  async text(id: number): Promise<string | undefined> {
    for await (const { content } of this.range(id, id + 1)) {
      return new TextDecoder("utf-8", { ignoreBOM: true }).decode(content.bytes).replace(/[\r\n]+$/, "");
    }
  }

  async close(): Promise<void> {
    await this.#batches.return?.();
  }
}

/** The first so many lines of a batch, and the rest if there are any. */
function cut(batch: LineBatch, lines: number): [LineBatch, LineBatch?] {
  if (lines >= batch.lines) return [batch];
  const { bytes } = batch.content;
  let at = 0;
  for (let ended = 0; ended < lines; at++) {
    if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) ended++;
  }
  const part = (skipped: number, count: number, bytes: Uint8Array): LineBatch => ({
    ...batch,
    origin: { ...batch.origin, first: batch.origin.first + skipped },
    lines: count,
    records: count,
    content: { kind: "lines", bytes },
  });
  return [part(0, lines, bytes.subarray(0, at)), part(lines, batch.lines - lines, bytes.subarray(at))];
}

export async function withLines<Result>(source: Source, work: (lines: Lines) => Promise<Result>): Promise<Result> {
  const lines = new Lines(source);
  try {
    return await work(lines);
  } finally {
    await lines.close();
  }
}
