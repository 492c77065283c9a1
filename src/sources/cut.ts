import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { sourcesKernel } from "./kernel.ts";
import type { Batch, Content, Origin } from "./types.ts";

/** The input that is not yet in a batch, in the kernel's memory. */
export interface Window {
  address: number;
  length: number;
  /** Whether the file ends with it. */
  last: boolean;
  /** The number of its first line. */
  first: number;
}

/** Takes whole records from the start of a window: `taken` is their bytes, and 0 asks for more input. */
export type Cutter = (window: Window) => { taken: number; lines: number; records: number; content?: Content };

/**
 * Cuts a file's text into batches of about `batchBytes`, holding no more than that and one record.
 * `tooLong` ends the message about a record that does not end within the limit.
 */
export async function* cutBatches(
  chunks: AsyncIterable<Uint8Array>,
  origin: Omit<Origin, "first">,
  batchBytes: number,
  cut: Cutter,
  tooLong: string,
): AsyncGenerator<Batch> {
  const kernel = sourcesKernel();
  const window: Window = { address: 0, length: 0, last: false, first: 1 };
  let allocation = 0;
  let capacity = 0;
  let wanted = batchBytes;

  function append(chunk: Uint8Array): void {
    const old = allocation;
    if (window.length + chunk.length > capacity) {
      capacity = Math.ceil(1.5 * (window.length + chunk.length));
      allocation = kernel.call.allocate(capacity) >>> 0;
    }
    if (window.address !== allocation)
      kernel.bytes.copyWithin(allocation, window.address, window.address + window.length);
    if (old !== allocation) kernel.call.release(old);
    kernel.bytes.set(chunk, allocation + window.length);
    window.address = allocation;
    window.length += chunk.length;
  }

  function* drain(): Generator<Batch> {
    while (window.length >= (window.last ? 1 : wanted)) {
      const { taken, lines, records, content } = cut(window);
      const { first } = window;
      window.address += taken;
      window.length -= taken;
      window.first += lines;
      if (taken === 0 && window.length > LIMITS.documentBytes) {
        const limit = `${LIMITS.documentBytes / 2 ** 20} MB`;
        throw new PigeonholeError(
          "input",
          `${origin.file} ${origin.unit} ${first} is over the limit of ${limit}. ${tooLong}`,
        );
      }
      // Doubling keeps the time spent looking for the end of a long record in proportion to it.
      wanted = taken === 0 ? Math.min(2 * window.length, LIMITS.documentBytes + 1) : batchBytes;
      if (content && records > 0) yield { origin: { ...origin, first }, lines, records, inputBytes: 0, content };
    }
  }

  try {
    for await (const chunk of chunks) {
      append(chunk);
      yield* drain();
    }
    window.last = true;
    yield* drain();
  } finally {
    kernel.call.release(allocation);
  }
}
