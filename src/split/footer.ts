// The last frame of a split. docs/format.md describes the whole file.
//
//   | block tables | Footer as JSON | JSON bytes u32 | footer bytes u32 | format u32 | "PGNH" | checksum u32 |
import { CHECKSUM_BYTES } from "../../kernel/constants.ts";
import { FORMAT_VERSION } from "../catalog/types.ts";

/** A part of the file, or of the footer's tables. */
export type Extent = [offset: number, length: number];

/** A section that is cut into frames, and the table that finds them. */
export interface Blocks {
  section: Extent;
  table: Extent;
}

/** The words, or the whole values, of one field. */
export interface TermIndexFooter {
  field: string;
  isWords: boolean;
  dictionary: Blocks;
  postings: Extent;
  /** The lengths of words, or the column of whole values. */
  perDocument: Extent;
  /** Empty if every document has a value. */
  presence: Extent;
  /** Documents with a value, and with several. */
  documents: number;
  lists: number;
  terms: number;
  postingCount: number;
  tokens: number;
  /** The least and greatest whole value, unless too long to keep here: a string, or a numeric key in decimal. */
  min?: string;
  max?: string;
  /** Of a numeric field: every value was written as `plainText` gives it, so its keys also stand for its texts. */
  plain?: boolean;
}

export interface Footer {
  documents: number;
  store: Blocks;
  ids: Blocks;
  sequence: Extent;
  indexes: TermIndexFooter[];
}

const MAGIC = 0x484e4750;
const TRAILER = ["jsonBytes", "footerBytes", "format", "magic"] as const;
const TRAILER_BYTES = 4 * TRAILER.length;

/** The footer without its checksum. */
export function encodeFooter(footer: Footer, tables: Uint8Array[]): Uint8Array {
  const json = new TextEncoder().encode(JSON.stringify(footer));
  const bytes = new Uint8Array(tables.reduce((sum, table) => sum + table.length, json.length + TRAILER_BYTES));
  let at = 0;
  for (const part of [...tables, json]) {
    bytes.set(part, at);
    at += part.length;
  }
  const footerBytes = bytes.length + CHECKSUM_BYTES;
  const trailer = { jsonBytes: json.length, footerBytes, format: FORMAT_VERSION, magic: MAGIC };
  for (const [i, name] of TRAILER.entries()) new DataView(bytes.buffer).setUint32(at + 4 * i, trailer[name], true);
  return bytes;
}

/** The size that the footer at the end of some bytes claims to have. */
export function footerSize(tail: Uint8Array): number {
  return trailerField(tail, "footerBytes");
}

/** The format that a footer's frame claims, whether or not it is intact; 0 if it is no footer. */
export function formatOf(frame: Uint8Array): number {
  return trailerField(frame, "magic") === MAGIC ? trailerField(frame, "format") : 0;
}

export function decodeFooter(frame: Uint8Array): Footer {
  const end = frame.length - CHECKSUM_BYTES - TRAILER_BYTES;
  return JSON.parse(new TextDecoder().decode(frame.subarray(end - trailerField(frame, "jsonBytes"), end)));
}

function trailerField(frame: Uint8Array, name: (typeof TRAILER)[number]): number {
  const at = frame.length - CHECKSUM_BYTES - TRAILER_BYTES + 4 * TRAILER.indexOf(name);
  return new DataView(frame.buffer, frame.byteOffset).getUint32(at, true);
}
