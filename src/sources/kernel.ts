import { Kernel } from "../kernel/kernel.ts";
import { binary, type Exports } from "../kernel/sources.generated.ts";
import { dateKinds } from "../schema/infer.ts";
import { TEXT, TWO_DAYS } from "../schema/kinds.ts";

let instance: Kernel<Exports> | undefined;

/** For each field of the survey under way, a value of its own that can be read in two ways. */
export const doubtfulValues = new Map<number, string>();

/** What the kernel calls while it reads a table. A `line` counts from 0 at the start of the text. */
interface Callbacks {
  unclosedQuote(line: number): void;
  textAfterQuote(line: number): void;
  raggedRow(line: number, cells: number): void;
  convertCell(out: number, start: number, length: number, column: number, line: number, kinds: number): number;
}

let callbacks: Callbacks;

export function withCallbacks<T>(given: Callbacks, action: () => T): T {
  callbacks = given;
  return action();
}

/** This thread's instance. Its output and scratch space are shared, so nothing may be left there across an `await`. */
export function sourcesKernel(): Kernel<Exports> {
  instance ??= new Kernel<Exports>(binary, {
    cells: {
      unclosedQuote: (line: number) => callbacks.unclosedQuote(line),
      textAfterQuote: (line: number) => callbacks.textAfterQuote(line),
    },
    columns: {
      brokenColumns(): never {
        throw new RangeError("The columns' levels and values do not agree.");
      },
    },
    conversions: {
      convertCell: (...cell: Parameters<Callbacks["convertCell"]>) => callbacks.convertCell(...cell),
    },
    table: {
      raggedRow: (line: number, cells: number) => callbacks.raggedRow(line, cells),
      noteDoubt(start: number, length: number, column: number): void {
        doubtfulValues.set(column, sourcesKernel().text(start, length));
      },
    },
    values: {
      isFiniteNumber: (start: number, length: number) => Number.isFinite(Number(sourcesKernel().text(start, length))),
      spelledDateKinds(start: number, length: number, field: number): number {
        const text = sourcesKernel().text(start, length).replaceAll("\\/", "/");
        const kinds = /\d/.test(text) ? dateKinds(text) : TEXT;
        if (kinds & TWO_DAYS && !doubtfulValues.has(field)) doubtfulValues.set(field, text);
        return kinds;
      },
    },
  });
  return instance;
}

/** What the last conversion wrote, valid until the kernel is next called. */
export function kernelOutput(): Uint8Array {
  const kernel = sourcesKernel();
  return kernel.range(kernel.call.outputStart(), kernel.call.outputLength() >>> 0);
}

/** What the last cut found in the part that it took. */
export function tally(): { lines: number; records: number } {
  const { call } = sourcesKernel();
  return { lines: call.talliedLines(), records: call.talliedRecords() };
}

/** A copy with a buffer of its own, so that it can be moved to another thread. */
export function ownCopy(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(Buffer.allocUnsafeSlow(bytes.length).buffer);
  copy.set(bytes);
  return copy;
}
