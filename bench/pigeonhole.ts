// Pigeonhole as a child of the driver, through the public library alone.

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { version } from "../package.json";
import type { SearchRequest, SearchResult } from "../src/search/types.ts";
import type { Mode, Replies, Requests, Setup } from "./protocol.ts";

interface Index {
  search(request: SearchRequest): Promise<SearchResult>;
  close(): Promise<void>;
}

const { build, open } = await import(pathToFileURL(process.argv[2]).href);
const setup: Setup = JSON.parse(process.argv[3]);
let index: Index | undefined;

function requestFor(mode: Mode, query: string): SearchRequest {
  const request: SearchRequest = { query, top: mode.top };
  const longField = setup.longField as string;
  if (!mode.count) request.count = false;
  if (mode.top > 0 && !mode.documents) request.fields = [];
  if (mode.aggregate) request.aggs = { values: { terms: { field: setup.keywordField, size: 10 } } };
  if (mode.sort) request.sort = { [longField]: "desc" };
  if (mode.filter) request.filter = { range: { [longField]: { gte: setup.range[0], lte: setup.range[1] } } };
  return request;
}

function answerOf(mode: Mode, { total, hits, aggs }: SearchResult): number {
  if (mode.aggregate) {
    const buckets = aggs?.values.buckets as { doc_count: number }[];
    return buckets.reduce((sum, bucket) => sum + bucket.doc_count, 0);
  }
  if (mode.sort) return Number(hits.at(-1)?.sort?.[0] ?? 0);
  return mode.count ? (total as number) : hits.length;
}

const handlers = {
  version: (): Replies["version"] => ({ version: `Pigeonhole ${version} on Node ${process.versions.node}` }),

  async build({ corpus, index, threads }: Requests["build"]): Promise<Replies["build"]> {
    const start = performance.now();
    await build({ index, input: [corpus], schema: setup.schema, threads });
    return { seconds: (performance.now() - start) / 1e3 };
  },

  async open(request: Requests["open"]): Promise<Replies["open"]> {
    await index?.close();
    index = await open(request.index);
    return {};
  },

  async run({ mode, queries }: Requests["run"]): Promise<Replies["run"]> {
    if (!index) throw new Error("No index is open.");
    const reply: Replies["run"] = { micros: [], answers: [] };
    for (const query of queries) {
      const request = requestFor(mode, query);
      const start = performance.now();
      const result = await index.search(request);
      reply.micros.push((performance.now() - start) * 1e3);
      reply.answers.push(answerOf(mode, result));
    }
    return reply;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(await handlers[request.op as keyof typeof handlers](request)));
}
await index?.close();
