// Writes kernel/analysis/tables.ts: what each tokenizer makes of each code point, by this Node's Unicode data.
// The result is committed, so every machine finds the same terms. kernel/analysis/rules.ts draws the layout.
// Usage: node scripts/unicode.mjs [output]
import { writeFileSync } from "node:fs";

const VERSION = "17.0";
if (process.versions.unicode !== VERSION) {
  console.error(
    `Terms are pinned to Unicode ${VERSION}, and this Node has ${process.versions.unicode}. Use another Node.`,
  );
  process.exit(1);
}

const KINDS = {
  SEPARATOR: "Ends a term.",
  LETTER: "Starts or continues a word.",
  SINGLE: "A term by itself, with its marks.",
  IGNORED: "Dropped without ending the term.",
  JAMO: "A Hangul vowel or final consonant, which joins the syllable before it.",
  EMOJI: "A pictograph.",
  SKIN_TONE: "Dropped after an emoji, and an emoji otherwise.",
  JOINER: "Makes one emoji of two.",
  REGION: "Half of a flag.",
  TAG: "Spells the region of the emoji flag before it.",
  SEQUENCE: "Stands for several code points, each with a rule of its own.",
  CASED: "In the lower-case table: a letter that has case.",
  UNCASED: "In the lower-case table: anything else.",
  MARK: "Stays in the term before it. Higher kinds are marks too, by rising combining class.",
};
const MAPPINGS = {
  ITSELF: "Each code point stays as it is.",
  SHIFTED: "The first becomes the target, the second the one after the target, and so on.",
  MERGED: "All become the target.",
  PAIRED: "Capitals alternate with their small letters.",
};
const numbered = (names) => Object.fromEntries(Object.keys(names).map((name, index) => [name, index]));
const Kind = numbered(KINDS);
const Mapping = numbered(MAPPINGS);

const inScripts = (names) => new RegExp(`[${names.replace(/(\w+)\s*/g, "\\p{Script=$1}")}]`, "u");
const UNSPACED = inScripts(`Han Hiragana Katakana Bopomofo Yi Tangut Nushu Khitan_Small_Script Thai Lao Khmer Myanmar
  Tai_Le New_Tai_Lue Tai_Tham Tai_Viet Ahom Balinese Javanese`);
/** Scripts whose marks are accents or vowel points, which writers and searchers often leave out. */
const ACCENTED = inScripts("Inherited Common Cyrillic Greek Coptic Glagolitic Hebrew Arabic Syriac");
/** Letters that Unicode does not decompose, though people type them as these. */
const PLAIN = { æ: "ae", œ: "oe", ł: "l", ø: "o", đ: "d", ð: "d", þ: "th", ħ: "h", ŧ: "t", ŋ: "n", ȷ: "j" };

