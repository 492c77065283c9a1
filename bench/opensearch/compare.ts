// Sends the same requests to our server and to OpenSearch, and fails on any difference that docs/server.md does not list.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stringifyJson } from "../../src/schema/json.ts";
import { loadLibrary } from "../install.ts";
import { DELIBERATE, REQUESTS, type Request } from "./requests.ts";
import { bulk, CACHE, createLike, type Json, must, RELEASE, send, startOpenSearch } from "./servers.ts";
import { products, SCHEMA, SHOP } from "./shop.ts";

/** Timings, counters of writes, and a note on how OpenSearch counted. */
const OWN = new Set(["took", "_version", "_seq_no", "_primary_term", "terminated_early"]);
const SCORES = new Set(["_score", "max_score"]);
/** Sums are rounded once here, and along the way in OpenSearch. */
const TOLERANCE = 1e-12;

/** What OpenSearch gives as the sort value of a document that has none. */
const STAND_INS: unknown[] = ["Infinity", "-Infinity", 2n ** 63n - 1n, -(2n ** 63n), 2 ** 31 - 1, -(2 ** 31)];

/** Where two replies first differ. */
function difference(ours: Json, theirs: Json, place: string): string | undefined {
  const isContainer = (value: Json): boolean => typeof value === "object" && value !== null;
  if (isContainer(ours) && isContainer(theirs) && Array.isArray(ours) === Array.isArray(theirs)) {
    for (const key of new Set([...Object.keys(ours), ...Object.keys(theirs)])) {
      const isExcused = OWN.has(key) || (SCORES.has(key) && typeof ours[key] === typeof theirs[key]);
      const found = isExcused ? undefined : difference(ours[key], theirs[key], `${place}.${key}`);
      if (found) return found;
    }
    return undefined;
  }
  if (ours === null && /\.sort\.\d+$/.test(place) && STAND_INS.includes(theirs)) return undefined;
  const areFractions = typeof ours === "number" && typeof theirs === "number" && /\.(sum|avg|value)$/.test(place);
  if (ours === theirs || (areFractions && Math.abs(ours - theirs) <= TOLERANCE * Math.abs(theirs))) return undefined;
  return contrast(place, ours, theirs);
}

function contrast(place: string, ...values: Json[]): string {
  const [ours, theirs] = values.map((value) => String(stringifyJson(value)).slice(0, 400));
  return `${place}\n    ours:   ${ours}\n    theirs: ${theirs}`;
}

/** A reply without what may differ: the words of an error, and the order of ranked hits. */
function comparable(body: Json, { ranked }: Request): Json {
  if (body?.error) return { status: body.status, reason: typeof body.error.root_cause[0].reason };
  if (body?.responses) return body.responses.map((response: Json) => comparable(response, { ranked } as Request));
  if (ranked) body.hits.hits.sort((a: Json, b: Json) => (a._id < b._id ? -1 : 1));
  return body;
}

async function compare(request: Request, urls: string[]): Promise<string | undefined> {
  const { method, path, pages = 0 } = request;
  let bodies = urls.map(() => request.body);
  for (let page = 0; page <= pages; page++) {
    const [ours, theirs] = await Promise.all(urls.map((url, i) => send(method, url + path, bodies[i])));
    if (ours.status !== theirs.status)
      return contrast(
        "status",
        ...[ours, theirs].map(({ status, body }) => [status, body?.error?.root_cause[0].reason]),
      );
    const found = difference(comparable(ours.body, request), comparable(theirs.body, request), `page ${page + 1}`);
    if (found || page === pages || ours.body.hits.hits.length === 0) return found;
    bodies = [ours, theirs].map(({ body }) => ({ ...request.body, search_after: body.hits.hits.at(-1).sort }));
  }
}

const library = await loadLibrary();
const opensearch = await startOpenSearch(512);
const folder = mkdtempSync(join(CACHE, "compare-"));
try {
  // Several splits, with replaced and deleted documents.
  const index = join(folder, SHOP);
  const batches = [products(0, 2000, 1), products(1900, 700, 2), products(2600, 400, 3)];
  const ids = products(100, 100, 1).map(({ sku }) => sku as string);
  for (const input of batches) await library.add({ index, input, schema: SCHEMA });
  await library.remove({ index, ids });
  const server = await library.serve({ index, port: 0 });
  await createLike(server.url, opensearch.url, SHOP);
  for (const batch of batches) {
    await bulk(
      opensearch.url,
      SHOP,
      batch.map((product) => [product.sku as string, stringifyJson(product)]),
    );
  }
  await must("POST", `${opensearch.url}/${SHOP}/_refresh`);
  await must("POST", `${opensearch.url}/${SHOP}/_delete_by_query?refresh`, { query: { ids: { values: ids } } });

  let differing = 0;
  for (const request of REQUESTS) {
    const found = await compare(request, [server.url, opensearch.url]);
    if (!found) continue;
    differing++;
    console.log(`${request.method} ${request.path} ${stringifyJson(request.body ?? "").slice(0, 300)}\n  ${found}`);
  }
  let stale = 0;
  for (const [claim, request] of Object.entries(DELIBERATE)) {
    const found = await compare(request, [server.url, opensearch.url]);
    if (!found) stale++;
    console.log(found ? `As documented, ${claim}: ${found}` : `The replies agree, though the docs say that ${claim}.`);
  }
  console.log(`${REQUESTS.length - differing} of ${REQUESTS.length} requests agree with OpenSearch ${RELEASE}.`);
  process.exitCode = differing + stale > 0 ? 1 : 0;
  await server.close();
} finally {
  await opensearch.close();
  rmSync(folder, { recursive: true, force: true });
}
