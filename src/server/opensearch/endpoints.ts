// The OpenSearch routes that read the index.
import { Context } from "../../query/context.ts";
import { Parameters } from "../../query/parameters.ts";
import { badRequest, failureReply } from "../failures.ts";
import { parseObject } from "../json.ts";
import { checkIndex } from "../routes.ts";
import { Outgrown, type Visit } from "../searcher.ts";
import type { Call, Reply } from "../types.ts";
import { checkReply, hitReader, type WrittenHit } from "./hits.ts";
import { mappingOf } from "./mapping.ts";
import { parseCount, parseSearch, SATISFIED, withQueryInUrl, withUrl } from "./request.ts";
import { runSearch, SHARDS, spellingOf } from "./search.ts";
import { parseSource, sourceInUrl } from "./source.ts";
import { UrlParameters } from "./url.ts";

const MOST_SEARCHES = 1000;

type Endpoint = (visit: Visit, call: Call, url: UrlParameters, name: string) => Promise<Reply & { body: string }>;

const ENDPOINTS: Record<string, Endpoint> = { search, count, msearch, doc, mapping };

export async function answerOpenSearch(visit: Visit, call: Call, name: string): Promise<Reply> {
  const url = new UrlParameters(call.parameters);
  const reply = await ENDPOINTS[call.route](visit, call, url, name);
  reply.body = url.format(reply.body);
  return reply;
}

async function search(visit: Visit, call: Call, url: UrlParameters, name: string): ReturnType<Endpoint> {
  const spelling = spellingOf(url, name);
  const body = withUrl(parseObject(call.body), url);
  url.finish();
  return { status: 200, body: `{${await runSearch(visit, parseSearch(body, visit.snapshot.schema), spelling)}}` };
}

async function count(visit: Visit, call: Call, url: UrlParameters): ReturnType<Endpoint> {
  const body = withQueryInUrl(parseObject(call.body), url);
  url.accept("preference");
  url.finish();
  const { total } = await visit.search(parseCount(body, visit.snapshot.schema));
  return { status: 200, body: `{"count":${total},${SHARDS}}` };
}

/** The searches share one version and one time limit. A bad header fails them all, and a bad search itself alone. */
async function msearch(visit: Visit, call: Call, url: UrlParameters, name: string): ReturnType<Endpoint> {
  const { schema } = visit.snapshot;
  const spelling = spellingOf(url, name);
  url.accept("search_type", "max_concurrent_searches");
  url.finish();
  const lines = call.body.trimEnd().split("\n", 2 * MOST_SEARCHES + 1);
  if (lines.length > 2 * MOST_SEARCHES) throw badRequest(`_msearch takes at most ${MOST_SEARCHES} searches. Split it.`);
  if (lines.length % 2 !== 0) throw badRequest("_msearch takes pairs of lines: a header, and then a search.");
  const objects = lines.map((line, at) => parseObject(line, `Line ${at + 1}`));
  const indexes = objects.flatMap((header, at) => {
    if (at % 2 !== 0) return [];
    const parameters = new Parameters(new Context(schema, "search"), `the header on line ${at + 1}`, header);
    const index = parameters
      .items("index")
      .map((entry) => parameters.scalar("index", entry))
      .join();
    for (const known of SATISFIED) parameters.raw(known);
    parameters.finish();
    return index || name;
  });
  const faults = new Set<string>();
  let responses = "";
  let isDamaged = false;
  for (const [i, index] of indexes.entries()) {
    await visit.pause();
    let response: string;
    try {
      checkIndex(index, name);
      response = `{${await runSearch(visit, parseSearch(objects[2 * i + 1], schema), spelling)},"status":200}`;
    } catch (error) {
      if (error instanceof Outgrown) throw error;
      const failure = failureReply(error);
      for (const fault of failure.faults ?? []) faults.add(fault);
      isDamaged ||= failure.isDamaged === true;
      response = failure.body;
    }
    responses += i === 0 ? response : `,${response}`;
    checkReply(responses.length);
  }
  return { status: 200, body: `{"took":${visit.took},"responses":[${responses}]}`, faults: [...faults], isDamaged };
}

async function doc(visit: Visit, { id }: Call, url: UrlParameters, name: string): ReturnType<Endpoint> {
  const source = parseSource(new Context(visit.snapshot.schema, "search"), sourceInUrl(url));
  url.accept("preference", "realtime");
  url.finish();
  const { hits, version } = await visit.search({ query: { ids: { values: [id] } }, top: 1 }, hitReader(source));
  const [hit]: (WrittenHit | undefined)[] = hits;
  const head = `"_index":${JSON.stringify(name)},"_id":${JSON.stringify(id)}`;
  if (!hit) return { status: 404, body: `{${head},"found":false}` };
  return { status: 200, body: `{${head},"_version":${version},"found":true${hit.members ?? ""}}` };
}

async function mapping(visit: Visit, _: Call, url: UrlParameters, name: string): ReturnType<Endpoint> {
  url.finish();
  return { status: 200, body: JSON.stringify({ [name]: { mappings: mappingOf(visit.snapshot.schema) } }) };
}
