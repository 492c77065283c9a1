import { Span } from "../buffer";
import { borrowSpan, borrowStruct } from "../search/arena";
import { emptyBitmap, listBits, setBits } from "../search/bitmap";
import { sift } from "../search/list";
import { match } from "../search/match";
import { Kind, Node, scope } from "../search/node";

/** Documents of the split, each once and in no particular order. */
@unmanaged
export class Selection {
  count: u32;
  /** Address 0 until a bitmap's documents are first asked for. */
  listed: Span<u32>;
  /** Address 0 unless they came as a bitmap. */
  bits: Span<u64>;

  @inline get hasBitmap(): bool {
    return this.bits.address !== 0;
  }

  docs(): Span<u32> {
    if (this.listed.address === 0) {
      this.listed = borrowSpan<u32>(this.count);
      listBits(this.bits, scope.words, this.listed);
    }
    return this.listed;
  }

  @inline reset(docs: Span<u32>): void {
    this.count = 0;
    this.listed = docs;
    this.bits = changetype<Span<u64>>(0);
  }

  @inline add(doc: u32): void {
    this.listed.set(this.count++, doc);
  }
}

/** The matches of a query, in the arena. */
export function selectMatches(root: Node): Selection {
  const selection = borrowStruct<Selection>();
  if (isSparseUnion(root)) return selectUnion(selection, root);
  const matches = match(root);
  selection.count = matches.count;
  if (matches.isBitmap) selection.bits = matches.bits;
  else selection.listed = matches.docs;
  return selection;
}

/** The matches of a query as a bitmap, which may belong to a list. */
export function matchBitmap(root: Node): Span<u64> {
  const matches = match(root);
  if (matches.isBitmap) return matches.bits;
  const bits = emptyBitmap(scope.words);
  setBits(bits, matches.docs, matches.count);
  return bits;
}

/** Whether looking each posting up in the other lists costs less than filling a bitmap and reading it out. */
function isSparseUnion(root: Node): bool {
  if (root.kind !== Kind.GROUP || root.must || root.not || root.minShould !== 1) return false;
  let postings: u64 = 0;
  let most: u32 = 0;
  for (let clause = root.should; clause; clause = clause.next) {
    if (!clause.isLeaf || clause.list.isDense) return false;
    postings += clause.estimate;
    most = max(most, clause.estimate);
  }
  return postings > 0 && (postings - most) * (root.shouldCount - 1) <= u64(4 * scope.words) + postings;
}

/** The longest list is taken whole. Each other adds the documents that neither it nor a later one has. */
function selectUnion(selection: Selection, root: Node): Selection {
  let longest = root.should;
  let postings: u32 = 0;
  for (let clause = root.should; clause; clause = clause.next) {
    postings += clause.estimate;
    if (clause.estimate > longest.estimate) longest = clause;
  }
  selection.listed = borrowSpan<u32>(postings);
  selection.count = longest.list.listInto(selection.listed, scope.documents);
  for (let clause = root.should; clause; clause = clause.next) {
    if (clause === longest) continue;
    const docs = selection.listed.from(selection.count);
    let left = sift(longest.list, docs, clause.list.listInto(docs, scope.documents), false);
    for (let later = clause.next; later; later = later.next) {
      if (later !== longest) left = sift(later.list, docs, left, false);
    }
    selection.count += left;
  }
  return selection;
}

export function selectionCount(selection: Selection): u32 {
  return selection.count;
}
