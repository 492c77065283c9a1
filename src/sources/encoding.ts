// The one rule: a byte-order mark decides; else the given encoding; else strict UTF-8; else Windows-1252.
import { isAscii, isUtf8 } from "node:buffer";
import { PigeonholeError } from "../errors.ts";
import { fileChunks, type Meter } from "./chunks.ts";
import type { InputFile } from "./inputs.ts";

export const UTF_8 = "utf-8";
export const FALLBACK = "windows-1252";

const MARKS = [
  { bytes: "efbbbf", encoding: UTF_8 },
  { bytes: "fffe", encoding: "utf-16le" },
  { bytes: "feff", encoding: "utf-16be" },
];

/** How files start that are not text in any encoding that can be read. */
const SIGNATURES = {
  "504b0304": "a zip archive or an Office file",
  d0cf11e0: "an Office file",
  "255044462d": "a PDF",
  "5041523115": "Parquet",
  "28b52ffd": "packed with Zstandard",
  fd377a58: "packed with xz",
  fffe0000: "UTF-32",
  "0000feff": "UTF-32",
};

/** Decodes the files of one source, and remembers what each turned out to be. */
export class Encodings {
  readonly #given: string | undefined;
  readonly #found = new Map<InputFile, string>();

  constructor(given: string | undefined) {
    try {
      this.#given = given === undefined ? undefined : new TextDecoder(given).encoding;
    } catch (cause) {
      const advice = "Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.";
      throw new PigeonholeError("usage", `There is no encoding "${given}". ${advice}`, { cause });
    }
  }

  /** Of as much of the file as has been read. */
  of(file: InputFile): string {
    return this.#found.get(file) ?? UTF_8;
  }

  /** Whether the file is being read in the fallback, for want of anything better. */
  isGuessed(file: InputFile): boolean {
    return this.#given === undefined && this.of(file) === FALLBACK;
  }

  /**
   * A file as UTF-8, without its byte-order mark. What the given encoding cannot decode becomes U+FFFD, for the
   * audit to find. Other UTF-8 with no fallback passes as it is, and the indexer names the line of a bad byte.
   */
  async *chunks(file: InputFile, chunkBytes: number, meter: Meter): AsyncGenerator<Uint8Array> {
    let hasFallback = file.format !== "jsonl" && typeof file.data === "number";
    let decoder: TextDecoder | undefined;
    let first = true;
    for await (let chunk of fileChunks(file, chunkBytes, meter)) {
      if (first) {
        const head = Buffer.from(chunk.subarray(0, 8)).toString("hex");
        const mark = MARKS.find(({ bytes }) => head.startsWith(bytes));
        const declared = mark?.encoding ?? this.#given;
        refuseBinary(file, head, declared ? undefined : chunk);
        if (mark) chunk = chunk.subarray(mark.bytes.length / 2);
        if (declared) this.#found.set(file, declared);
        // Checking UTF-8 is many times faster than decoding it.
        if (declared && (declared !== UTF_8 || (this.#given && !(await isWhollyUtf8(file)))))
          decoder = decoderOf(declared);
        hasFallback &&= !declared;
        first = false;
      }
      // ASCII reads the same either way, so most files are never read twice.
      if (hasFallback && !isAscii(chunk)) {
        if (!this.#found.has(file)) this.#found.set(file, (await isWhollyUtf8(file)) ? UTF_8 : FALLBACK);
        if (this.of(file) === FALLBACK) decoder = decoderOf(FALLBACK);
        hasFallback = false;
      }
      // Only as a stream does every version of Node decode Windows-1252 rightly, and not as ISO-8859-1.
      yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
    }
    if (decoder) yield Buffer.from(decoder.decode());
  }
}

function decoderOf(encoding: string): TextDecoder {
  return new TextDecoder(encoding, { ignoreBOM: true });
}

/** `undeclared` is the start of a file whose encoding nothing states. */
function refuseBinary(file: InputFile, head: string, undeclared: Uint8Array | undefined): void {
  const known = Object.entries(SIGNATURES).find(([signature]) => head.startsWith(signature));
  if (known) {
    const advice = known[1] === "Parquet" ? "Pass --format parquet." : "Unpack it, or save it as UTF-8 text.";
    throw new PigeonholeError(
      "input",
      `${file.path} is ${known[1]}, which cannot be read as ${file.format}. ${advice}`,
    );
  }
  const start = undeclared?.subarray(0, 512) ?? new Uint8Array(0);
  if (start.filter((byte) => byte === 0).length > Math.max(1, start.length / 16)) {
    const guess = start.indexOf(0) % 2 === 1 ? "utf-16le" : "utf-16be";
    const advice = `If it is UTF-16 without a byte-order mark, pass --encoding ${guess}.`;
    throw new PigeonholeError("input", `${file.path} is full of zero bytes, so it is not plain text. ${advice}`);
  }
}

async function isWhollyUtf8(file: InputFile): Promise<boolean> {
  let unfinished: Uint8Array = new Uint8Array(0);
  for await (const chunk of fileChunks(file, 256 * 1024, { bytes: 0 })) {
    const bytes = unfinished.length > 0 ? Buffer.concat([unfinished, chunk]) : chunk;
    let end = bytes.length;
    while (end > 0 && end > bytes.length - 3 && bytes[end - 1] >> 6 === 0b10) end--;
    end = end > 0 && bytes[end - 1] >> 6 === 0b11 ? end - 1 : bytes.length;
    if (!isUtf8(bytes.subarray(0, end))) return false;
    unfinished = Buffer.from(bytes.subarray(end));
  }
  return isUtf8(unfinished);
}
