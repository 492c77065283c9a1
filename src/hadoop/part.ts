import { isUtf8 } from "node:buffer";
import { decodePostings, type TermRecord } from "./postings.ts";
import { malformedPart, type SequenceFile } from "./sequence-file.ts";
import { Malformed } from "./writable.ts";

/** A look-up reads about this much. */
const BYTES_BETWEEN_MARKS = 16 * 1024;

export interface PartSummary {
  path: string;
  terms: number;
  postings: number;
  tokens: number;
  /** The least and the greatest id in its postings: 0 and -1 if it has none. */
  firstId: number;
  lastId: number;
}

export function emptySummary(path: string): PartSummary {
  return { path, terms: 0, postings: 0, tokens: 0, firstId: 0, lastId: -1 };
}

/** Checks all the records of one part, and counts them into `summary`, while it passes them on. */
export async function* checked<Item extends TermRecord>(
  groups: AsyncIterable<Item[]>,
  summary: PartSummary,
): AsyncGenerator<Item[]> {
  const count = (id: number, tf: number): void => {
    if (summary.postings++ === 0 || id < summary.firstId) summary.firstId = id;
    if (id > summary.lastId) summary.lastId = id;
    summary.tokens += tf;
  };
  let previous: Uint8Array | undefined;
  for await (const records of groups) {
    for (const { term, value } of records) {
      try {
        if (!isUtf8(term)) throw new Malformed("it is not UTF-8");
        if (previous && Buffer.compare(previous, term) >= 0) {
          throw new Malformed(`it does not come after ${spelled(previous)} in byte order`);
        }
        decodePostings(value, count);
      } catch (error) {
        throw malformedPart(summary.path, `at the term ${spelled(term)}`, error);
      }
      previous = term;
      summary.terms++;
    }
    yield records;
  }
}

function spelled(term: Uint8Array): string {
  return JSON.stringify(Buffer.from(term.subarray(0, 100)).toString());
}

/** A part file that has been checked whole. It keeps a term now and then, to find the others by. */
export class Part {
  readonly summary: PartSummary;
  readonly #file: SequenceFile;
  readonly #marks: { term: Uint8Array; offset: number }[] = [];

  static async open(file: SequenceFile): Promise<Part> {
    const part = new Part(file);
    let next = 0;
    for await (const records of checked(file.records(), part.summary)) {
      for (const { term, offset } of records) {
        if (offset < next) continue;
        part.#marks.push({ term: new Uint8Array(term), offset });
        next = offset + BYTES_BETWEEN_MARKS;
      }
    }
    return part;
  }

  private constructor(file: SequenceFile) {
    this.#file = file;
    this.summary = emptySummary(file.path);
  }

  async find(term: string): Promise<Uint8Array | undefined> {
    const wanted = Buffer.from(term);
    const marks = this.#marks;
    let after = 0;
    for (let end = marks.length; after < end; ) {
      const middle = (after + end) >>> 1;
      if (wanted.compare(marks[middle].term) < 0) end = middle;
      else after = middle + 1;
    }
    if (after === 0) return undefined;
    for await (const records of this.#file.records(marks[after - 1].offset, marks[after]?.offset)) {
      const found = records.find((record) => wanted.equals(record.term));
      if (found) return found.value;
    }
  }
}
