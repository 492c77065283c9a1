// Any bytes decode as Windows-1252, so a file in another encoding shows only in what they spell.
import type { Batch, SourceReport } from "./types.ts";

export type Suspect = NonNullable<SourceReport["decoded"][number]["suspect"]>;

/** The bytes 80 to BF, which continue a character in UTF-8. */
const TRAIL = "[\\x80-\\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]";
/** What follows an accented letter in real text. */
const MARKS = "\\xa0«»‹›…–—‘’“”„®™";
const ODD_TRAIL = `(?![${MARKS}ŠšŽž])${TRAIL}`;

const SIGNS = [
  {
    reason: "parts of it are UTF-8",
    pattern: `[ÂÃ]${TRAIL}|[Ä-ß]${ODD_TRAIL}|[à-ô](?:${ODD_TRAIL}${TRAIL}|${TRAIL}${ODD_TRAIL})`,
  },
  { reason: "it holds bytes that Windows-1252 does not use", pattern: "[\\x81\\x8d\\x8f\\x90\\x9d]" },
  {
    reason: "it has runs of accented letters and signs, as Shift-JIS or Cyrillic text would",
    pattern: `(?:‚[\\xa0-\\xf1]){2}|(?:ƒ[^\\s]){3}|(?<letter>[^\\0-\\x7f${MARKS}])(?!\\k<letter>{2})[^\\0-\\x7f${MARKS}]{4}`,
  },
];
const ANY_SIGN = new RegExp(SIGNS.map(({ pattern }) => `(${pattern})`).join("|"));
const EXAMPLES = 5;

/** Adds the batch's garbled lines to what is known of its file. Only what follows `textStart` in a line is the file's. */
export function findGarbled(batch: Batch, bytes: Uint8Array, textStart: string, known?: Suspect): Suspect | undefined {
  const text = new TextDecoder().decode(bytes);
  const { file, unit, first } = batch.origin;
  let suspect = known;
  let line = first;
  let counted = 0;
  const foreign = /[^\0-\x7f]/g;
  const lineEnd = /\r\n?|\n|$/g;
  for (let match = foreign.exec(text); match; match = foreign.exec(text)) {
    for (lineEnd.lastIndex = counted; lineEnd.test(text) && lineEnd.lastIndex <= match.index; line++) {
      counted = lineEnd.lastIndex;
    }
    foreign.lastIndex = lineEnd.lastIndex;
    const whole = text.slice(counted, lineEnd.lastIndex);
    const sign = ANY_SIGN.exec(whole.slice(whole.indexOf(textStart)));
    if (!sign) continue;
    suspect ??= { reason: SIGNS[sign.slice(1).findIndex(Boolean)].reason, records: 0, examples: [] };
    if (suspect.records++ < EXAMPLES) suspect.examples.push(`${file} ${unit} ${line}`);
  }
  return suspect;
}
