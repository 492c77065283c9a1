import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { parseJson } from "../../src/schema/json.ts";
import { openSource } from "../../src/sources/open.ts";
import { renderBatch, transferables } from "../../src/sources/render.ts";

/** A new folder holding these files, removed when the test ends. */
export function folderOf(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pigeonhole-sources-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Reads an input as a build does: each batch is moved as if to a thread, and must hold the lines that it claims. */
export async function read(input, options = {}, extent = "whole") {
  const source = await openSource(input, options);
  try {
    const guess = await source.infer(extent);
    const lines = [];
    const places = [];
    let batches = 0;
    let inputBytes = 0;
    for await (const sent of source.batches(guess.schema)) {
      const batch = structuredClone(sent, { transfer: transferables(sent) });
      const all = Buffer.from(await renderBatch(batch, guess.schema))
        .toString()
        .split("\n");
      const before = lines.length;
      all.forEach((line, at) => {
        if (!/[^ \t\r]/.test(line)) return;
        lines.push(line);
        places.push(batch.origin.first + at);
      });
      if (all.pop() !== "" || all.length !== batch.lines || lines.length - before !== batch.records) {
        throw new Error(`A batch of ${batch.origin.file} miscounts its lines or records.`);
      }
      batches++;
      inputBytes += batch.inputBytes;
    }
    return {
      ...guess,
      lines,
      places,
      batches,
      inputBytes,
      report: source.report(),
      get records() {
        return lines.map(parseJson);
      },
      types: Object.fromEntries(Object.entries(guess.schema.fields).map(([name, { type }]) => [name, type])),
    };
  } finally {
    await source.close();
  }
}

export function readFile(name, content, options = {}, extent = "whole") {
  return read(join(folderOf({ [name]: content }), name), options, extent);
}

/** Text as a stream that arrives `size` bytes at a time. */
export async function* inChunks(text, size) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/** The lines that a reader's batches render to. */
export async function renderAll(batches, schema = { fields: {} }) {
  const lines = [];
  for await (const batch of batches) {
    const json = Buffer.from(await renderBatch(batch, schema)).toString();
    json.split("\n", batch.lines).forEach((line, at) => {
      lines[batch.origin.first - 1 + at] = line;
    });
  }
  return Array.from(lines, (line) => line ?? "");
}
