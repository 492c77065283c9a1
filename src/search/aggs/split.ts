// Aggregates the matches of one split. The kernel counts by ordinal; only what a part keeps is turned into values.
import { NO_NODE } from "../../../kernel/constants.ts";
import { LIMITS } from "../../limits.ts";
import { queryError } from "../../query/context.ts";
import type { Query } from "../../query/tree.ts";
import type { Key } from "../../schema/types.ts";
import { quoted } from "../../schema/values.ts";
import { isNumeric } from "../../split/keys.ts";
import type { Reader } from "../../split/reader.ts";
import type { Split } from "../../split/split.ts";
import type { Fetcher } from "../../storage/fetcher.ts";
import type { Binder } from "../bind.ts";
import { keyOfValue, type Value, type Values, valuesOf } from "../values.ts";
import { firstAfter } from "./grid.ts";
import { type Buckets, emptyRows, type Measures, mergeParts, type Part } from "./part.ts";
import {
  type Aggregation,
  type Common,
  type Filters,
  type Histogram,
  isByCount,
  type Metric,
  type Named,
  type OfField,
  type Ranges,
  type Terms,
} from "./plan.ts";

/** A column and its dictionary. */
type Source = Pick<Values, "size" | "column" | "at" | "countBefore" | "keys" | "planes">;

/** One aggregation's look at some documents. */
interface Look {
  source: Source;
  column: number;
  selection: number;
  /** Chooses the kernel's buffers, which those around it are still using. */
  depth: number;
  /** Whether these are all the documents that its result covers, so that no other part will be merged in. */
  isWhole: boolean;
}

export function prepareSplit(aggregations: Aggregation[], split: Split, fetcher: Fetcher): void {
  for (const aggregation of aggregations) {
    const values = aggregation.kind === "filters" ? undefined : valuesOf(split, aggregation.common.source);
    values?.prepare(fetcher);
    if (aggregation.kind === "histogram" || (aggregation.kind === "metric" && sums(aggregation))) values?.keys(fetcher);
    prepareSplit(aggregation.common.subs, split, fetcher);
  }
}

function sums({ type }: Metric): boolean {
  return type === "sum" || type === "avg" || type === "stats";
}

/** Lives for one visit to a split. What it returns is wrong if the fetcher is left waiting. */
export class SplitAggregator {
  /** The parts and rows of sub-aggregations that the search has made. */
  held: number;
  readonly #binder: Binder;
  readonly #split: Split;
  readonly #call: Reader["call"];
  readonly #fetcher: Fetcher;
  #constants: Map<Common, Source> | undefined;
  #edges: Map<Ranges, number[]> | undefined;
  /** The matches of each filter, or 0 for none. */
  #bitmaps: Map<Query, number> | undefined;

  constructor(binder: Binder, held: number) {
    this.#binder = binder;
    this.#split = binder.split;
    this.#call = binder.call;
    this.#fetcher = binder.fetcher;
    this.held = held;
  }

