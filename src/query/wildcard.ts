/** Literal text and wildcards by turns: text at the even places, perhaps empty, and `*` or `?` at the odd ones. */
export type Wildcards = string[];

const ANY = -1;
const ONE = -2;

/** `marks` are the characters that are wildcards. A backslash makes the character after it text. */
export function splitWildcards(pattern: string, marks: "*" | "*?"): Wildcards {
  const parts: Wildcards = [];
  let text = "";
  for (let at = 0; at < pattern.length; at++) {
    const character = pattern[at];
    if (marks.includes(character)) {
      parts.push(text, character);
      text = "";
    } else {
      text += character === "\\" && at + 1 < pattern.length ? pattern[++at] : character;
    }
  }
  parts.push(text);
  return parts;
}

/** Whether the pattern is text followed by `*` alone. */
export function isPrefix(parts: Wildcards): boolean {
  return parts.length > 1 && parts.every((part, at) => at === 0 || part === (at % 2 ? "*" : ""));
}

/** A mismatch only ever returns to the latest `*`, so a test takes at most the product of the two lengths. */
export function wildcardTest(parts: Wildcards): (term: string) => boolean {
  const steps: number[] = [];
  parts.forEach((part, at) => {
    if (at % 2 === 0) for (const character of part) steps.push(character.codePointAt(0) as number);
    else if (part === "?") steps.push(ONE);
    else if (steps.at(-1) !== ANY) steps.push(ANY);
  });
  return (term) => {
    let step = 0;
    let afterStar = -1;
    let starEnd = 0;
    for (let at = 0; at < term.length; ) {
      const wanted = step < steps.length ? steps[step] : Number.NaN;
      if (wanted === ANY) {
        afterStar = ++step;
        if (step === steps.length) return true;
        starEnd = at;
      } else if (wanted === ONE || wanted === term.codePointAt(at)) {
        step++;
        at = nextCodePoint(term, at);
      } else if (afterStar < 0) {
        return false;
      } else {
        step = afterStar;
        at = starEnd = nextCodePoint(term, starEnd);
      }
    }
    return step === steps.length || (step === steps.length - 1 && steps[step] === ANY);
  };
}

function nextCodePoint(text: string, at: number): number {
  return at + ((text.codePointAt(at) as number) > 0xffff ? 2 : 1);
}
