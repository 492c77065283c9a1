import { posix } from "node:path";
import { PigeonholeError } from "../errors.ts";
import type { SchemaInput } from "../schema/types.ts";
import { absolutePath } from "./access.ts";
import { type Cutter, cutBatches, type Window } from "./cut.ts";
import type { InputFile } from "./inputs.ts";
import { kernelOutput, ownCopy, sourcesKernel, tally } from "./kernel.ts";
import type { Batch } from "./types.ts";

const PASSAGE_CHARACTERS = 1200;

export const BOOKS_SCHEMA: SchemaInput = {
  id: ["book", "n"],
  fields: { book: "keyword", title: "keyword", n: "long", text: "text" },
};

export function bookOf({ name }: InputFile): string {
  const unpacked = name.replace(/\.gz$/i, "");
  return unpacked.slice(0, unpacked.length - posix.extname(unpacked).length);
}

/** The source file of each book. */
export function bookFiles(files: InputFile[]): Map<string, string> {
  const books = new Map<string, string>();
  for (const file of files) {
    const book = bookOf(file);
    if (books.has(book)) {
      throw new PigeonholeError(
        "input",
        `${books.get(book)} and ${file.path} are both the book "${book}". Rename one.`,
      );
    }
    books.set(book, absolutePath(file.path));
  }
  return books;
}

export function bookBatches(
  file: InputFile,
  text: AsyncIterable<Uint8Array>,
  batchBytes: number,
): AsyncIterable<Batch> {
  const kernel = sourcesKernel();
  let head = "";
  const cut: Cutter = (window) => {
    const { address, length, last, first } = window;
    if (first === 1) head = `{"book":${JSON.stringify(bookOf(file))},"title":${JSON.stringify(titleOf(window))},"n":`;
    const headLength = kernel.stage(head);
    const { renderPassages } = kernel.call;
    const taken = renderPassages(
      address,
      length,
      last,
      kernel.staged,
      headLength,
      first,
      PASSAGE_CHARACTERS,
      2 * batchBytes,
    );
    return { taken, ...tally(), content: { kind: "json", bytes: ownCopy(kernelOutput()) } };
  };
  const advice = "It has no white space to break at: is the file text?";
  return cutBatches(text, { file: file.path, unit: "passage" }, batchBytes, cut, advice);
}

/** The first line that is not blank. Every passage repeats it, so it is no longer than a passage may be. */
function titleOf({ address, length }: Window): string {
  const kernel = sourcesKernel();
  const start = kernel.call.firstWord(address, length);
  const [line] = kernel.text(address + start, Math.min(length - start, 4 * PASSAGE_CHARACTERS)).split(/[\r\n]/, 1);
  const title = [...line].slice(0, PASSAGE_CHARACTERS).join("").trim();
  return title.startsWith("[") && title.endsWith("]") ? title.slice(1, -1).trim() : title;
}