  aggregate(aggregation: Aggregation, selection: number, depth: number, isWhole: boolean): Part {
    if (aggregation.kind === "filters") return this.#filters(aggregation, selection, depth, isWhole);
    const { common } = aggregation;
    const call = this.#call;
    const source = valuesOf(this.#split, common.source);
    const column = source?.column(this.#fetcher) ?? 0;
    const fills = common.missing !== undefined && (!source || call.columnStarts(column) !== 0);
    const part = source
      ? this.#partOf(aggregation, { source, column, selection, depth, isWhole: isWhole && !fills })
      : null;
    if (!fills) return part;
    const lacking = source ? call.selectLacking(call.tallyAt(depth), selection, column) : selection;
    if (call.selectionCount(lacking) === 0) return part;
    const constant = this.#constant(common);
    const look = {
      source: constant,
      column: constant.column(this.#fetcher),
      selection: lacking,
      depth: depth + 1,
      isWhole: false,
    };
    return mergeParts(part, this.#partOf(aggregation, look));
  }

  #filters({ common, queries }: Filters, selection: number, depth: number, isWhole: boolean): Buckets {
    const call = this.#call;
    const part = emptyRows(common, []);
    for (const [place, query] of queries.entries()) {
      const bits = this.#bitmapOf(query);
      const group = bits && call.selectWithin(call.tallyAt(depth), selection, bits);
      if (group === 0 || call.selectionCount(group) === 0) continue;
      part.keys.push(place);
      part.counts.push(call.selectionCount(group));
      this.#descend(common, part, group, depth, isWhole);
    }
    return part;
  }

  #bitmapOf(query: Query): number {
    this.#bitmaps ??= new Map();
    let bits = this.#bitmaps.get(query);
    if (bits === undefined) {
      const node = this.#binder.bind(query, 0);
      bits = node === NO_NODE || this.#fetcher.waiting ? 0 : this.#call.matchBitmap(node);
      this.#bitmaps.set(query, bits);
    }
    return bits;
  }

  /** `missing` as a field of its own, in which every document has that value. */
  #constant(common: Common): Source {
    this.#constants ??= new Map();
    const known = this.#constants.get(common);
    if (known) return known;
    const value = common.missing as Value;
    const key = keyOfValue(common.source.field, value);
    const column = this.#call.constantColumn();
    const keys = typeof key === "bigint" ? this.#call.constantKeys(key) : 0;
    const constant: Source = {
      size: 1,
      column: () => column,
      at: () => value,
      countBefore: (other: Key, including) => Number(key < other || (including && key === other)),
      keys: () => keys,
      planes: () => 0,
    };
    this.#constants.set(common, constant);
    return constant;
  }

  #partOf(aggregation: OfField, look: Look): Part {
    if (aggregation.kind === "metric") return this.#measures(aggregation, look);
    const call = this.#call;
    const { source, column, selection, depth } = look;
    const tally = call.tallyAt(depth);
    const planes = call.suitsPlanes(selection, source.size) ? source.planes(column) : 0;
    const entries = planes
      ? call.tallyPlanes(tally, selection, planes, source.size)
      : call.tallyColumn(tally, selection, column, source.size, true);
    if (entries === 0) return null;
    const part = emptyRows(aggregation.common, []);
    if (aggregation.kind === "terms") this.#terms(aggregation, look, part, tally, entries);
    else if (aggregation.kind === "histogram") this.#histogram(aggregation, look, part, tally, entries);
    else if (aggregation.kind === "ranges") this.#ranges(aggregation, look, part, tally);
    else if (look.isWhole) part.others = entries;
    else for (let entry = 0; entry < entries; entry++) this.#addValue(look, part, tally, entry);
    return part;
  }