const characters = Array.from({ length: 0x110000 }, (_, codePoint) => String.fromCodePoint(codePoint));
const isEmoji = (character) => /(?![0-9#*©®™Ⓜ])\p{Emoji}/u.test(character);
const isAccent = (character) => /(?![\u3099\u309a])\p{M}/u.test(character) && ACCENTED.test(character);

// JavaScript does not give combining classes, but normalisation sorts marks by them.
const swaps = (first, second) => (first + second).normalize("NFD") !== first + second;
const classes = [];
for (const mark of characters.filter((c) => /\p{M}/u.test(c) && !isAccent(c) && c.normalize("NFD") === c)) {
  const combines = swaps("\u0345", mark) || swaps(mark, "\u0334");
  if (combines && classes.every((other) => swaps(mark, other) || swaps(other, mark))) classes.push(mark);
}
const rankOf = (mark) => (swaps("\u0345", mark) ? 1 + classes.filter((other) => swaps(mark, other)).length : 0);

/** The kind of a character that folds to itself. */
function kindOf(character) {
  const is = (pattern) => pattern.test(character);
  // The zero-width space, and apostrophes that Unicode calls letters.
  if (is(/[\u200b\u02b9-\u02bf]/)) return Kind.SEPARATOR;
  if (character === "\u200d") return Kind.JOINER;
  if (is(/[\u{e0020}-\u{e007e}]/u)) return Kind.TAG;
  if (is(/[\p{Default_Ignorable_Code_Point}\u0640]/u) || isAccent(character)) return Kind.IGNORED;
  if (is(/\p{Regional_Indicator}/u)) return Kind.REGION;
  if (is(/\p{Emoji_Modifier}/u)) return Kind.SKIN_TONE;
  if (isEmoji(character)) return Kind.EMOJI;
  if (is(/\p{M}/u)) return Kind.MARK + rankOf(character);
  if (!is(/[\p{L}\p{N}]/u)) return Kind.SEPARATOR;
  if (is(/[\u1161-\u1175\u11a8-\u11c2]/)) return Kind.JAMO;
  return (is(UNSPACED) || is(/[ー〆〱-〵〼]/)) && !is(/\p{Nd}/u) ? Kind.SINGLE : Kind.LETTER;
}

function folded(character) {
  if (isEmoji(character) || /[가-힣]/.test(character) || isAccent(character)) return character;
  const decomposed = character.normalize("NFKD");
  const cased = character.toUpperCase().toLowerCase();
  const next = decomposed !== character ? decomposed : cased !== character ? cased : PLAIN[character];
  if (next === undefined) return character;
  const text = [...next]
    .map(folded)
    .filter((part) => !isAccent(part))
    .join("");
  // A sign that stands for a word or fraction is no part of its neighbour: Acme™, №5, 3½.
  return decomposed.includes("\u2044") || (/\p{So}/u.test(character) && [...text].length > 1) ? ` ${text} ` : text;
}

/** A rule is a kind and the code points to write; none where the kind writes nothing. */
function rule(text, kindOfOne) {
  const targets = [...text].map((character) => character.codePointAt(0));
  const kind = targets.length > 1 ? Kind.SEQUENCE : text === "" ? Kind.IGNORED : kindOfOne(text);
  return { kind, targets: kind === Kind.SEPARATOR || kind === Kind.IGNORED ? [] : targets };
}

function standardRule(character) {
  const text = folded(character);
  return rule(text !== "" && [...text].every((part) => kindOf(part) === Kind.SEPARATOR) ? " " : text, kindOf);
}

const lowerCaseRule = (character) =>
  rule(character.toWellFormed().toLowerCase(), (lower) => (/\p{Cased}/u.test(lower) ? Kind.CASED : Kind.UNCASED));

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);

function encode(rules) {
  const bytes = [];
  for (let first = 0; first < rules.length; ) {
    const { kind, targets } = rules[first];
    if (kind === Kind.SEQUENCE) {
      bytes.push(kind << 2, targets.length, ...targets.flatMap(varint));
      first++;
      continue;
    }
    const expected = [(i) => first + i, (i) => targets[0] + i, () => targets[0], (i) => first + (i | 1)];
    const counts = expected.map((target) => {
      let i = 0;
      while (rules[first + i]?.kind === kind && (rules[first + i].targets[0] ?? target(i)) === target(i)) i++;
      return i;
    });
    const count = Math.max(...counts);
    const mapping = counts.indexOf(count);
    bytes.push((kind << 2) | mapping, ...varint(count));
    if (mapping === Mapping.SHIFTED || mapping === Mapping.MERGED) bytes.push(...varint(targets[0]));
    first += count;
  }
  return bytes;
}

const members = (names) =>
  Object.entries(names)
    .map(([name, meaning]) => `  /** ${meaning} */\n  ${name},`)
    .join("\n");
const table = (name, bytes) =>
  `// biome-ignore format: packed data
export const ${name}: usize = memory.data<u8>([
${`${bytes},`
  .match(/.{1,117},/g)
  .map((line) => `  ${line}`)
  .join("\n")}
]);`;

writeFileSync(
  process.argv[2] ?? new URL("../kernel/analysis/tables.ts", import.meta.url),
  `// Generated by scripts/unicode.mjs from Unicode ${VERSION}. rules.ts reads it.

export const enum Kind {
${members(KINDS)}
}

export const LAST_KIND: u32 = ${Kind.MARK + classes.length};

export const enum Mapping {
${members(MAPPINGS)}
}

${table("STANDARD_RUNS", encode(characters.map(standardRule)))}

${table("LOWER_CASE_RUNS", encode(characters.map(lowerCaseRule)))}
`,
);
