import { writeFileSync } from "node:fs";

const FIRST_BEYOND_ASCII = 0x80;
const LAST_CODE_POINT = 0x10ffff;

const FOLDS: Record<string, string> = {
  æ: "ae",
  œ: "oe",
  ß: "ss",
  ł: "l",
  ø: "o",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};
const ACCENT = /[\p{Script=Inherited}&&\p{M}]/v;
const KANA_VOICING = /[\u3099\u309a]/;
const WORD = /[\p{L}\p{N}\p{M}]/u;
const ALONE =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}ー\p{Extended_Pictographic}]/u;

/** What stands for a character in the tokens of the `standard` analyzer. A space ends a token. */
function replacement(character: string): string {
  const parts = [...character.normalize("NFKD").toLowerCase()];
  if (ALONE.test(parts[0])) return ` ${parts.join("")} `;
  return parts
    .filter((part) => KANA_VOICING.test(part) || !ACCENT.test(part))
    .map((part) => FOLDS[part] ?? (WORD.test(part) ? part : " "))
    .join("");
}

/**
 * Writes the table by which both peers tokenize what is not ASCII: a line of code point, tab and replacement for each
 * character that is more than a separator.
 */
export function writeCharacters(path: string): void {
  const lines: string[] = [];
  for (let code = FIRST_BEYOND_ASCII; code <= LAST_CODE_POINT; code++) {
    const text = replacement(String.fromCodePoint(code));
    if (text !== " ") lines.push(`${code}\t${text}\n`);
  }
  writeFileSync(path, lines.join(""));
}
