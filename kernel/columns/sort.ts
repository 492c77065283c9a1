// The first matches of one split under some sort keys. Each key gives a document a rank, and lower ranks come first.
//
//   row: | rank f64, for each key | document f64 |
//
// The rows are a heap with the worst on top. After it lie a spare row, and the ranks that `searchAfter` starts behind.
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { Column } from "../format/column";
import { hasBit } from "../search/bitmap";
import { spend } from "../search/clock";
import { Kind, Node, scope } from "../search/node";
import { score } from "../search/score";
import { SortBy } from "./constants";
import { Selection } from "./selection";

/** One step along an order costs about as much as reading the column for so many matches. */
const MATCHES_PER_STEP: u32 = 4;

@unmanaged
class SortKey {
  /** 1 to ascend, -1 to descend. A rank is this times an ordinal, a score or a document's number. */
  sign: f64;
  /** The rank of a document with no value. */
  missing: f64;
  by: SortBy;
  column: Column;

  @inline rankOf(doc: u32): f64 {
    if (this.by <= SortBy.GREATEST_VALUE && this.column.isSingle) return this.sign * f64(this.column.ordinals.get(doc));
    return this.otherRankOf(doc);
  }

  private otherRankOf(doc: u32): f64 {
    if (this.by === SortBy.SCORE) return this.sign * score(root, doc);
    if (this.by === SortBy.DOCUMENT) return this.sign * f64(doc);
    if (this.by === SortBy.NOTHING) return this.missing;
    const ordinals = this.column.ordinals;
    const end = this.column.start(doc + 1);
    let at = this.column.start(doc);
    if (at === end) return this.missing;
    let chosen = ordinals.get(at);
    while (++at < end)
      chosen = this.by === SortBy.LEAST_VALUE ? min(chosen, ordinals.get(at)) : max(chosen, ordinals.get(at));
    return this.sign * f64(chosen);
  }
}

const keys = create<Bytes>();
const rows = create<Bytes>();
let root = changetype<Node>(0);
let keyCount: u32 = 0;
let capacity: u32 = 0;
let rowCount: u32 = 0;
let hasAfter = false;

function keyAt(index: u32): SortKey {
  return changetype<SortKey>(keys.start + index * offsetof<SortKey>());
}

function row(index: u32): Span<f64> {
  return rows.as<f64>().from(index * (keyCount + 1));
}

function move(to: Span<f64>, from: Span<f64>): void {
  for (let i: u32 = 0; i <= keyCount; i++) to.set(i, from.get(i));
}

function precedes(a: Span<f64>, b: Span<f64>): bool {
  let i: u32 = 0;
  while (i < keyCount && a.get(i) === b.get(i)) i++;
  return a.get(i) < b.get(i);
}

/** `size` is at least 1. Set every key next. */
export function startSort(query: Node, size: u32, count: u32, startsAfter: bool): void {
  root = query;
  keyCount = count;
  capacity = size;
  rowCount = 0;
  hasAfter = startsAfter;
  keys.reserve(count * offsetof<SortKey>());
  rows.reserve(8 * (size + 2) * (count + 1));
  row(size + 1).set(count, Infinity);
}

export function setSortKey(index: u32, by: SortBy, column: Column, sign: f64, missing: f64, after: f64): void {
  const key = keyAt(index);
  key.by = by;
  key.column = column;
  key.sign = sign;
  key.missing = missing;
  row(capacity + 1).set(index, hasAfter ? after : -Infinity);
}

/** Takes a match in, if it is among the first. Returns the rank by the first key that later ones must not exceed. */
function offer(doc: u32, rank: f64): f64 {
  const spare = row(capacity);
  spare.set(0, rank);
  for (let i: u32 = 1; i < keyCount; i++) spare.set(i, keyAt(i).rankOf(doc));
  spare.set(keyCount, f64(doc));
  if (!hasAfter || precedes(row(capacity + 1), spare)) {
    if (rowCount < capacity) rise(spare, rowCount++);
    else if (inline.always(precedes(spare, row(0)))) sink(spare, rowCount);
  }
  return rowCount < capacity ? Infinity : row(0).get(0);
}

function rise(added: Span<f64>, place: u32): void {
  for (; place > 0 && inline.always(precedes(row((place - 1) >> 1), added)); place = (place - 1) >> 1) {
    inline.always(move(row(place), row((place - 1) >> 1)));
  }
  inline.always(move(row(place), added));
}

function sink(added: Span<f64>, size: u32): void {
  let place: u32 = 0;
  for (let child: u32 = 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size) child += u32(inline.always(precedes(row(child), row(child + 1))));
    if (!inline.always(precedes(added, row(child)))) break;
    inline.always(move(row(place), row(child)));
    place = child;
  }
  inline.always(move(row(place), added));
}

