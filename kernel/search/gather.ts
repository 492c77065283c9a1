// Proposes the documents of many sparse lists together. Letting each lead in turn would probe every list for every
// posting; here each posting is added once to its document's sum, a window of documents at a time.
import { Span, span } from "../buffer";
import { borrowSpan, zero } from "./arena";
import { docs, finishBatch, mostLeft, needed, ranking, sums } from "./batch";
import { Bound, bound } from "./bounds";
import { spend } from "./clock";
import { scope } from "./node";
import { lanesOf, MANY_DOCUMENTS, Presence, presenceOf, reaching, withPresence } from "./presence";

/** The sums of a window stay in the processor's first cache. */
const WINDOW: u32 = 8192;
/** All lists at their most come to so many steps. The rest of 15 bits is for rounding each of them up. */
const STEPS: f32 = 24000;
export const MOST_GATHERED: u32 = 4000;

const window = span<u16>(WINDOW);

/** Proposes for the bounds that count as having led, which are all sparse and optional. */
export function gather(): void {
  const lists = ranking.led;
  let total: f32 = 0;
  for (let i: u32 = 0; i < lists; i++) total += bound(i).most;
  const rest = mostLeft();
  const step = max(total + rest, f32.MIN_NORMAL_VALUE * STEPS) / STEPS;
  const dense = presenceOf(ranking.led, rest, step);
  const next = borrowSpan<u32>(lists);
  zero(next.address, 4 * lists);
  for (let first: u32 = 0; first < scope.documents && needed() <= total + rest; first += WINDOW) {
    zero(window.address, 2 * WINDOW);
    for (let i: u32 = 0; i < lists; i++) next.set(i, addWindow(bound(i), next.get(i), first, step));
    proposeWindow(first, step, rest, dense);
  }
}

/** Adds a list's postings in the window, from this one on, and returns the first after it. */
function addWindow(source: Bound, start: u32, first: u32, step: f32): u32 {
  const listDocs = source.list.docs;
  const impacts = source.list.impacts;
  const scale = u32(ceil((source.scale / step) * 256));
  const constant = u32(ceil(source.constant / step)) + 1;
  const steps = changetype<Span<u16>>(window.address - 2 * first);
  let i = start;
  for (let doc = listDocs.get(i); doc < first + WINDOW; doc = listDocs.get(++i)) {
    steps.set(doc, steps.get(doc) + u16(constant + ((scale * impacts.get(i)) >> 8)));
  }
  spend(i - start + 1);
  return i;
}

function proposeWindow(first: u32, step: f32, rest: f32, dense: Presence): void {
  const steps = window;
  for (let at: u32 = 0; at < WINDOW; ) {
    const least = lanesOf((needed() - rest) / step);
    const leastInAll = lanesOf(needed() / step);
    const size = ranking.batchSize;
    let count: u32 = 0;
    for (; at < WINDOW && count < size; at += 64) {
      let passing = inline.always(reaching(steps.from(at), least));
      if (popcnt(passing) >= MANY_DOCUMENTS && dense.count > 0) {
        passing &= reaching(withPresence(dense, (first + at) >> 6, steps.from(at)), leastInAll);
      }
      for (; passing !== 0; passing &= passing - 1, count++) {
        const place = at + u32(ctz(passing));
        docs.set(count, first + place);
        sums.set(count, step * f32(i32(steps.get(place))));
      }
    }
    finishBatch(count, rest, 0);
  }
}
