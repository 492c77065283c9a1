// Puts the values that a split has of the compared fields into a chunk's kernel.
import { Comparator, Encoding } from "../../kernel/match/constants.ts";
import { parseJsonAsWritten } from "../schema/json.ts";
import { textsAt } from "../schema/paths.ts";
import type { FieldType } from "../schema/types.ts";
import type { Extent } from "../split/footer.ts";
import { hasValues, isNumeric } from "../split/keys.ts";
import type { Split } from "../split/split.ts";
import type { Chunk, ChunkField } from "./chunk.ts";
import { storedJson } from "./stored.ts";

const READ_BYTES = 8 * 1024 * 1024;

const ENCODINGS: Record<FieldType, Encoding> = {
  text: Encoding.STRING,
  keyword: Encoding.STRING,
  long: Encoding.LONG,
  double: Encoding.DOUBLE,
  date: Encoding.DATE,
  boolean: Encoding.BOOLEAN,
};

/** Whether only the stored documents have the values as the rule needs them: a key does not say how it was written. */
export function needsStore(split: Split, { rule, field }: ChunkField): boolean {
  if (!hasValues(field)) return true;
  const footer = split.values.get(rule.name)?.footer;
  if (!footer || !isNumeric(field) || footer.plain || field.type === "boolean") return false;
  const byKey = field.type === "date" ? Comparator.DATE : Comparator.NUMBER;
  return rule.levels.some(({ comparator }) => comparator !== byKey);
}

/** Loads a field's dictionary and column, and returns its number of terms. */
export async function loadIndexed(
  { kernel }: Chunk,
  split: Split,
  { rule, field, address }: ChunkField,
): Promise<number> {
  const index = split.values.get(rule.name);
  if (!index) return 0;
  const { call } = kernel;
  const { reader, name } = split;
  const read = async ([start, length]: Extent): Promise<number> => {
    const target = call.allocate(length) >>> 0;
    if (reader.storage.readInto) reader.storage.readInto(name, start, kernel.bytes, target, length);
    else {
      for (let at = 0; at < length; at += READ_BYTES) {
        const bytes = await reader.storage.read(name, start + at, start + Math.min(length, at + READ_BYTES));
        kernel.bytes.set(bytes, target + at);
      }
    }
    return target;
  };
  const { dictionary, perDocument, terms, lists } = index.footer;
  const [frames, column] = await Promise.all([read(dictionary.section), read(perDocument)]);
  const { blocks } = index.dictionary;
  const table = call.createTable(blocks.count);
  for (let block = 0; block <= blocks.count; block++) {
    call.setBlock(table, block, reader.call.blockOffset(blocks.table, block), blocks.first(block));
  }
  const damaged = call.setDictionary(address, ENCODINGS[field.type], frames, table, terms);
  if (damaged >= 0) throw reader.mismatch(name, ...blocks.extent(damaged));
  if (!call.isIntact(column, perDocument[1])) throw reader.mismatch(name, ...perDocument);
  call.setColumn(address, column, split.documents, lists > 0);
  call.release(column);
  return terms;
}

/** Loads fields from stored documents, given in rising order, and returns each one's number of terms. */
export async function loadStored(chunk: Chunk, split: Split, fields: ChunkField[], docs: number[]): Promise<number[]> {
  const { call } = chunk.kernel;
  const columns = fields.map(() => ({
    terms: new Map<string, number>(),
    counts: new Uint32Array(split.documents),
    values: [] as number[],
  }));
  for await (const stretch of storedJson(split, docs)) {
    for (const [doc, json] of stretch) {
      const record = parseJsonAsWritten(json);
      columns.forEach(({ terms, counts, values }, index) => {
        const texts = textsAt(record, fields[index].rule.name);
        for (const text of texts.length > 1 ? new Set(texts) : texts) {
          const term = terms.get(text) ?? terms.size;
          if (term === terms.size) terms.set(text, term);
          values.push(term);
          counts[doc]++;
        }
      });
    }
  }
  return columns.map(({ terms, counts, values }, index) => {
    const numbers = new Uint32Array(counts.length + 1 + values.length);
    for (let doc = 0; doc < counts.length; doc++) numbers[doc + 1] = numbers[doc] + counts[doc];
    numbers.set(values, counts.length + 1);
    const { address } = fields[index];
    call.setStrings(address, ...chunk.storeTexts([...terms.keys()]), terms.size);
    const length = chunk.kernel.stage(new Uint8Array(numbers.buffer));
    call.setStringColumn(
      address,
      chunk.kernel.staged,
      length,
      counts.length,
      counts.some((count) => count > 1),
    );
    return terms.size;
  });
}