/** Offers every match. */
export function sortSelection(selection: Selection): void {
  rowCount = 0;
  const count = selection.count;
  if (count === 0) return;
  const docs = selection.docs();
  const key = keyAt(0);
  const least = row(capacity + 1).get(0);
  // Values such as times rise with the documents. Starting at the better end keeps most of them out of the heap.
  const step: i32 = key.rankOf(docs.get(count - 1)) < key.rankOf(docs.get(0)) ? -1 : 1;
  let most: f64 = Infinity;
  for (let left = count, i: u32 = step < 0 ? count - 1 : 0; left > 0; left--, i += step) {
    if (left % 65536 === 0) spend(65536);
    const rank = key.rankOf(docs.get(i));
    if (rank <= most && rank >= least) most = offer(docs.get(i), rank);
  }
}

/** Whether the first matches are likely to be met sooner along an order. The selection may be address 0. */
export function suitsOrder(selection: Selection): bool {
  if (selection && !selection.hasBitmap && !hasCloseEstimate(root)) return false;
  const matches = selection ? selection.count : root.estimate;
  return (f64(capacity) * f64(scope.documents)) / f64(matches) < f64(matches / MATCHES_PER_STEP);
}

/** Whether a query matches about as many documents as it estimates, and is quick to ask about one. */
export function hasCloseEstimate(query: Node): bool {
  if (query.isLeaf) return true;
  if (query.must)
    return query.kind === Kind.GROUP && !query.must.next && query.must.isLeaf && !query.not && query.minShould === 0;
  for (let clause = query.should; clause; clause = clause.next) if (!clause.isLeaf) return false;
  return query.minShould <= 1;
}

/** Every document, by the first key and then by number. The key is a column of `size` ordinals, with missing last. */
export function openOrder(size: u32): Span<u32> {
  const key = keyAt(0);
  const starts = zeroedSpan<u32>(size + 2);
  const order = span<u32>(scope.documents);
  for (let doc: u32 = 0; doc < scope.documents; doc++) {
    const next = inline.always(placeOf(key, doc, size)) + 1;
    starts.set(next, starts.get(next) + 1);
  }
  for (let place: u32 = 1; place <= size; place++) starts.set(place, starts.get(place) + starts.get(place - 1));
  for (let doc: u32 = 0; doc < scope.documents; doc++) {
    const place = inline.always(placeOf(key, doc, size));
    order.set(starts.get(place), doc);
    starts.set(place, starts.get(place) + 1);
  }
  starts.release();
  return order;
}

function placeOf(key: SortKey, doc: u32, size: u32): u32 {
  const rank = key.rankOf(doc);
  return rank === Infinity ? size : u32(i32(rank)) + (key.sign < 0 ? size - 1 : 0);
}

/**
 * Goes along an order until no later document can enter, asking the selection's bitmap about each, or the query if
 * the selection is address 0. False if it gave up, at about the cost of `sortSelection`.
 */
export function sortAlong(order: Span<u32>, selection: Selection): bool {
  const key = keyAt(0);
  const start = hasAfter ? firstFrom(order, row(capacity + 1)) : 0;
  const isFinal = keyCount === 1 || isThenByDocument();
  const bits = selection ? selection.bits : changetype<Span<u64>>(0);
  const end = min(scope.documents, start + (selection ? selection.count : root.estimate) / MATCHES_PER_STEP);
  let most: f64 = Infinity;
  for (let i = start; i < end; i++) {
    if (i % 65536 === 65535) spend(65536);
    const doc = order.get(i);
    if (rowCount === capacity && (isFinal || key.rankOf(doc) > most)) return true;
    if (bits ? inline.always(hasBit(bits, doc)) : isMatch(doc)) most = offer(doc, key.rankOf(doc));
  }
  return end === scope.documents;
}

function isMatch(doc: u32): bool {
  return (scope.deleted.address === 0 || !hasBit(scope.deleted, doc)) && score(root, doc) >= 0;
}

/** Whether the second key breaks ties as an order does. */
function isThenByDocument(): bool {
  return keyCount > 1 && keyAt(1).by === SortBy.DOCUMENT && keyAt(1).sign > 0;
}

/** The first place in an order whose document could follow these ranks. */
function firstFrom(order: Span<u32>, after: Span<f64>): u32 {
  const first = after.get(0);
  const tiesBefore = keyCount === 1 ? Infinity : isThenByDocument() ? after.get(1) : 0;
  let low: u32 = 0;
  for (let high = scope.documents; low < high; ) {
    const middle = (low + high) >> 1;
    const doc = order.get(middle);
    const rank = keyAt(0).rankOf(doc);
    if (rank === first ? f64(doc) < tiesBefore : rank < first) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Puts the rows in order, first to last, and returns how many there are. */
export function finishSort(): u32 {
  const spare = row(capacity);
  for (let size = rowCount; size > 1; ) {
    move(spare, row(--size));
    move(row(size), row(0));
    sink(spare, size);
  }
  return rowCount;
}

export function sortedRank(index: u32, key: u32): f64 {
  return row(index).get(key);
}

export function sortedDocument(index: u32): u32 {
  return u32(row(index).get(keyCount));
}
