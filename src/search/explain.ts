import { NO_NODE } from "../../kernel/constants.ts";
import type { Phrase, Query, Word } from "../query/tree.ts";
import type { Binder } from "./bind.ts";
import type { Ranked } from "./top.ts";
import type { Explanation } from "./types.ts";

/** How a hit's score came about. Each part is scored by the kernel, as the search scored it. */
export function explain(binder: Binder, query: Query, { split, doc }: Ranked): Explanation | undefined {
  binder.enter(split, false);
  return explainPart(binder, query, 1, doc);
}

/** Nothing, if the clause does not match. */
function explainPart(binder: Binder, query: Query, boost: number, doc: number): Explanation | undefined {
  const node = binder.bind(query, boost);
  const score = node === NO_NODE || binder.fetcher.waiting ? -1 : binder.call.score(node, doc);
  if (score < 0) return undefined;
  const partsOf = (clauses: readonly Query[], factor = 1): Explanation[] =>
    clauses.flatMap((clause) => explainPart(binder, clause, boost * factor, doc) ?? []);
  switch (query.kind) {
    case "word":
    case "phrase":
      return { score, description: describe(query), bm25: boost > 0 ? inputsOf(binder, query, node, doc) : undefined };
    case "bool":
      return { score, description: "sum of", parts: partsOf([...query.must, ...query.should]) };
    case "best": {
      const rest = query.tieBreaker > 0 ? `, plus ${query.tieBreaker} times the rest,` : "";
      return { score, description: `best${rest} of`, parts: partsOf(query.queries) };
    }
    case "boost":
      return { score, description: `boosted ${query.boost} times`, parts: partsOf([query.query], query.boost) };
    case "fuzzy": {
      const description = `${query.field}:${query.term}~${query.distance}`;
      return { score, description, parts: partsOf([binder.expansionOf(query)]) };
    }
    case "pattern":
      return { score, description: `${query.field}:${query.prefix}${query.test ? "... (wildcard)" : "*"}` };
    case "values":
      return { score, description: `${query.field} equals the value` };
    case "range":
      return { score, description: `${query.field} is in the range` };
    case "exists":
      return { score, description: `${query.field} has a value` };
    default:
      return { score, description: "constant" };
  }
}

function describe(query: Word | Phrase): string {
  if (query.kind === "word") return `${query.field}:${query.term}`;
  return `${query.field}:"${query.terms.join(" ")}"${query.slop > 0 ? `~${query.slop}` : ""}`;
}

function inputsOf(binder: Binder, query: Word | Phrase, node: number, doc: number): Explanation["bm25"] {
  const { split, statistics, call } = binder;
  const { field } = query;
  const words = query.kind === "word" ? [query.term] : query.terms;
  const { documents, tokens } = statistics.totals(split, field);
  const index = split.words.get(field);
  return (
    index && {
      tf: call.frequencyOf(node, doc),
      dl: call.lengthOf(binder.lengths(index), doc),
      avgdl: tokens / documents,
      idf: words.reduce((sum, word) => sum + binder.idf(field, word), 0),
      N: documents,
      df: words.map((word) => statistics.frequency(split, field, word)),
    }
  );
}