  #measures(metric: Metric, { source, column, selection, depth }: Look): Measures | null {
    const call = this.#call;
    if (!isNumeric(metric.common.source.field) && call.columnStarts(column) !== 0) {
      // Only `value_count` takes strings, and a list of strings is a set to it.
      const tally = call.tallyAt(depth);
      const count = call.tallyCount(tally, 0, call.tallyColumn(tally, selection, column, source.size, true));
      return count === 0 ? null : { count, min: 0, max: 0, sum: { start: 0, digits: [] } };
    }
    const keys = sums(metric) ? source.keys(this.#fetcher) : 0;
    const count = call.measure(selection, column, keys, metric.common.source.field.type === "double");
    if (count === 0) return null;
    const start = call.sumStart();
    const digits: number[] = [];
    for (let digit = start, end = call.sumEnd(); digit < end; digit++) digits.push(call.sumDigit(digit));
    const { type } = metric;
    const min = type === "min" || type === "stats" ? source.at(call.leastOrdinal(), this.#fetcher) : 0;
    const max = type === "max" || type === "stats" ? source.at(call.greatestOrdinal(), this.#fetcher) : 0;
    return { count, min, max, sum: { start, digits } };
  }

  #terms(terms: Terms, look: Look, part: Buckets, tally: number, entries: number): void {
    const call = this.#call;
    const { common, size, order, minDocCount, admits, chosen } = terms;
    const { by, sign } = order[0];
    let kept = chosen?.flatMap((value) => this.#entryOf(keyOfValue(common.source.field, value), look.source, tally));
    let from = 0;
    let to = entries;
    if (admits) {
      const valueAt = (entry: number): Value => look.source.at(call.tallyOrdinal(tally, entry), this.#fetcher);
      kept = Array.from({ length: entries }, (_, entry) => entry).filter((entry) => admits(valueAt(entry)));
    } else if (entries > size && by === "_key" && minDocCount <= 1) {
      from = sign > 0 ? 0 : entries - size;
      to = from + size;
      part.others = call.tallyCount(tally, 0, entries) - call.tallyCount(tally, from, to);
    } else if (entries > size && look.isWhole && minDocCount > 0 && sign < 0 && isByCount(order)) {
      part.others = call.keepCommonest(tally, size, minDocCount);
      to = size;
    }
    const rows = kept?.length ?? to - from;
    for (let row = 0; row < rows; row++) {
      const entry = kept ? kept[row] : from + row;
      this.#addValue(look, part, tally, entry);
      if (common.subs.length > 0) call.setGroup(tally, row, entry, entry + 1);
    }
    if (common.subs.length > 0) this.#addSubs(common, look, part, tally, rows);
  }

  /** One entry, or none. */
  #entryOf(key: Key, source: Source, tally: number): number[] {
    const from = this.#call.entriesBefore(tally, source.countBefore(key, false, this.#fetcher));
    return from < this.#call.entriesBefore(tally, source.countBefore(key, true, this.#fetcher)) ? [from] : [];
  }

  #addValue({ source }: Look, part: Buckets, tally: number, entry: number): void {
    part.keys.push(source.at(this.#call.tallyOrdinal(tally, entry), this.#fetcher));
    part.counts.push(this.#call.tallyCount(tally, entry, entry + 1));
  }

  #histogram({ common, grid }: Histogram, look: Look, part: Buckets, tally: number, entries: number): void {
    const call = this.#call;
    const keys = look.source.keys(this.#fetcher);
    const isDouble = common.source.field.type === "double";
    const numberAt = (entry: number): number => call.numberAt(keys, call.tallyOrdinal(tally, entry), isDouble);
    for (let from = 0; from < entries; ) {
      const cell = grid.floor(grid.position(numberAt(from)));
      if (!Number.isFinite(grid.key(cell))) {
        throw queryError(`${quoted(common.name)} has no bucket for the value ${numberAt(from)}. Change its interval.`);
      }
      const next = grid.next(cell);
      const to = firstAfter(from, entries, (entry) => {
        const position = grid.position(numberAt(entry));
        return position >= next && position > cell;
      });
      call.setGroup(tally, part.keys.length, from, to);
      part.keys.push(cell);
      part.counts.push(call.tallyCount(tally, from, to));
      from = to;
    }
    this.#addSubs(common, look, part, tally, part.keys.length);
  }

  #ranges(ranges: Ranges, look: Look, part: Buckets, tally: number): void {
    const call = this.#call;
    const edges = this.#edgesOf(ranges, look.source);
    // Ranges may overlap, so each is dealt its documents alone.
    for (let place = 0; place < ranges.spans.length; place++) {
      const from = call.entriesBefore(tally, edges[2 * place]);
      const to = call.entriesBefore(tally, edges[2 * place + 1]);
      if (from >= to) continue;
      call.setGroup(tally, 0, from, to);
      part.keys.push(place);
      part.counts.push(call.tallyCount(tally, from, to));
      this.#addSubs(ranges.common, look, part, tally, 1);
    }
  }

  /** For each range, the ordinals from which and up to which it reaches. */
  #edgesOf(ranges: Ranges, source: Source): number[] {
    const isField = source !== this.#constants?.get(ranges.common);
    const edges =
      (isField && this.#edges?.get(ranges)) ||
      ranges.spans.flatMap(({ keys }) => {
        if (!keys) return [0, 0];
        const [least, greatest] = keys;
        return [
          least === undefined ? 0 : source.countBefore(least, false, this.#fetcher),
          greatest === undefined ? source.size : source.countBefore(greatest, true, this.#fetcher),
        ];
      });
    if (isField) this.#edges = (this.#edges ?? new Map()).set(ranges, edges);
    return edges;
  }

  /** Completes the part's last rows, whose groups have been set: a list may have counted its document twice in one. */
  #addSubs(common: Common, look: Look, part: Buckets, tally: number, groups: number): void {
    const call = this.#call;
    const { source, column, selection, depth, isWhole } = look;
    if (common.subs.length === 0 && call.columnStarts(column) === 0) return;
    call.fillGroups(tally, groups, selection, column, source.size);
    for (let index = 0; index < groups; index++) {
      const group = call.groupAt(tally, index);
      part.counts[part.counts.length - groups + index] = call.selectionCount(group);
      this.#descend(common, part, group, depth, isWhole);
    }
  }

  /** Adds the sub-aggregations of the part's next bucket, whose documents are `group`. */
  #descend({ name, subs }: Named, part: Buckets, group: number, depth: number, isWhole: boolean): void {
    for (let sub = 0; sub < subs.length; sub++) {
      const inner = this.aggregate(subs[sub], group, depth + 1, isWhole);
      part.subs[sub].push(inner);
      this.held += inner && "keys" in inner ? 1 + inner.keys.length : 1;
    }
    this.#split.reader.checkTime();
    if (this.held > LIMITS.workingBuckets) {
      throw queryError(
        `The sub-aggregations of ${quoted(name)} are past the limit of ${LIMITS.workingBuckets.toLocaleString("en-US")} ` +
          "buckets to work with. Narrow the query, or nest fewer fields that have many values.",
      );
    }
  }
}
