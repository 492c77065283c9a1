import { Span } from "../buffer";
import { borrowSpan, borrowStruct } from "../search/arena";
import { listBits } from "../search/bitmap";
import { match } from "../search/match";
import { Node, scope } from "../search/node";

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
  const matches = match(root);
  selection.count = matches.count;
  if (matches.isBitmap) selection.bits = matches.bits;
  else selection.listed = matches.docs;
  return selection;
}

export function selectionCount(selection: Selection): u32 {
  return selection.count;
}
