// Corpora of other shapes than the prose, each with queries cut from its own text. The same seed gives the same files.
import { createWriteStream, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { batches } from "./corpus.ts";
import { seeded } from "./random.ts";

export interface CorpusFiles {
  source: string;
  schema: string;
  queries: string[];
}

const SHARED = "../shared/data/bench";

export const PROSE: CorpusFiles = {
  source: `${SHARED}/prose.jsonl.gz`,
  schema: `${SHARED}/schema.json`,
  queries: [`${SHARED}/game-queries.jsonl`, `${SHARED}/drawn-queries.jsonl`],
};

const SCHEMA = { id: "id", fields: { source: "keyword", number: "long", text: "text" } };
const QUERIES_PER_CLASS = 300;
const LOG_RECORDS = 1_000_000;

type Random = (below: number) => number;
type Entry = { source: string; number: number; text: string };
/** `prose` is JSON Lines with a `source` and a `text`. */
type Generator = (random: Random, prose: string) => Iterable<Entry> | AsyncIterable<Entry>;

export const GENERATORS: Record<string, Generator> = {
  logs,
  long,
  cyrillic: (_, prose) => rewritten(prose, toCyrillic),
  chinese: (random, prose) => rewritten(prose, hanWriter(random)),
};

/** Small numbers are the common ones, about as Zipf's law has it. */
function skewed(random: Random, below: number): number {
  return Math.floor((below + 1) ** (random(1e6) / 1e6)) - 1;
}

/** A few templates with a few slots, so that a great many records score alike. */
function* logs(random: Random): Iterable<Entry> {
  const oneOf = (words: string): (() => string) => {
    const choices = words.split(" ");
    return () => choices[skewed(random, choices.length)];
  };
  const service = oneOf("gateway orders search billing accounts mailer stock images reports backup");
  const thing = oneOf("items carts users invoices sessions tokens parcels reviews coupons refunds exports");
  const [method, status] = [oneOf("GET POST PUT DELETE"), oneOf("200 204 304 404 401 500 429 503")];
  const cause = oneOf("timeout refused reset unreachable throttled corrupt");
  const host = (): string => `node${skewed(random, 400)}`;
  const trace = (): string => random(2 ** 32).toString(16);
  const templates = [
    () =>
      `INFO ${method()} /api/${thing()}/${skewed(random, 50_000)} returned ${status()} in ${skewed(random, 900)} ms`,
    () => `INFO health check passed on ${host()}`,
    () => `DEBUG cache miss for ${thing()} key ${trace()}`,
    () => `INFO user u${skewed(random, 100_000)} signed in from ${host()}`,
    () => `WARN retry ${1 + skewed(random, 5)} of request to ${service()} after ${cause()}`,
    () => `WARN slow query on table ${thing()} took ${1000 + skewed(random, 9000)} ms`,
    () => `ERROR connection to ${host()} failed with ${cause()} trace ${trace()}`,
    () => `ERROR worker ${skewed(random, 64)} ran out of memory while loading ${thing()}`,
  ];
  for (let at = 0, time = 1_700_000_000_000; at < LOG_RECORDS; at++, time += random(40))
    yield { source: service(), number: time, text: templates[skewed(random, templates.length)]() };
}

async function* rewritten(prose: string, rewrite: (text: string) => string): AsyncIterable<Entry> {
  for await (const lines of batches(prose)) {
    for (const line of lines) {
      const { source, text } = JSON.parse(line);
      yield { source, number: text.length, text: rewrite(text) };
    }
  }
}

/** Passages in a row, joined into documents of 5 to 100 kB. */
async function* long(random: Random, prose: string): AsyncIterable<Entry> {
  let [text, size] = ["", 0];
  for await (const passage of rewritten(prose, String)) {
    size ||= 5000 + random(95_000);
    text += `${passage.text}\n`;
    if (text.length < size) continue;
    yield { source: passage.source, number: text.length, text };
    [text, size] = ["", 0];
  }
}

/** For a to z. */
const CYRILLIC = "абцдефгхижклмнопщрстувшчыз";

function toCyrillic(text: string): string {
  return text.replace(/[a-z]/gi, (letter) => {
    const small = CYRILLIC[Number.parseInt(letter, 36) - 10];
    return letter < "a" ? small.toUpperCase() : small;
  });
}

const [FIRST_HAN, HAN_IN_USE] = [0x4e00, 6000];

/** Spells each word as one or two Han characters, the same each time, and leaves no spaces. */
function hanWriter(random: Random): (text: string) => string {
  const spellings = new Map<string, string>();
  const character = (): string => String.fromCodePoint(FIRST_HAN + skewed(random, HAN_IN_USE));
  const spell = (word: string): string => {
    if (!spellings.has(word)) spellings.set(word, word.length > 3 ? character() + character() : character());
    return spellings.get(word) as string;
  };
  return (text) =>
    text
      .toLowerCase()
      .replace(/[a-z]+/g, spell)
      .replaceAll(" ", "")
      .replaceAll(",", "，")
      .replaceAll(".", "。");
}

/** Two or three words in a row from each text, as an OR, an AND and a phrase, until there are enough. */
function cutQueries(texts: string[], random: Random): string {
  const cuts = new Map<string, string[]>();
  for (const text of texts) {
    const words = text.toLowerCase().match(/\p{Script=Han}{1,2}|[\p{L}\p{N}]+/gu) ?? [];
    const length = random(3) === 0 ? 3 : 2;
    if (words.length < length || cuts.size === QUERIES_PER_CLASS) continue;
    const start = random(words.length - length + 1);
    const cut = words.slice(start, start + length);
    cuts.set(cut.join(" "), cut);
  }
  return [...cuts]
    .flatMap(([text, words]) =>
      Object.entries({ union: text, intersection: `+${words.join(" +")}`, phrase: `"${text}"` }),
    )
    .map(([tag, query]) => `${JSON.stringify({ query, tags: [tag] })}\n`)
    .join("");
}

/** Writes a corpus, or its first `most` documents, into a folder under `cache`, unless it is there already. */
export async function generate(name: string, prose: string, cache: string, most?: number): Promise<CorpusFiles> {
  const folder = join(cache, most ? `${name}-${most}` : name);
  const [source, schema, queries] = ["corpus.jsonl", "schema.json", `${name}-queries.jsonl`].map((file) =>
    join(folder, file),
  );
  const files = { source, schema, queries: [queries] };
  if (existsSync(queries)) return files;
  mkdirSync(folder, { recursive: true });
  const random = seeded(3);
  // An even draw from the whole corpus, in random order, with room for texts that are too short or give the same cut.
  const drawn: string[] = [];
  async function* lines(): AsyncIterable<string> {
    let [count, pending] = [0, ""];
    for await (const entry of GENERATORS[name](seeded(4), prose)) {
      pending += `${JSON.stringify({ id: `${name}:${count}`, ...entry })}\n`;
      const [place, room] = [random(count + 1), 10 * QUERIES_PER_CLASS];
      if (count < room) drawn.push(drawn[place]);
      if (place < room) drawn[place] = entry.text;
      if (++count === most) break;
      if (pending.length < 1e5) continue;
      yield pending;
      pending = "";
    }
    yield pending;
  }
  await pipeline(lines, createWriteStream(source));
  writeFileSync(schema, JSON.stringify(SCHEMA));
  writeFileSync(queries, cutQueries(drawn, random));
  return files;
}
