import { PigeonholeError } from "../errors.ts";
import { quoted } from "../schema/values.ts";
import type { Origin } from "../sources/types.ts";
import type { BadRecord } from "../split/problems.ts";

/** Knows the file and line that each sequence number of a build came from. */
export class Places {
  readonly starts: { sequence: number; origin: Origin }[] = [];

  note(sequence: number, origin: Origin): void {
    this.starts.push({ sequence, origin });
  }

  #describe(sequence: number): string {
    const start = this.starts.findLast((candidate) => candidate.sequence <= sequence) ?? this.starts[0];
    return `${start.origin.file} ${start.origin.unit} ${start.origin.first + sequence - start.sequence}`;
  }

  errorAt(sequence: number, { message, details: { field, repeats } }: BadRecord): PigeonholeError {
    if (repeats) return this.repeatedId(repeats.id, repeats.sequence, sequence);
    const where = field === undefined ? "" : `, field ${quoted(field)}`;
    return new PigeonholeError("input", `${this.#describe(sequence)}${where}: ${message}`);
  }

  repeatedId(id: string, first: number, second: number): PigeonholeError {
    return new PigeonholeError(
      "input",
      `${this.#describe(second)}: the id ${quoted(id)} is also that of ${this.#describe(first)}. ` +
        'Remove one of the two, or choose another field with --id. For running numbers, put "id": [] in --schema.',
    );
  }
}
