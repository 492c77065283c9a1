const LONG_RUN = 16;
/** A quote, or a whole number token. Strings are passed over by hand: a pattern would overflow on a long one. */
const TOKEN = /"|-?\d[\d.e+-]*/gi;

/** `JSON.parse`, except that an integer past 2^53 becomes a bigint. */
export function parseJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!hasLongRun(text)) return parsed;
  const withQuotes = quoteNumbers(text, isBigInteger);
  return withQuotes === text ? parsed : restoreBigIntegers(parsed, JSON.parse(withQuotes));
}

/** `JSON.parse`, except that each number is the string that it was written as, which is what a string field indexes. */
export function parseJsonAsWritten(text: string): unknown {
  return JSON.parse(quoteNumbers(text, () => true));
}

/** `JSON.stringify`, except that a bigint is written as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // A bigint travels as a string that starts with a mark which no input can foresee.
    const mark = `${crypto.getRandomValues(new Uint32Array(4)).join("_")}:`;
    const text = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? mark + item : item), indent);
    return text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}

function isDigit(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 0x30 && code <= 0x39;
}

/** A run of 16 digits must cover one of every 16th character, so most of the text is never looked at. */
function hasLongRun(text: string): boolean {
  for (let last = LONG_RUN - 1; last < text.length; last += LONG_RUN) {
    let at = last;
    while (isDigit(text, at)) {
      if (last - at === LONG_RUN - 1) return true;
      at--;
    }
    last = at;
  }
  return false;
}

function isBigInteger(token: string): boolean {
  return token.length >= LONG_RUN && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
}

/** `text` must be valid JSON. */
function quoteNumbers(text: string, isChosen: (token: string) => boolean): string {
  let result = "";
  let copied = 0;
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [token] = match;
    if (token === '"') {
      TOKEN.lastIndex = endOfString(text, match.index);
    } else if (isChosen(token)) {
      result += `${text.slice(copied, match.index)}"${token}"`;
      copied = TOKEN.lastIndex;
    }
  }
  return result + text.slice(copied);
}

function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); ; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

/** The two values differ just where `rounded` has a number and `exact` has its digits. It loops, so any depth will do. */
function restoreBigIntegers(rounded: unknown, exact: unknown): unknown {
  type Container = Record<string, unknown>;
  const root: Container = { value: rounded };
  const pending: [Container, Container][] = [[root, { value: exact }]];
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const [target, source] = pair;
    for (const key of Object.keys(target)) {
      const value = target[key];
      const digits = source[key];
      if (typeof value === "number" && typeof digits === "string") target[key] = BigInt(digits);
      else if (typeof value === "object" && value !== null) pending.push([value as Container, digits as Container]);
    }
  }
  return root.value;
}
