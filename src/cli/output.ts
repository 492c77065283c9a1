// All that the command prints passes here, where it is stripped of whatever a terminal would obey.
import { fstatSync, statSync, writeSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { PigeonholeError } from "../errors.ts";
import { stringifyJson } from "../schema/json.ts";

const STDOUT = 1;
const STDERR = 2;
const STYLES = { bold: "1", dim: "2", good: "1;32", bad: "1;31", match: "1;33", accent: "36" };
const ERASE_LINE = "\r\x1b[K";
const PROGRESS_EVERY_MS = 100;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes, with the marks that reorder text.
const CONTROL = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
/** Those that `JSON.stringify` leaves as they are. */
const CONTROL_IN_JSON = /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

export interface Span {
  style: keyof typeof STYLES;
  text: string;
}

/** One line of output. Any text may go in it: line breaks become spaces, and control sequences are removed. */
export type Line = string | (string | Span)[];

export function styled(style: Span["style"], text: string): Span {
  return { style, text };
}

export function clean(text: string): string {
  if (text.search(CONTROL) < 0) return text;
  return stripVTControlCharacters(text).replace(CONTROL, (control) => (/\s/.test(control) ? " " : ""));
}

const terminals: (NodeJS.WriteStream | false)[] = [];

/** The stream, if it is a terminal. Node takes milliseconds to set one up, which other output is spared. */
function terminalOf(fd: number): NodeJS.WriteStream | false {
  if (terminals[fd] === undefined) {
    const file = fstatSync(fd);
    const mayBe = file.isCharacterDevice() && file.rdev !== statSync("/dev/null", { throwIfNoEntry: false })?.rdev;
    const stream = mayBe && (fd === STDOUT ? process.stdout : process.stderr);
    terminals[fd] = stream !== false && stream.isTTY === true && stream;
  }
  return terminals[fd];
}

/** Returns once all is written, so a slow reader holds the command back. If stdout fails, the command ends. */
function write(fd: number, text: string): void {
  const terminal = terminalOf(fd);
  if (terminal) return void terminal.write(text);
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(fd, bytes, at);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      else if (fd === STDERR) return;
      else if (hasReaderLeft(error as Error)) process.exit();
      else {
        warn([`pigeonhole: Cannot write to stdout: ${(error as Error).message}.`]);
        process.exit(1);
      }
    }
  }
}

/** Call it before the library writes data to stdout, which it does as it is, with no control sequence removed. */
export function lendStdout(): void {
  if (terminalOf(STDOUT)) {
    throw new PigeonholeError("usage", "Data is not written to a terminal. Name a file, or redirect or pipe stdout.");
  }
  process.stdout.on("error", (error) => hasReaderLeft(error) && process.exit());
}

function hasReaderLeft({ code }: NodeJS.ErrnoException): boolean {
  return code === "EPIPE" || code === "ECONNRESET";
}

function writeLines(fd: number, lines: Line[]): void {
  clearProgress();
  const colours = terminalOf(fd) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const paint = (part: string | Span): string => {
    if (typeof part === "string") return clean(part);
    return colours ? `\x1b[${STYLES[part.style]}m${clean(part.text)}\x1b[0m` : clean(part.text);
  };
  write(fd, lines.map((line) => `${typeof line === "string" ? clean(line) : line.map(paint).join("")}\n`).join(""));
}

/** Results, on stdout. */
export function print(lines: Line[]): void {
  writeLines(STDOUT, lines);
}

/** Remarks and errors, on stderr. */
export function warn(lines: Line[]): void {
  writeLines(STDERR, lines);
}

export function jsonLine(value: unknown): string {
  const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${stringifyJson(value).replace(CONTROL_IN_JSON, escaped)}\n`;
}

export function printJson(value: unknown): void {
  printJsonLines(jsonLine(value));
}

/** Prints what `jsonLine` made. */
export function printJsonLines(lines: string): void {
  clearProgress();
  write(STDOUT, lines);
}

let progressShownAt: number | undefined;

/** Keeps a live line on stderr if that is a terminal. It may be called as often as is convenient. */
export function showProgress(describe: () => string): void {
  const terminal = terminalOf(STDERR);
  if (!terminal || process.env.TERM === "dumb" || Date.now() - (progressShownAt ?? 0) < PROGRESS_EVERY_MS) return;
  progressShownAt = Date.now();
  terminal.write(ERASE_LINE + clean(describe()).slice(0, (terminal.columns || 80) - 1));
}

export function clearProgress(): void {
  if (progressShownAt === undefined) return;
  progressShownAt = undefined;
  write(STDERR, ERASE_LINE);
}
