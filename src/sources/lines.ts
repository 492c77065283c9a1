import { PigeonholeError } from "../errors.ts";
import { type Cutter, cutBatches } from "./cut.ts";
import type { InputFile } from "./inputs.ts";
import { ownCopy, sourcesKernel, tally } from "./kernel.ts";
import type { Batch } from "./types.ts";

const LF = 0x0a;

export function jsonBatches(
  file: InputFile,
  text: AsyncIterable<Uint8Array>,
  batchBytes: number,
): AsyncIterable<Batch> {
  const kernel = sourcesKernel();
  const cut: Cutter = ({ address, length, last, first }) => {
    if (first === 1) refuseWholeJson(file, kernel.text(address, Math.min(length, 64)));
    const taken = kernel.call.cutJsonLines(address, length, last);
    const unended = taken > 0 && kernel.bytes[address + taken - 1] !== LF;
    const bytes = ownCopy(kernel.range(address, unended ? taken + 1 : taken));
    if (unended) bytes[taken] = LF;
    return { taken, ...tally(), content: { kind: "json", bytes } };
  };
  const origin = { file: file.path, unit: file.records ? "record" : "line" } as const;
  return cutBatches(text, origin, batchBytes, cut, "Split it into smaller records, one to a line.");
}

function refuseWholeJson({ path }: InputFile, start: string): void {
  const list = /^\s*\[/.test(start);
  if (!list && !/^\s*\{\s*\n/.test(start)) return;
  throw new PigeonholeError(
    "input",
    `${path} is ${list ? "a JSON list" : "indented JSON"}, and JSON Lines has one object on each line. ` +
      `Convert it with: jq -c '${list ? ".[]" : "."}'`,
  );
}

export function lineBatches(
  file: InputFile,
  text: AsyncIterable<Uint8Array>,
  batchBytes: number,
): AsyncIterable<Batch> {
  const kernel = sourcesKernel();
  const cut: Cutter = ({ address, length, last }) => {
    const taken = kernel.call.cutTextLines(address, length, last);
    return { taken, ...tally(), content: { kind: "lines", bytes: ownCopy(kernel.range(address, taken)) } };
  };
  return cutBatches(text, { file: file.path, unit: "line" }, batchBytes, cut, "Split it, or use --format books.");
}
