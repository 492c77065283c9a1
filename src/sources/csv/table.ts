// Runs the kernel over the rows of a CSV file, and words what it finds wrong.
import { PigeonholeError } from "../../errors.ts";
import { describeDoubt, type Evidence, observe } from "../../schema/infer.ts";
import * as Kind from "../../schema/kinds.ts";
import { type Field, fieldOf, type Schema, SHORT_STRING_BYTES } from "../../schema/types.ts";
import { doubtfulValues, kernelOutput, sourcesKernel, withCallbacks } from "../kernel.ts";
import type { Origin } from "../types.ts";
import { convertCell } from "./cell.ts";

/** How one file is to be read. */
export interface Table {
  delimiter: string;
  /** Whether spaces around unquoted strings are layout. */
  padded: boolean;
  columns: Column[];
}

export interface Column {
  name: string;
  /** False if its header is empty. */
  named: boolean;
  /** Empty while it is being found out. */
  decimalMark: string;
  markKnown: boolean;
  /** Whether the user chose its type, so that `007` may be the number 7 and `yes` may be true. */
  chosen: boolean;
  /** Whether its type is the user's or the index's, so that no cell can change it. */
  settled?: boolean;
}

const NUMBER_KINDS = Kind.INTEGER | Kind.WIDE_INTEGER | Kind.FRACTION;

/** The kinds of cell that the kernel may convert by itself. A field with an inferred type takes only what implies it. */
function takenKinds(field: Field | undefined, { chosen, settled }: Column): number {
  if (field?.type === "long") return settled ? NUMBER_KINDS : NUMBER_KINDS & ~Kind.FRACTION;
  if (field?.type === "double") return chosen ? NUMBER_KINDS : NUMBER_KINDS & ~Kind.WIDE_INTEGER;
  return field?.type === "boolean" ? Kind.BOOLEAN : field?.type === "date" ? Kind.DATE : Kind.TEXT;
}

/** Calls the kernel with the table set up, and with its faults thrown as errors. */
export function withTable<T>(table: Table, origin: Omit<Origin, "unit">, schema: Schema, action: () => T): T {
  const kernel = sourcesKernel();
  const { columns } = table;
  kernel.call.startTable(table.delimiter.charCodeAt(0), table.padded);
  for (const column of columns) {
    const { name, named, decimalMark, markKnown } = column;
    const length = kernel.stage(`${JSON.stringify(name)}:`);
    const takes = takenKinds(fieldOf(schema, name), column);
    kernel.call.addColumn(kernel.staged, length, named, takes, decimalMark.charCodeAt(0), markKnown);
  }
  const fail = (line: number, problem: string): never => {
    throw new PigeonholeError("input", `${origin.file} line ${origin.first + line}${problem}`);
  };
  const quoting = 'Close the cell with a quote, and write a quote inside it as "".';
  return withCallbacks(
    {
      unclosedQuote: (line) => fail(line, `: a quote opens a cell that never ends. ${quoting}`),
      textAfterQuote: (line) => fail(line, `: a quoted cell goes on after its closing quote. ${quoting}`),
      raggedRow(line, cells) {
        const advice =
          cells > columns.length
            ? `Put quotes around a value that holds ${JSON.stringify(table.delimiter)}, or name the column in the header.`
            : "Fill in the row, with empty cells if need be, or remove it.";
        fail(
          line,
          `: the row has ${cells} ${cells === 1 ? "cell" : "cells"}, and the header ${columns.length}. ${advice}`,
        );
      },
      convertCell(out, start, length, index, line, kinds) {
        const column = columns[index];
        const text = kernel.text(start, length);
        const place = `, column ${JSON.stringify(column.name)}`;
        if (kinds & Kind.TWO_NUMBERS) fail(line, `${place}: ${describeDoubt(column.name, text, kinds)}`);
        try {
          const json = convertCell(text, fieldOf(schema, column.name) as Field, column);
          for (let at = 0; at < json.length; at++) kernel.bytes[(out >>> 0) + at] = json.charCodeAt(at);
          return json.length;
        } catch (error) {
          if (!(error instanceof PigeonholeError)) throw error;
          return fail(line, `${place}: ${error.message}`);
        }
      },
    },
    action,
  );
}

export function renderRows(bytes: Uint8Array, table: Table, origin: Origin, schema: Schema): Uint8Array {
  const kernel = sourcesKernel();
  withTable(table, origin, schema, () => {
    const length = kernel.stage(bytes);
    kernel.call.renderRows(kernel.staged, length);
  });
  return kernelOutput();
}

/** The kinds of each column's cells. */
export function columnKinds(bytes: Uint8Array, table: Table, origin: Omit<Origin, "unit">): number[] {
  const kernel = sourcesKernel();
  doubtfulValues.clear();
  withTable(table, origin, { fields: {} }, () => {
    const length = kernel.stage(bytes);
    kernel.call.surveyRows(kernel.staged, length, SHORT_STRING_BYTES);
  });
  return table.columns.map((_, index) => kernel.call.columnKinds(index));
}

export function surveyRows(evidence: Evidence, bytes: Uint8Array, table: Table, origin: Origin): void {
  columnKinds(bytes, table, origin).forEach((kinds, index) => {
    if (kinds !== 0) observe(evidence, table.columns[index].name, kinds, origin.file, doubtfulValues.get(index));
  });
}
