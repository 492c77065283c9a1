// `search` without a query: one open index answers each line of stdin.
import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { parseJson } from "../schema/json.ts";
import type { Index } from "../search/open-index.ts";
import type { SearchRequest } from "../search/types.ts";
import { answer } from "./answer.ts";
import { counted, grouped } from "./format.ts";
import { jsonLine, print, printJsonLines, styled, warn } from "./output.ts";
import { failureOf } from "./program.ts";

const LINE_FEED = 0x0a;
/** Answers to lines that came together are written together, unless they have waited or grown this much. */
const MOST_HELD_CHARACTERS = 64 * 1024;
const MOST_HELD_MS = 20;

/** A line, or why it cannot be read. */
type Question = string | PigeonholeError;

const decoder = new TextDecoder("utf-8", { fatal: true });

function decode(bytes: Uint8Array): Question {
  try {
    return decoder.decode(bytes).replace(/\r$/, "");
  } catch {
    return new PigeonholeError("query", "The line is not UTF-8.");
  }
}

/** The lines that each chunk completes. The bytes of a line past the limit are dropped as they come. */
export async function* linesOf(chunks: AsyncIterable<Buffer>, mostBytes: number): AsyncIterable<Question[]> {
  let pieces: Buffer[] = [];
  let length = 0;
  const keep = (piece: Buffer): void => {
    length += piece.length;
    if (length <= mostBytes) pieces.push(piece);
  };
  const take = (): Question => {
    const line =
      length > mostBytes
        ? new PigeonholeError("query", `The line is longer than the limit of ${grouped(mostBytes)} bytes.`)
        : decode(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
    [pieces, length] = [[], 0];
    return line;
  };
  for await (const chunk of chunks) {
    const lines: Question[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      keep(chunk.subarray(start, end));
      lines.push(take());
      start = end + 1;
    }
    if (start < chunk.length) keep(chunk.subarray(start));
    yield lines;
  }
  if (length > 0) yield [take()];
}

/** A request's own keys replace the flags', except that a filter of the command's always holds. */
function requestIn(line: Question, flags: SearchRequest): SearchRequest {
  if (typeof line !== "string") throw line;
  if (!line.trimStart().startsWith("{")) return { ...flags, query: line };
  let own: SearchRequest;
  try {
    own = parseJson(line) as SearchRequest;
  } catch (error) {
    throw new PigeonholeError("query", `The line starts with { but is not JSON: ${(error as Error).message}.`);
  }
  const request = { ...flags, ...own };
  if (flags.filter && own.filter !== undefined) request.filter = [flags.filter, own.filter].flat();
  return request;
}

/** Each line gets one line back, and nothing is held once the input pauses. */
export async function answerInJson(index: Index, flags: SearchRequest): Promise<void> {
  for await (const lines of linesOf(process.stdin, LIMITS.requestLineBytes)) {
    let held = "";
    let heldSince = Date.now();
    for (const line of lines) {
      try {
        held += jsonLine(await index.search(requestIn(line, flags)));
      } catch (error) {
        held += jsonLine(failureOf(error));
      }
      if (held.length < MOST_HELD_CHARACTERS && Date.now() - heldSince < MOST_HELD_MS) continue;
      printJsonLines(held);
      [held, heldSince] = ["", Date.now()];
    }
    printJsonLines(held);
  }
}

/** Says whether the line was answered. A bad one does not end the run. */
async function answerLine(index: Index, flags: SearchRequest, query: Question): Promise<boolean> {
  try {
    if (typeof query !== "string") throw query;
    await answer(index, { ...flags, query });
    return true;
  } catch (error) {
    if (!(error instanceof PigeonholeError)) throw error;
    warn([`pigeonhole: ${error.message}`]);
    return false;
  }
}

export async function answerInWords(index: Index, flags: SearchRequest): Promise<void> {
  for await (const lines of linesOf(process.stdin, LIMITS.requestLineBytes)) {
    for (const line of lines) {
      if (typeof line === "string" && line.trim() === "") continue;
      if (typeof line === "string") print([[styled("bold", `> ${line}`)]]);
      if (!(await answerLine(index, flags, line))) process.exitCode = 1;
    }
  }
}

export async function answerAtPrompt(index: Index, flags: SearchRequest): Promise<void> {
  const { createInterface } = await import("node:readline");
  warn([`Version ${index.version}, ${counted(index.documents, "document")}. Type a query; Ctrl-D ends.`]);
  const prompt = createInterface({ input: process.stdin, output: process.stderr, prompt: "> " });
  let isOpen = true;
  prompt.once("close", () => {
    isOpen = false;
  });
  prompt.prompt();
  for await (const line of prompt) {
    if (line.trim() !== "") await answerLine(index, flags, line);
    if (isOpen) prompt.prompt();
  }
  warn([""]);
}
