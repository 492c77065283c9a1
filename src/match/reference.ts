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
/** Of the stored values that are in memory at once, where each counts for some more than its length. */
const MOST_CHARACTERS = 48_000_000;
const TERM_CHARACTERS = 64;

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

/** Reads a part of a split into a new allocation. It is used once, so it does not pass through the cache. */
async function read({ kernel }: Chunk, { reader: { storage }, name }: Split, [start, length]: Extent): Promise<number> {
  const target = kernel.call.allocate(length) >>> 0;
  storage.readInto?.(name, start, kernel.bytes, target, length);
  for (let at = 0; !storage.readInto && at < length; at += READ_BYTES) {
    const bytes = await storage.read(name, start + at, start + Math.min(length, at + READ_BYTES));
    kernel.bytes.set(bytes, target + at);
  }
  return target;
}

export function termsOf(split: Split, { rule }: ChunkField): number {
  return split.values.get(rule.name)?.footer.terms ?? 0;
}

export async function loadDictionary(chunk: Chunk, split: Split, { rule, field, address }: ChunkField): Promise<void> {
  const { call } = chunk.kernel;
  const index = split.values.get(rule.name);
  if (!index) return call.setAbsent(address);
  const { reader } = split;
  const { blocks } = index.dictionary;
  const frames = await read(chunk, split, index.footer.dictionary.section);
  const table = call.createTable(blocks.count);
  for (let block = 0; block <= blocks.count; block++) {
    call.setBlock(table, block, reader.call.blockOffset(blocks.table, block), blocks.first(block));
  }
  const damaged = call.setDictionary(address, ENCODINGS[field.type], frames, table, index.footer.terms);
  if (damaged >= 0) throw reader.mismatch(split.name, ...blocks.extent(damaged));
}

/** After the field's dictionary. */
export async function loadColumn(chunk: Chunk, split: Split, { rule, address }: ChunkField): Promise<void> {
  const { call } = chunk.kernel;
  const footer = split.values.get(rule.name)?.footer;
  if (!footer) return;
  const frame = await read(chunk, split, footer.perDocument);
  if (!call.isIntact(frame, footer.perDocument[1])) throw split.reader.mismatch(split.name, ...footer.perDocument);
  call.setColumn(address, frame, split.documents, footer.lists > 0);
  call.release(frame);
}

export interface StoredPart {
  /** How many of the documents were loaded. */
  count: number;
  /** Each field's number of terms. */
  terms: number[];
}

/** Loads fields from the first of some stored documents, given in rising order: as many as memory allows. */
export async function loadStored(
  chunk: Chunk,
  split: Split,
  fields: ChunkField[],
  docs: Uint32Array,
): Promise<StoredPart> {
  const { call } = chunk.kernel;
  const columns = fields.map(() => ({
    terms: new Map<string, number>(),
    counts: new Uint32Array(split.documents),
    values: [] as number[],
  }));
  let count = 0;
  let characters = 0;
  for await (const stretch of storedJson(split, docs)) {
    count += stretch.length;
    for (const [doc, json] of stretch) {
      const record = parseJsonAsWritten(json);
      columns.forEach(({ terms, counts, values }, index) => {
        const texts = textsAt(record, fields[index].rule.name);
        for (const text of texts.length > 1 ? new Set(texts) : texts) {
          const term = terms.get(text) ?? terms.size;
          if (term === terms.size) {
            terms.set(text, term);
            characters += text.length + TERM_CHARACTERS;
          }
          values.push(term);
          counts[doc]++;
        }
      });
    }
    if (characters > MOST_CHARACTERS) break;
  }
  const terms = columns.map(({ terms, counts, values }, index) => {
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
  return { count, terms };
}
