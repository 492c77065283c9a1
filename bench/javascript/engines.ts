// Each library as its own documents say to use it, on one thread.
import { createRequire } from "node:module";
import { join } from "node:path";
import { batches, type Corpus, type JsonRecord } from "../corpus.ts";
import { CACHE, loadLibrary, OURS } from "../install.ts";
import { wordsOf } from "../queries.ts";

export const PEERS_FOLDER = join(CACHE, "javascript");
export const CLASSES = ["term", "intersection", "union", "phrase", "negated", "prefix", "fuzzy"];

/** Finds the ten best hits. It gives the total too, if that costs nothing more or if `count` asks for it. */
export type Search = (query: string, count: boolean) => Promise<number> | number;

/** Indexes a corpus, and gives a search for each class that the library has. */
type Build = (corpus: Corpus) => Promise<Record<string, Search>>;

const requirePeer = createRequire(join(PEERS_FOLDER, "package.json"));

/** The peers get all text fields as one, and keep no other field. */
async function eachText({ file, setup }: Corpus, take: (id: number, text: string) => void): Promise<void> {
  const fields = setup.fields.filter(([, kind]) => kind === "text");
  let id = 0;
  for await (const lines of batches(file)) {
    for (const line of lines) {
      const record: JsonRecord = JSON.parse(line);
      take(id++, fields.map(([name]) => record[name] ?? "").join(" "));
    }
  }
}

function plain(query: string): string {
  return wordsOf(query.replace("~1", "")).join(" ");
}

/** Each is loaded first, so that loading is no part of its build. */
export const LIBRARIES: Record<string, () => Promise<Build> | Build> = {
  async [OURS]() {
    const { build, open } = await loadLibrary();
    return async ({ file, folder, setup }) => {
      const index = join(folder, "javascript");
      await build({ index, input: file, schema: setup.schema, threads: 1 });
      const reader = await open(index);
      const search: Search = async (query) => (await reader.search({ query, fields: [] })).total as number;
      return Object.fromEntries(CLASSES.map((name) => [name, search]));
    };
  },

  minisearch() {
    const MiniSearch = requirePeer("minisearch");
    return async (corpus) => {
      const index = new MiniSearch({ fields: ["text"] });
      await eachText(corpus, (id, text) => index.add({ id, text }));
      const by =
        (options: object): Search =>
        (query) =>
          index.search(plain(query), options).length;
      return {
        term: by({}),
        intersection: by({ combineWith: "AND" }),
        union: by({}),
        negated(query) {
          const words = query.split(" ");
          const [wanted, unwanted] = [false, true].map((minus) =>
            plain(words.filter((word) => word.startsWith("-") === minus).join(" ")),
          );
          return index.search({
            combineWith: "AND_NOT",
            queries: [{ combineWith: "AND", queries: [wanted] }, unwanted],
          }).length;
        },
        prefix: by({ prefix: true }),
        fuzzy: by({ fuzzy: 1 }),
      };
    };
  },

  orama() {
    const { create, insert, search } = requirePeer("@orama/orama");
    return async (corpus) => {
      const index = create({ schema: { text: "string" }, sort: { enabled: false } });
      await eachText(corpus, (id, text) => insert(index, { id: String(id), text }));
      // Every word is a prefix to it. Its `exact` is no cure: that minds case, and makes every query an AND.
      const by =
        (options: object): Search =>
        (query) =>
          search(index, { term: plain(query), limit: 10, ...options }).count;
      return {
        term: by({}),
        intersection: by({ threshold: 0 }),
        union: by({}),
        prefix: by({}),
        fuzzy: by({ tolerance: 1 }),
      };
    };
  },

  flexsearch() {
    const { Index } = requirePeer("flexsearch");
    return async (corpus) => {
      const index = new Index({ tokenize: "strict", encoder: { dedupe: false, numeric: false } });
      await eachText(corpus, (id, text) => index.add(id, text));
      const by =
        (suggest: boolean): Search =>
        (query, count) =>
          index.search(plain(query), { limit: count ? corpus.documents : 10, suggest }).length;
      return { term: by(false), intersection: by(false), union: by(true) };
    };
  },
};
