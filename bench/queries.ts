import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { digest, seeded } from "./random.ts";

const CLASS_SIZE = 300;
/** While a class is short, this many of each written query's words take a turn at leading a derived one. */
const LEADING_WORDS = 3;

export interface Query {
  text: string;
  /** Fresh queries of one half are timed after warming on the other. The same words are always in the same half. */
  half: number;
}

export interface QueryFile {
  name: string;
  /** The file's own queries. */
  written: Query[];
  classes: Map<string, Query[]>;
}

/** Makes a query from the words of a written one; `more` draws words of other queries in the same half. */
type Derive = (words: string[], more: (count: number) => string[]) => string | undefined;

const DERIVED: Record<string, Derive> = {
  term: (words) => words[0],
  intersection_union: (words) => (words.length > 1 ? `+${words.join(" ")}` : undefined),
  negated: (words) => (words.length > 1 ? `+${words.join(" -")}` : undefined),
};

/** Classes that run only when asked for. */
const OPTIONAL: Record<string, Derive> = {
  prefix: (words) => wordOfAtLeast(words, 4)?.slice(0, 4).concat("*"),
  fuzzy: (words) => wordOfAtLeast(words, 5)?.concat("~1"),
  words10: (words, more) => [...words, ...more(10)].slice(0, 10).join(" "),
  words30: (words, more) => [...words, ...more(30)].slice(0, 30).join(" "),
};

export function isOptional(className: string): boolean {
  return Object.hasOwn(OPTIONAL, className);
}

/** At most `size` of the items, drawn by a fixed seed. A stride would fall in step with a file's order of classes. */
export function sample<Item>(items: Item[], size: number): Item[] {
  const random = seeded(2);
  let wanted = size;
  return items.filter((_, at) => random(items.length - at) < wanted && wanted-- > 0);
}

function wordOfAtLeast(words: string[], letters: number): string | undefined {
  return words.find((word) => word.length >= letters && /^[a-zа-я]+$/.test(word));
}

export function wordsOf(text: string): string[] {
  return [
    ...new Set(
      text
        .replace(/\b(AND|OR|NOT)\b/g, "")
        .toLowerCase()
        .match(/[\p{L}\p{N}\p{M}]+/gu),
    ),
  ];
}

/** Reads lines of `{ query, tags }`. Without `wanted`, every class but the optional ones is kept. */
export function readQueries(path: string, wanted?: string[]): QueryFile {
  const written: Query[] = [];
  const byClass = new Map<string, Map<string, Query>>();
  const classOf = (name: string): Map<string, Query> => {
    if (!byClass.has(name)) byClass.set(name, new Map());
    return byClass.get(name) as Map<string, Query>;
  };
  for (const [at, line] of readFileSync(path, "utf8").split("\n").entries()) {
    if (line.trim() === "") continue;
    const { text, tag } = parseLine(line, `${path} line ${at + 1}`);
    const query = { text, half: Number.parseInt(digest(wordsOf(text).sort())[0], 16) % 2 };
    written.push(query);
    classOf(tag).set(text, query);
  }
  const isWanted = (name: string): boolean =>
    wanted ? wanted.includes(name) || wanted.includes("all") : !isOptional(name);
  for (const [name, derive] of Object.entries({ ...DERIVED, ...OPTIONAL })) fill(classOf(name), written, derive);
  const classes = new Map<string, Query[]>();
  for (const [name, queries] of byClass)
    if (isWanted(name) && queries.size > 0) classes.set(name, [...queries.values()]);
  return { name: basename(path, ".jsonl"), written, classes };
}

function parseLine(line: string, place: string): { text: string; tag: string } {
  try {
    const { query, tags } = JSON.parse(line);
    if (typeof query !== "string") throw new Error('"query" is not a string');
    return { text: query, tag: tags?.[0] ?? "untagged" };
  } catch (error) {
    throw new Error(`${place}: ${(error as Error).message}. A line is {"query": "...", "tags": ["class"]}.`);
  }
}

/** Brings a class up to size. A derived query stays in the half of the query that it comes from. */
function fill(queries: Map<string, Query>, written: Query[], derive: Derive): void {
  const random = seeded(1);
  const pools = [0, 1].map((half) =>
    written.filter((query) => query.half === half).flatMap(({ text }) => wordsOf(text)),
  );
  const sources = new Map(written.map(({ text, half }) => [wordsOf(text).join(" "), half]));
  sources.delete("");
  for (let lead = 0; lead < LEADING_WORDS; lead++) {
    for (const [source, half] of sources) {
      if (queries.size >= CLASS_SIZE) return;
      const [words, pool] = [source.split(" "), pools[half]];
      const more = (length: number): string[] => Array.from({ length }, () => pool[random(pool.length)]);
      const text = derive([...words.slice(lead), ...words.slice(0, lead)], more);
      if (text !== undefined && !queries.has(text)) queries.set(text, { text, half });
    }
  }
}
