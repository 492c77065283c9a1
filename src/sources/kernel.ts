import { Kernel } from "../kernel/kernel.ts";
import { binary, type Exports } from "../kernel/sources.generated.ts";
import { dateKinds } from "../schema/infer.ts";
import { TEXT, TWO_DAYS } from "../schema/kinds.ts";

let instance: Kernel<Exports> | undefined;

/** For each field of the survey under way, a date of its own that reads as two days. */
export const twoDayExamples = new Map<number, string>();

/** This thread's instance. Its output and scratch space are shared, so nothing may be left there across an `await`. */
export function sourcesKernel(): Kernel<Exports> {
  instance ??= new Kernel<Exports>(binary, {
    values: {
      isFiniteNumber: (start: number, length: number) => Number.isFinite(Number(sourcesKernel().text(start, length))),
      spelledDateKinds(start: number, length: number, field: number): number {
        const text = sourcesKernel().text(start, length).replaceAll("\\/", "/");
        const kinds = /\d/.test(text) ? dateKinds(text) : TEXT;
        if (kinds & TWO_DAYS && !twoDayExamples.has(field)) twoDayExamples.set(field, text);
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

/** A copy with a buffer of its own, so that it can be moved to another thread. */
export function ownCopy(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(Buffer.allocUnsafeSlow(bytes.length).buffer);
  copy.set(bytes);
  return copy;
}
