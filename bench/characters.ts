import { writeFileSync } from "node:fs";
import { analyzerNamed } from "../src/analysis/analyzer.ts";

const FIRST_BEYOND_ASCII = 0x80;
const LAST_CODE_POINT = 0x10ffff;

/**
 * Writes the table by which both peers tokenize what is not ASCII: a line of code point, tab and replacement for each
 * character that is more than a separator. The replacement is what the `standard` analyzer makes of the character
 * between two letters, and a space in it ends a token.
 */
export function writeCharacters(path: string): void {
  const { terms } = analyzerNamed("standard");
  const lines: string[] = [];
  for (let code = FIRST_BEYOND_ASCII; code <= LAST_CODE_POINT; code++) {
    const replacement = terms(`q${String.fromCodePoint(code)}q`)
      .join(" ")
      .slice(1, -1);
    if (replacement !== " ") lines.push(`${code}\t${replacement}\n`);
  }
  writeFileSync(path, lines.join(""));
}
