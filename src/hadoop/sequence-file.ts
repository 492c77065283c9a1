// An uncompressed SequenceFile of Text keys and BytesWritable values. Each int is 32 bits, big-endian.
//
//   file:    | "SEQ" 6 | key class | value class | compressed | in blocks | metadata | marker | records and syncs |
//   record:  | int key and value bytes | int key bytes | VInt length | term | int length | value |
//   sync:    | int -1 | marker |
import { PigeonholeError } from "../errors.ts";
import type { Storage } from "../storage/types.ts";
import type { TermRecord } from "./postings.ts";
import { Input, Malformed, MOST_VLONG_BYTES, writeVLong } from "./writable.ts";

const MAGIC = "SEQ";
const VERSION = 6;
const CLASSES = ["org.apache.hadoop.io.Text", "org.apache.hadoop.io.BytesWritable"];
const MARKER_BYTES = 16;
const INT_BYTES = 4;
const SYNC = -1;
/** Hadoop 3's distance between syncs. */
const SYNC_INTERVAL = 100 * 1024;
const WINDOW_BYTES = 1024 * 1024;

/** A file's bytes, a piece for each group of records. */
export async function* encodeSequenceFile(groups: AsyncIterable<TermRecord[]>): AsyncGenerator<Uint8Array> {
  const marker = crypto.getRandomValues(new Uint8Array(MARKER_BYTES));
  const names = CLASSES.map((name) => String.fromCharCode(name.length) + name).join("");
  const header = Buffer.concat([Buffer.from(`${MAGIC}${String.fromCharCode(VERSION)}${names}\0\0\0\0\0\0`), marker]);
  yield header;
  let written = header.length;
  let lastSync = 0;
  for await (const records of groups) {
    const framing = 4 * INT_BYTES + MARKER_BYTES + MOST_VLONG_BYTES;
    const out = Buffer.allocUnsafe(records.reduce((sum, r) => sum + framing + r.term.length + r.value.length, 0));
    let at = 0;
    for (const { term, value } of records) {
      if (written + at >= lastSync + SYNC_INTERVAL) {
        out.set(marker, out.writeInt32BE(SYNC, at));
        at += INT_BYTES + MARKER_BYTES;
        lastSync = written + at;
      }
      const key = at + 2 * INT_BYTES;
      const keyEnd = writeVLong(out, key, term.length) + term.length;
      out.writeInt32BE(keyEnd - key, out.writeInt32BE(keyEnd - key + INT_BYTES + value.length, at));
      out.set(term, keyEnd - term.length);
      out.set(value, out.writeInt32BE(value.length, keyEnd));
      at = keyEnd + INT_BYTES + value.length;
    }
    written += at;
    yield out.subarray(0, at);
  }
}

/** A record, and where it starts in its file. */
export interface PlacedRecord extends TermRecord {
  offset: number;
}

export function malformedPart(path: string, place: string, error: unknown): unknown {
  if (!(error instanceof Malformed)) return error;
  return new PigeonholeError("damaged", `${path} is not a valid part file: ${place}, ${error.message}.`);
}

export class SequenceFile {
  readonly path: string;
  readonly bytes: number;
  readonly #read: (start: number, end: number) => Promise<Uint8Array>;
  #marker: Uint8Array = new Uint8Array(0);
  #firstRecord = 0;

  static async open(storage: Storage, name: string, bytes: number): Promise<SequenceFile> {
    const file = new SequenceFile(storage, name, bytes);
    const input = new Input(bytes === 0 ? new Uint8Array(0) : await file.#read(0, Math.min(bytes, WINDOW_BYTES)));
    try {
      file.#marker = Buffer.from(readHeader(input));
    } catch (error) {
      throw malformedPart(file.path, "in its header", error);
    }
    file.#firstRecord = input.at;
    return file;
  }

  private constructor(storage: Storage, name: string, bytes: number) {
    this.path = `${storage.location}/${name}`;
    this.bytes = bytes;
    this.#read = (start, end) => storage.read(name, start, end);
  }

  /** The records between two offsets, in groups. */
  async *records(start = this.#firstRecord, end = this.bytes): AsyncGenerator<PlacedRecord[]> {
    for (let offset = start, wanted = WINDOW_BYTES; offset < end; ) {
      const input = new Input(await this.#read(offset, Math.min(end, offset + wanted)));
      const records: PlacedRecord[] = [];
      wanted = WINDOW_BYTES;
      try {
        while (input.left >= INT_BYTES || (input.left > 0 && offset + input.left === end)) {
          const length = input.int();
          const bytes = INT_BYTES + (length === SYNC ? MARKER_BYTES : INT_BYTES + length);
          if (length < SYNC) throw new Malformed(`a record has the length ${length}`);
          if (offset + bytes > end) throw new Malformed("a record runs past the end of the file");
          if (bytes - INT_BYTES > input.left) {
            wanted = Math.max(wanted, bytes);
            break;
          }
          if (length !== SYNC) records.push(readRecord(input, length, offset));
          else if (Buffer.compare(input.take(MARKER_BYTES), this.#marker) !== 0) {
            throw new Malformed("a sync marker differs from the header's");
          }
          offset += bytes;
        }
      } catch (error) {
        throw malformedPart(this.path, `at byte ${offset}`, error);
      }
      yield records;
    }
  }
}

/** Returns the sync marker. */
function readHeader(input: Input): Uint8Array {
  const spelled = (bytes: Uint8Array): string => Buffer.from(bytes).toString();
  if (input.left <= MAGIC.length || spelled(input.take(MAGIC.length)) !== MAGIC) {
    throw new Malformed(`it does not start with "${MAGIC}", as a SequenceFile does`);
  }
  const version = input.byte();
  if (version !== VERSION) throw new Malformed(`its version is ${version}, not ${VERSION}`);
  const classes = JSON.stringify([spelled(input.text()), spelled(input.text())]);
  if (classes !== JSON.stringify(CLASSES)) throw new Malformed(`it holds ${classes}, not Text and BytesWritable`);
  if (input.byte() | input.byte()) {
    throw new Malformed("it is compressed. Write it with mapreduce.output.fileoutputformat.compress=false");
  }
  for (let texts = 2 * input.int(); texts > 0; texts--) input.text();
  return input.take(MARKER_BYTES);
}

function readRecord(input: Input, length: number, offset: number): PlacedRecord {
  const keyBytes = input.int();
  const start = input.at;
  const term = input.text();
  if (input.at - start !== keyBytes) throw new Malformed("a key's two lengths disagree");
  const value = input.take(input.int());
  if (input.at - start !== length) throw new Malformed("a value's two lengths disagree");
  return { term, value, offset };
}
