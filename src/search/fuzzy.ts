import { K1 } from "../../kernel/constants.ts";
import { ALL, allOf, best, boost, NONE, values, word } from "../query/nodes.ts";
import type { Fuzzy, Query } from "../query/tree.ts";
import { compareKeys } from "../split/keys.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { Binder } from "./bind.ts";
import type { Snapshot } from "./snapshot.ts";
import { frequencyIn, idfOf } from "./statistics.ts";

export interface Variant {
  term: string;
  distance: number;
  /** For words: the live documents that hold it, which is not 0. */
  frequency: number;
}

/** Every term of the index that a fuzzy clause reaches, in order. */
export function variantsOf({ splits }: Snapshot, query: Fuzzy, fetcher: Fetcher): Variant[] {
  const { field } = query;
  const bySplit = splits.map((split) => split[query.terms].get(field)?.near.find(query, fetcher) ?? []);
  const near = splits.length === 1 ? bySplit[0] : [...new Map(bySplit.flat())].sort(([a], [b]) => compareKeys(a, b));
  const variants = near.map(([term, distance]) => ({ term, distance, frequency: 0 }));
  if (query.terms === "values") return variants;
  for (const variant of variants) {
    for (const split of splits) variant.frequency += frequencyIn(split, field, variant.term, fetcher);
  }
  return variants.filter(({ frequency }) => frequency > 0);
}

/**
 * A fuzzy word as the best of its variants. All are scored with the idf of the commonest, so that a rare misspelling
 * gains nothing by being rare, divided by one more than their distance. The word itself gains the most that any other
 * variant can score, so it always comes first.
 */
export function expandFuzzy({ snapshot, fetcher }: Binder, query: Fuzzy): Query {
  const { field } = query;
  const variants = variantsOf(snapshot, query, fetcher);
  if (fetcher.waiting || variants.length === 0) return NONE;
  if (query.terms === "values") {
    return best(variants.map(({ term, distance }) => boost(values(field, [term]), 1 / (1 + distance))));
  }
  const documents = snapshot.totals.get(field)?.documents ?? 0;
  const shared = idfOf(
    documents,
    variants.reduce((most, { frequency }) => Math.max(most, frequency), 0),
  );
  return best(
    variants.map(({ term, distance, frequency }) => {
      const scored = boost(word(field, term), shared / idfOf(documents, frequency) / (1 + distance));
      return distance > 0 || variants.length === 1 ? scored : allOf([scored, boost(ALL, (shared * (K1 + 1)) / 2)]);
    }),
  );
}
