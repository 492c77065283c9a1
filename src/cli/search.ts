// `search`.
import type { Command } from "commander";
import type { SearchRequest } from "../search/types.ts";
import { type AggregationFlags, aggsOf, withAggregationOptions } from "./aggregations.ts";
import { answer } from "./answer.ts";
import { json, wholeNumber } from "./arguments.ts";
import { printJson } from "./output.ts";
import { command } from "./program.ts";
import { type QueryFlags, requestOf, withIndex, withoutUndefined, withQueryOptions } from "./request.ts";

type Flags = QueryFlags &
  AggregationFlags &
  Pick<SearchRequest, "top" | "offset" | "count" | "searchAfter" | "explain" | "localIdf"> & { timeout?: number };

export function defineSearch(program: Command): void {
  const search = command(program, "search <location> [query...]", "search; without a query, each line of stdin", [
    `search lake '"white whale" +ahab'`,
    "search lake '-ahab whale' --top 3 --explain",
    "search orders 'status:open' --filter country=NO --sort total:desc",
    "search orders '*' --top 0 --terms country --histogram ordered:month --sum total",
    "search lake --json < queries.txt",
  ]);
  withQueryOptions(search)
    .option("--top <k>", "default: 10; 0 only counts", wholeNumber)
    .option("--offset <n>", "hits to pass over first", wholeNumber)
    .option("--search-after <json>", "go on after the hit with these sort values", json)
    .option("--no-count", "leave out the total, which is faster")
    .option("--timeout <ms>", "fail after so many milliseconds", wholeNumber)
    .option("--explain", "show how each score came about, and what was read")
    .option("--local-idf", "score each split by its own statistics");
  withAggregationOptions(search).action(runSearch);
}

async function runSearch(location: string, words: string[], flags: Flags): Promise<void> {
  const { top, offset, count, searchAfter, explain, localIdf, timeout: timeoutMs } = flags;
  const aggs = aggsOf(flags);
  const request = withoutUndefined({
    ...requestOf(words, flags),
    top,
    offset,
    count,
    searchAfter,
    explain,
    localIdf,
    aggs,
    timeoutMs,
  });
  await withIndex(location, flags, async (index) => {
    if (request.query !== undefined)
      return flags.json ? printJson(await index.search(request)) : answer(index, request);
    const session = await import("./session.ts");
    if (flags.json) return session.answerInJson(index, request);
    return process.stdin.isTTY ? session.answerAtPrompt(index, request) : session.answerInWords(index, request);
  });
}
