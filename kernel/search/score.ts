// The exact score of one document. Every reported score comes from here, summed in the query's order, so it does not
// depend on how the document was found.
import { spend } from "./clock";
import { ABSENT } from "./list";
import { Kind, Node } from "./node";
import { phraseFrequency } from "./phrase";
import { isInRange } from "./range";

export const NO_MATCH: f64 = -1;

function leafScore(node: Node, doc: u32): f64 {
  const index = node.list.indexOf(doc);
  if (index === ABSENT) return NO_MATCH;
  if (node.kind === Kind.SET) return node.weight;
  return node.weight * node.lengths.saturation(node.list.frequency(index), node.lengths.of(doc));
}

/** NO_MATCH, or a score of at least 0. The document is not a deleted one. */
export function score(node: Node, doc: u32): f64 {
  if (node.isLeaf) return inline.always(leafScore(node, doc));
  spend(node.clauseCount);
  if (node.kind === Kind.RANGE) return isInRange(node, doc) ? node.weight : NO_MATCH;
  if (node.kind === Kind.PHRASE) {
    const frequency = phraseFrequency(node, doc);
    if (frequency === 0) return NO_MATCH;
    return node.weight > 0 ? node.weight * node.lengths.saturation(frequency, node.lengths.of(doc)) : 0;
  }
  for (let clause = node.not; clause; clause = clause.next) if (score(clause, doc) >= 0) return NO_MATCH;
  let required = node.weight;
  for (let clause = node.must; clause; clause = clause.next) {
    const part = clause.isLeaf ? inline.always(leafScore(clause, doc)) : score(clause, doc);
    if (part < 0) return NO_MATCH;
    required += part;
  }
  let sum: f64 = 0;
  let best: f64 = 0;
  let matched: u32 = 0;
  for (let clause = node.should; clause; clause = clause.next) {
    if (clause.kind === Kind.TALLIED) {
      const index = clause.list.indexOf(doc);
      if (index === ABSENT) break;
      sum = clause.tally(index).sum;
      best = clause.tally(index).best;
      matched = u32(clause.tally(index).matched);
      break;
    }
    const part = clause.isLeaf ? inline.always(leafScore(clause, doc)) : score(clause, doc);
    if (part < 0) continue;
    sum += part;
    if (part > best) best = part;
    matched++;
  }
  if (matched < node.minShould) return NO_MATCH;
  return required + (node.tieBreaker === 1 ? sum : best + node.tieBreaker * (sum - best));
}
