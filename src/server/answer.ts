// From a call to its reply, on whichever thread runs it.
import { stringifyJson } from "../schema/json.ts";
import { aboutOf } from "../search/about.ts";
import { checkRequest } from "../search/request.ts";
import type { SearchRequest } from "../search/types.ts";
import { failureReply } from "./failures.ts";
import { parseObject } from "./json.ts";
import { answerOpenSearch } from "./opensearch/endpoints.ts";
import { checkSize } from "./opensearch/request.ts";
import { UrlParameters } from "./opensearch/url.ts";
import type { Settings } from "./options.ts";
import { Outgrown, type Searcher, type Visit } from "./searcher.ts";
import { type Call, isNative, type Reply } from "./types.ts";

/** Nothing, if the call needs a longer turn than this searcher gives. */
export async function answer(
  searcher: Searcher,
  call: Call,
  { name, timeoutMs }: Pick<Settings, "name" | "timeoutMs">,
): Promise<Reply | undefined> {
  const visit = searcher.visit(call.arrived, timeoutMs);
  const native = isNative(call.route);
  try {
    const reply = await (native ? answerNative : answerOpenSearch)(visit, call, name);
    reply.version = visit.manifest.version;
    return reply;
  } catch (error) {
    return error instanceof Outgrown ? undefined : failureReply(error, native);
  } finally {
    visit.end();
  }
}

async function answerNative(visit: Visit, { route, parameters, body }: Call, name: string): Promise<Reply> {
  const url = new UrlParameters(parameters);
  url.finish();
  if (route === "about") {
    return { status: 200, body: url.format(stringifyJson({ name, ...aboutOf(visit.snapshot, visit.manifest) })) };
  }
  const request: SearchRequest = parseObject(body);
  checkRequest(request);
  checkSize("top", request.top ?? 0);
  return { status: 200, body: url.format(stringifyJson(await visit.search(request))) };
}
