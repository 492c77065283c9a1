import { Problem } from "../../kernel/constants.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Exports } from "../kernel/write.generated.ts";
import { LIMITS } from "../limits.ts";
import { quoted } from "../schema/values.ts";

const NEWLINE = 0x0a;
const EXCERPT_BYTES = 24;

/** Seen by users only if inferring from the whole input did not foresee the value either. */
export const UNFORESEEN = "the value does not fit the schema. Did the input change while it was being read?";

interface Details {
  field?: string;
  /** An id that an earlier record has, and that record's sequence number. */
  repeats?: { id: string; sequence: number };
}

/** A record that the writer refuses. Whoever knows where the lines came from puts the place before the message. */
export class BadRecord extends Error {
  /** Among the lines that were being added, from 0. */
  readonly line: number;
  readonly details: Details;

  constructor(line: number, message: string, details: Details = {}) {
    super(message);
    this.line = line;
    this.details = details;
  }
}

/**
 * `start` and `length` are the text at fault, in the kernel's memory. Unless `isAsWritten`, the JSON was made from
 * another format, and its columns would mean nothing to the user.
 */
export function describeProblem(
  kernel: Kernel<Exports>,
  problem: Problem,
  start: number,
  length: number,
  isAsWritten: boolean,
): BadRecord {
  const { line, lineStart, earlierSequence } = kernel.call;
  const refusal = (message: string, details?: Details): BadRecord => new BadRecord(line.value, message, details);
  const field = problem === Problem.TOO_LARGE ? "" : kernel.text(start, length);
  const column = (): number => kernel.text(lineStart.value, start - (lineStart.value >>> 0)).length + 1;
  switch (problem) {
    case Problem.SYNTAX: {
      const excerpt = kernel.text(start, EXCERPT_BYTES).split(/\r?\n/)[0];
      if (kernel.bytes[start] === NEWLINE || excerpt === "") {
        return refusal("the line ends in the middle of its JSON. Each record must be whole, on one line.");
      }
      return refusal(
        `it is not valid JSON at column ${column()}, where it reads ${quoted(excerpt)}. Correct the line.`,
      );
    }
    case Problem.NOT_AN_OBJECT:
      return refusal("it is not a JSON object. Put one {...} on each line, or choose another --format.");
    case Problem.NOT_UTF8:
      return refusal(
        `it is not UTF-8${isAsWritten ? ` at column ${column()}` : ""}. Save the file as UTF-8, or name its --encoding.`,
      );
    case Problem.TOO_DEEP:
      return refusal(`it is nested deeper than the limit of ${LIMITS.documentDepth} levels.`);
    case Problem.TOO_LARGE:
      return refusal(`it has ${length} bytes, past the limit of ${LIMITS.documentBytes} for a document. Divide it.`);
    case Problem.REPEATED_KEY:
      return refusal("the key stands twice in one object, and one value would be lost. Rename one.", { field });
    case Problem.UNKNOWN_FIELD:
    case Problem.LONG_STRING:
      return refusal(UNFORESEEN, { field });
    case Problem.NO_ID:
      return refusal(
        'the record has no id. Give it one, choose another field with --id, or ask for running numbers with "id": [] in --schema.',
        { field },
      );
    case Problem.SEVERAL_IDS:
      return refusal("an id must be one value, not a list. Choose another field with --id.", { field });
    case Problem.REPEATED_ID:
      return refusal("", { repeats: { id: field, sequence: earlierSequence.value } });
  }
}
