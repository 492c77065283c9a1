// The tokenizers, said with regular expressions over whole texts. They follow the running Node's Unicode data.

const scripts = (names) => names.map((name) => `\\p{Script=${name}}`).join("");
const ACCENTED = scripts([
  "Inherited",
  "Common",
  "Cyrillic",
  "Greek",
  "Coptic",
  "Glagolitic",
  "Hebrew",
  "Arabic",
  "Syriac",
]);
const UNSPACED = scripts(
  "Hani Hira Kana Bopo Yiii Tang Nshu Kits Thai Laoo Khmr Mymr Tale Talu Lana Tavt Ahom Bali Java".split(" "),
);
const PLAIN = { æ: "ae", œ: "oe", ł: "l", ø: "o", đ: "d", ð: "d", þ: "th", ħ: "h", ŧ: "t", ŋ: "n", ȷ: "j" };

const ACCENT = new RegExp(`(?![\\u3099\\u309a])(?=\\p{M})[${ACCENTED}]`, "gu");
const EMOJI = "(?![0-9#*©®™Ⓜ])\\p{Emoji}";
const NOT_EMOJI = new RegExp(`(?!${EMOJI})[^]`, "gu");
const SINGLE = `(?=[\\p{L}\\p{Nl}\\p{No}])[${UNSPACED}ー〆〱-〵〼]`;
const LETTER = `(?!${SINGLE}|${EMOJI})[\\p{L}\\p{N}]`;
const INVISIBLE = "[\\u200d\\u{e0020}-\\u{e007e}]";
const HALF_FLAG = "\\p{Regional_Indicator}";
const AFTER_EMOJI = "[\\p{M}\\p{Emoji_Modifier}\\u{e0020}-\\u{e007e}]*";
const JOINED = `\\u200d(?:\\p{M}|${INVISIBLE})*(?!${HALF_FLAG}|\\p{Emoji_Modifier})${EMOJI}`;
const WHOLE_EMOJI = `(?:${HALF_FLAG}(?:\\p{M}|${INVISIBLE})*${HALF_FLAG}|(?!${HALF_FLAG})${EMOJI})${AFTER_EMOJI}(?:${JOINED}${AFTER_EMOJI})*`;
const TERM = new RegExp(
  `(${WHOLE_EMOJI}|${HALF_FLAG})|${SINGLE}(?:\\p{M}|${INVISIBLE})*|${LETTER}(?:${LETTER}|\\p{M}|${INVISIBLE})*`,
  "gu",
);
const INVISIBLES = new RegExp(INVISIBLE, "gu");

function decomposed(character) {
  const text = character.normalize("NFKD").replace(ACCENT, "");
  return text.includes("\u2044") && character !== "\u2044"
    ? ` ${text} `
    : /\p{So}/u.test(character) && [...text].length > 1
      ? ` ${text} `
      : text;
}

const lower = (character) => {
  const small = character.toLowerCase().toUpperCase().toLowerCase();
  return PLAIN[small] ?? small;
};

export function naiveStandard(text) {
  const folded = text
    .replace(NOT_EMOJI, decomposed)
    .replace(NOT_EMOJI, lower)
    .replace(/[\u200b\u02b9-\u02bf]/g, " ")
    .replace(/(?![\u200d\u{e0020}-\u{e007e}])[\p{Default_Ignorable_Code_Point}\u0640]/gu, "");
  return [...folded.matchAll(TERM)].map(([term, emoji]) =>
    emoji
      ? emoji
          .replace(/\p{M}|(?<!^)\p{Emoji_Modifier}/gu, "")
          .replace(new RegExp(`\\u200d${INVISIBLE}*`, "gu"), "\u200d")
          .replace(new RegExp(`(?<=^${HALF_FLAG})${INVISIBLE}+`, "u"), "")
      : term
          .replace(INVISIBLES, "")
          .normalize("NFD")
          .replace(/[\u1100-\u11ff]+/g, (jamo) => jamo.normalize("NFC")),
  );
}

export function naiveBespin(text) {
  return text
    .split(/[ \t\r\n\f]/)
    .map((token) => token.toLowerCase().replace(/^[^a-z]+|[^a-z]+$/g, ""))
    .filter((term) => term !== "");
}
