// Unpacks a page of a column, whatever its codec and encoding, to levels and PLAIN values.
import * as zlib from "node:zlib";
import { decompressPage, readDataPage } from "hyparquet/src/datapage.js";
import { readRleBitPackedHybrid } from "hyparquet/src/encoding.js";
import type {
  ColumnDecoder,
  CompressionCodec,
  Compressors,
  DataPageHeader,
  Encoding,
  PageHeader,
} from "hyparquet/src/types.js";
import { PigeonholeError } from "../../errors.ts";
import type { Leaf } from "./shape.ts";

/** A page as the file holds it. */
export interface Page {
  header: PageHeader;
  codec: CompressionCodec;
  packed: Uint8Array;
}

/** Consecutive entries of a column. Levels that can only be 0 are left out. */
export interface Run {
  entries: number;
  definitions: Uint8Array;
  repetitions: Uint8Array;
  /** In the PLAIN encoding, or indexes into the dictionary. In a page that was just unpacked, padding may follow them. */
  values: Uint8Array | Uint32Array;
}

const CODECS: Compressors = {
  GZIP: (input, length) => zlib.gunzipSync(input, { maxOutputLength: length || 1, chunkSize: Math.max(length, 64) }),
  BROTLI: (input, length) => zlib.brotliDecompressSync(input, { maxOutputLength: length || 1 }),
};

/** Each codec comes from the fastest library that needs no native addon, and only when a file uses it. */
export async function loadCodec(codec: CompressionCodec): Promise<void> {
  if (codec === "UNCOMPRESSED" || CODECS[codec]) return;
  if (codec === "SNAPPY") CODECS.SNAPPY = (await import("hysnappy")).snappyUncompressor();
  else if (codec === "ZSTD") {
    const decoder = new (await import("zstddec")).ZSTDDecoder();
    await decoder.init();
    CODECS.ZSTD = (input, length) => decoder.decode(input, length);
  } else if (codec === "LZ4" || codec === "LZ4_RAW") {
    CODECS[codec] = (await import("hyparquet-compressors")).compressors[codec];
  } else throw new Refusal(`the codec ${codec} is not supported`);
}

/** Says why a file cannot be read, in words for the user. */
export class Refusal extends Error {}

/** Words whatever goes wrong in reading a file. Anything unforeseen is what damage makes of the libraries. */
export function unreadable(file: string, cause: unknown): PigeonholeError {
  if (cause instanceof PigeonholeError) return cause;
  const { message } = cause as Error;
  const refused = cause instanceof Refusal || message.startsWith("parquet unsupported");
  const reason = refused ? message.replace(/^parquet /, "") : "it is damaged";
  return new PigeonholeError("input", `${file} cannot be read as Parquet: ${reason}.`, { cause });
}

export function dataHeader({ header }: Page): { num_values: number; encoding: Encoding } {
  return header.data_page_header_v2 ?? (header.data_page_header as DataPageHeader);
}

export function usesDictionary(page: Page): boolean {
  return dataHeader(page).encoding.endsWith("_DICTIONARY");
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The page's bytes after the first `stored`, which are never compressed. */
export function decompress({ header, codec, packed }: Page, stored = 0): Uint8Array {
  // Node has had crc32 since 20.15.
  if (header.crc !== undefined && zlib.crc32 && zlib.crc32(packed) !== header.crc >>> 0) {
    throw new Refusal("a page does not match its checksum");
  }
  const length = header.uncompressed_page_size - stored;
  if (length === 0) return new Uint8Array(0);
  const raw = header.data_page_header_v2?.is_compressed === false;
  return decompressPage(packed.subarray(stored), length, raw ? "UNCOMPRESSED" : codec, CODECS);
}

export function unpackPage(page: Page, leaf: Leaf): Run {
  const { num_values: entries, encoding } = dataHeader(page);
  const { data_page_header: v1, data_page_header_v2: v2 } = page.header;
  const body = decompress(page, v2 ? v2.repetition_levels_byte_length + v2.definition_levels_byte_length : 0);
  const reader = { view: viewOf(v2 ? page.packed : body), offset: 0 };
  const readLevels = (highest: number, length: number | undefined, how: Encoding = "RLE"): Uint8Array => {
    const levels = new Uint8Array(highest > 0 ? entries : 0);
    if (highest > 0 && how !== "RLE") throw new Refusal(`levels in the encoding ${how} are not supported`);
    if (highest > 0) readRleBitPackedHybrid(reader, 32 - Math.clz32(highest), levels, length);
    else reader.offset += length ?? 0;
    return levels;
  };
  const repetitions = readLevels(leaf.repetition, v2?.repetition_levels_byte_length, v1?.repetition_level_encoding);
  const definitions = readLevels(leaf.definition, v2?.definition_levels_byte_length, v1?.definition_level_encoding);
  const count = countValues(definitions, entries, leaf);
  const bytes = v2 ? body : body.subarray(reader.offset);
  return { entries, definitions, repetitions, values: readValues(bytes, count, encoding, leaf) };
}

/** Without any padding after its values, which are PLAIN. */
export function trimmed(run: Run, leaf: Leaf): Run {
  const count = countValues(run.definitions, run.entries, leaf);
  return { ...run, values: run.values.subarray(0, skipValues(run.values as Uint8Array, 0, count, leaf.width)) };
}

export function countValues(definitions: Uint8Array, entries: number, { definition }: Leaf): number {
  let count = entries;
  for (let at = 0; at < definitions.length; at++) if (definitions[at] < definition) count--;
  return count;
}

export function readValues(bytes: Uint8Array, count: number, encoding: Encoding, leaf: Leaf): Run["values"] {
  if (count === 0) return new Uint8Array(0);
  if (encoding.endsWith("_DICTIONARY")) {
    const indexes = new Uint32Array(count);
    if (bytes[0] > 0) readRleBitPackedHybrid({ view: viewOf(bytes), offset: 1 }, bytes[0], indexes, bytes.length - 1);
    return indexes;
  }
  const { element, width } = leaf;
  if (encoding === "PLAIN" && element.type !== "BOOLEAN") return bytes;
  // With no path, the library reads no levels.
  const decoder = { type: element.type, element, schemaPath: [] } as unknown as ColumnDecoder;
  const { dataPage: values } = readDataPage(bytes, { num_values: count, encoding } as DataPageHeader, decoder);
  if (ArrayBuffer.isView(values)) return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  if (element.type === "BOOLEAN") return new Uint8Array(values.slice(0, count));
  return width > 0 ? Buffer.concat(values) : withLengths(values);
}

export function withLengths(values: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(values.reduce((sum, value) => sum + 4 + value.length, 0));
  const view = viewOf(bytes);
  let at = 0;
  for (const value of values) {
    view.setUint32(at, value.length, true);
    bytes.set(value, at + 4);
    at += 4 + value.length;
  }
  return bytes;
}

/** The offset after `count` PLAIN values. `ends` is given the offset after each. */
export function skipValues(bytes: Uint8Array, at: number, count: number, width: number, ends?: Uint32Array): number {
  let end = at;
  if (width > 0 && !ends) end += count * width;
  else {
    const view = viewOf(bytes);
    for (let index = 0; index < count; index++) {
      end += width || 4 + view.getUint32(end, true);
      if (ends) ends[index] = end;
    }
  }
  if (end > bytes.length) throw new RangeError("The values run past their page.");
  return end;
}
