import { DENSE, List } from "./list";
import { countUnion, Matches, match } from "./match";
import { Kind, Node, rarest, scope } from "./node";
import { rank } from "./rank";
import { score } from "./score";
import { offer, topSize } from "./top";

/** Scoring one document costs about as much as working out so many impacts. */
const IMPACTS_PER_SCORE: u32 = 24;

/** Searches the current split. Returns the number of matches if `counts`; offers the best to the heap if `ranks`. */
export function run(root: Node, counts: bool, ranks: bool): u32 {
  let count: i32 = !counts ? 0 : root.isLeaf ? root.estimate : countUnion(root);
  if (ranks && root.kind === Kind.SET) {
    offerFirst(root);
    return count;
  }
  const unweighed = ranks && root.must ? unweighedPostings(root) : 0;
  let within: List | null = null;
  if (count < 0 || (unweighed > 0 && root.estimate < scope.documents / DENSE)) {
    const matches = match(root);
    count = matches.count;
    if (!ranks || count === 0) return count;
    if (matches.count <= 2 * topSize() + unweighed / IMPACTS_PER_SCORE) {
      scoreAll(root, matches);
      return count;
    }
    if (isWorthKeeping(root, matches)) within = matches.toList(false);
  }
  if (ranks) rank(root, within);
  return count;
}

/** All the documents of a set tie, so the first ones win. */
function offerFirst(set: Node): void {
  const list = set.list;
  const wanted = min(topSize(), list.count);
  if (!list.isDense) for (let i: u32 = 0; i < wanted; i++) offer(set.weight, list.docs.get(i));
  for (let word: u32 = 0, offered: u32 = 0; list.isDense && offered < wanted; word++) {
    for (let bits = list.bits.get(word); bits !== 0 && offered < wanted; bits &= bits - 1, offered++) {
      offer(set.weight, (word << 6) + u32(ctz(bits)));
    }
  }
}

/** The postings whose impacts ranking would have to work out first. */
function unweighedPostings(node: Node): u32 {
  if (node.kind === Kind.WORD) return node.list.weighedFor === node.lengths.average ? 0 : node.estimate;
  if (node.kind === Kind.PHRASE) {
    const lead = rarest(node.must);
    return node.weight === 0 || node.slop > 0 || lead.list.weighedFor === node.lengths.average ? 0 : lead.estimate;
  }
  let postings: u32 = 0;
  for (let clause = node.must; clause; clause = clause.next) postings += unweighedPostings(clause);
  for (let clause = node.should; clause; clause = clause.next) postings += unweighedPostings(clause);
  return postings;
}

function scoreAll(root: Node, matches: Matches): void {
  const docs = matches.isBitmap ? matches.toArray() : matches.docs;
  for (let i: u32 = 0; i < matches.count; i++) {
    offer(score(root, docs.get(i)), docs.get(i));
  }
}

/** Ranking among the known matches saves work if they are much fewer than the documents that would be proposed. */
function isWorthKeeping(root: Node, matches: Matches): bool {
  return !matches.isBitmap && matches.count < root.estimate / (root.kind === Kind.PHRASE ? 2 : 8);
}
