// Cutting a text into the fragments of a `highlight`, and marking their matches.
export type Range = [start: number, end: number];

export interface Fragment {
  text: string;
  from: number;
  to: number;
  matches: Range[];
}

export interface Marking {
  before: string;
  after: string;
  encode(text: string): string;
}

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#x27;",
  "/": "&#x2F;",
};

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"'/]/g, (character) => ENTITIES[character]);
}

/** Fragments of at most `size` units, in order, which between them hold each match once and whole. */
export function fragmentsOf(text: string, matches: Range[], size: number): Fragment[] {
  const fragments: Fragment[] = [];
  for (let first = 0, next = 0, floor = 0; first < matches.length; first = next) {
    const [start] = matches[first];
    do next++;
    while (next < matches.length && matches[next][1] - start <= size);
    const [, end] = matches[next - 1];
    const ceiling = matches[next]?.[0] ?? text.length;
    const earliest = Math.min(start - (Math.max(0, size - (end - start)) >> 1), Math.max(end, ceiling) - size);
    const from = wordStart(text, Math.min(start, Math.max(floor, earliest)), start);
    floor = wordEnd(text, Math.max(end, Math.min(ceiling, from + size)), end);
    fragments.push({ text, from, to: floor, matches: matches.slice(first, next) });
  }
  return fragments;
}

/** The start of a text that has no match. */
export function opening(text: string, size: number): Fragment {
  const most = Math.min(size, text.length);
  return { text, from: 0, to: wordEnd(text, most, 0) || whole(text, most), matches: [] };
}

/** The first start of a word from `at` to `limit`. In text without spaces it is `at`. */
function wordStart(text: string, at: number, limit: number): number {
  if (at === 0) return 0;
  for (let cut = at; cut <= limit; cut++) if (isSpace(text, cut - 1) && !isSpace(text, cut)) return cut;
  return Math.min(limit, 2 * at - whole(text, at));
}

/** The last end of a word from `at` back to `limit`. In text without spaces it is `at`. */
function wordEnd(text: string, at: number, limit: number): number {
  if (at === text.length) return at;
  for (let cut = at; cut >= limit; cut--) if (isSpace(text, cut) && !isSpace(text, cut - 1)) return cut;
  return Math.max(limit, whole(text, at));
}

function isSpace(text: string, at: number): boolean {
  return text.charCodeAt(at) <= 0x20;
}

/** Steps back out of a surrogate pair. */
function whole(text: string, at: number): number {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}

export function marked({ text, from, to, matches }: Fragment, { before, after, encode }: Marking): string {
  let [result, done] = ["", from];
  for (const [start, end] of matches) {
    result += encode(text.slice(done, start)) + before + encode(text.slice(start, end)) + after;
    done = end;
  }
  return result + encode(text.slice(done, to));
}
