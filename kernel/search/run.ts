import { List } from "./list";
import { countUnion, Matches, match } from "./match";
import { Kind, Node } from "./node";
import { rank } from "./rank";

/** Searches the current split. Returns the number of matches if `counts`; offers the best to the heap if `ranks`. */
export function run(root: Node, counts: bool, ranks: bool): u32 {
  let count: i32 = !counts ? 0 : root.isLeaf ? root.estimate : countUnion(root);
  let within: List | null = null;
  if (count < 0) {
    const matches = match(root);
    count = matches.count;
    if (count === 0) return 0;
    if (ranks && isWorthKeeping(root, matches)) within = matches.toList(false);
  }
  if (ranks) rank(root, within);
  return count;
}

/** Ranking among the known matches saves work if they are much fewer than the documents that would be proposed. */
function isWorthKeeping(root: Node, matches: Matches): bool {
  return !matches.isBitmap && matches.count < root.estimate / (root.kind === Kind.PHRASE ? 2 : 8);
}
