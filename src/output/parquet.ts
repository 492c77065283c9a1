import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { stringifyJson } from "../schema/json.ts";
import type { RowColumn, RowFile, Sink } from "./types.ts";

/** A row group ends at so many rows, or at about so many bytes of values. */
const GROUP_ROWS = 100_000;
const GROUP_BYTES = 32 * 1024 * 1024;

type SchemaElement = ParquetWriter["schema"][number];

interface Encoding {
  element: Omit<SchemaElement, "name">;
  convert(value: never): unknown;
}

const STRING: Encoding = { element: { type: "BYTE_ARRAY", converted_type: "UTF8" }, convert: String };
const ENCODINGS: Record<RowColumn["type"], Encoding> = {
  text: STRING,
  keyword: STRING,
  json: { ...STRING, convert: stringifyJson },
  long: { element: { type: "INT64" }, convert: BigInt },
  double: { element: { type: "DOUBLE" }, convert: Number },
  boolean: { element: { type: "BOOLEAN" }, convert: Boolean },
  date: {
    element: {
      type: "INT64",
      converted_type: "TIMESTAMP_MILLIS",
      logical_type: { type: "TIMESTAMP", isAdjustedToUTC: true, unit: "MILLIS" },
    },
    convert: (value) => new Date(value),
  },
};

export function parquetFile(sink: Sink, columns: RowColumn[]): RowFile {
  const bytes = new ByteWriter();
  const schema = [{ name: "root", num_children: columns.length }, ...columns.flatMap(elementsOf)];
  const writer = new ParquetWriter({ writer: bytes, schema });
  let group = columns.map((): unknown[] => []);
  let rowCount = 0;
  let groupBytes = 0;

  function convert({ type }: RowColumn, value: unknown): unknown {
    if (value === null || value === undefined) return null;
    const converted = ENCODINGS[type].convert(value as never);
    groupBytes += typeof converted === "string" ? converted.length + 16 : 16;
    return converted;
  }

  async function drain(): Promise<void> {
    await sink.write(bytes.getBytes());
    // The writer's `offset` goes on counting the file, and its buffer starts again.
    bytes.index = 0;
  }

  async function endGroup(): Promise<void> {
    const columnData = columns.map(({ name }, i) => ({ name, data: group[i] }));
    await writer.write({ columnData, rowGroupSize: GROUP_ROWS });
    group = columns.map(() => []);
    rowCount = groupBytes = 0;
    await drain();
  }

  return {
    async write(rows) {
      for (const row of rows) {
        for (const [i, column] of columns.entries()) {
          const cell = row[i] ?? null;
          const items = column.list && cell !== null ? [cell].flat() : undefined;
          group[i].push(items ? items.map((item) => convert(column, item)) : convert(column, cell));
        }
        if (++rowCount === GROUP_ROWS || groupBytes >= GROUP_BYTES) await endGroup();
      }
    },
    async finish() {
      if (rowCount > 0) await endGroup();
      await writer.finish();
      await drain();
      await sink.finish();
    },
    abort: sink.abort,
  };
}

function elementsOf({ name, type, list }: RowColumn): SchemaElement[] {
  const leaf = { ...ENCODINGS[type].element, repetition_type: "OPTIONAL" } as const;
  if (!list) return [{ name, ...leaf }];
  return [
    { name, repetition_type: "OPTIONAL", converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { name: "element", ...leaf },
  ];
}
