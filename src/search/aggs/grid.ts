// Where the buckets of a histogram begin.
import { add, instantOf, startOf, type Zone } from "../../query/date-math.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../schema/dates.ts";

/** Cuts a line of positions into cells. A cell is named by the position at which it starts. */
export interface Grid {
  /** No cell is wider. */
  widest: number;
  position(value: number): number;
  floor(position: number): number;
  next(cell: number): number;
  /** The key of a cell's bucket. */
  key(cell: number): number;
}

const LENGTHS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const UNITS = new Map(
  Object.entries({
    second: "s",
    minute: "m",
    hour: "h",
    day: "d",
    week: "w",
    month: "M",
    quarter: "q",
    year: "y",
  }).flatMap(([name, unit]) => [name, `1${unit}`].map((spelling) => [spelling, unit])),
);
const MOST_DAYS: Record<string, number> = { d: 1, w: 7, M: 31, q: 92, y: 366 };

export function calendarUnit(interval: string): string | undefined {
  return UNITS.get(interval);
}

/** The milliseconds of `90m` or `-6h`. */
export function durationOf(text: string): number | undefined {
  const match = /^([+-]?\d{1,15})(ms|s|m|h|d)$/.exec(text);
  const length = match ? Number(match[1]) * LENGTHS[match[2]] : undefined;
  return Number.isSafeInteger(length) ? length : undefined;
}

export function numberGrid(interval: number, offset: number): Grid {
  return {
    widest: 1,
    position: (value) => (value - offset) / interval,
    floor: (position) => Math.floor(position) + 0,
    next: (cell) => cell + 1,
    key: (cell) => cell * interval + offset,
  };
}

function dateGrid(offset: number, widest: number, floor: Grid["floor"], next: Grid["next"]): Grid {
  return { widest, position: (value) => value - offset, floor, next, key: (cell) => cell + offset };
}

/** A cell starts whenever the zone's clocks show a multiple of the length, or jump forward over one. */
export function fixedGrid(length: number, offset: number, zone: Zone): Grid {
  const startBy = (instant: number, ahead: number): number => Math.floor((instant + ahead) / length) * length - ahead;
  function floor(instant: number): number {
    const ahead = zone(instant);
    const start = startBy(instant, ahead);
    const change = changeBetween(zone, start, instant);
    if (change === undefined) return start;
    return startBy(change, ahead) + ahead >= change + zone(change - 1) ? change : floor(change - 1);
  }
  function next(instant: number): number {
    const end = startBy(instant, zone(instant)) + length;
    const change = changeBetween(zone, instant, end);
    return change === undefined ? end : floor(change) === change ? change : next(change);
  }
  return dateGrid(offset, length + Math.min(length, DAY), floor, next);
}

/** The instant, after `from` and up to `to`, at which the zone's clocks change, if they differ at the two. */
function changeBetween(zone: Zone, from: number, to: number): number | undefined {
  const last = zone(to);
  if (!(Math.abs(zone(from) - last) > 0)) return undefined;
  while (to - from > 1) {
    const middle = from + Math.floor((to - from) / 2);
    if (zone(middle) === last) to = middle;
    else from = middle;
  }
  return to;
}

/** A day or more starts when the zone's clocks first reach its midnight. */
export function calendarGrid(unit: string, offset: number, zone: Zone): Grid {
  if (!(unit in MOST_DAYS)) return fixedGrid(LENGTHS[unit], offset, zone);
  function startAfter(instant: number, steps: number): number {
    const clock = instant + zone(instant);
    if (unit !== "q") return instantOf(add(startOf(clock, unit), steps, unit), zone);
    return instantOf(add(startOf(clock, "M"), 3 * steps - (new Date(clock).getUTCMonth() % 3), "M"), zone);
  }
  function floor(instant: number): number {
    // Clocks that go back over midnight show the old day again, inside the new one.
    const following = startAfter(instant, 1);
    return following <= instant ? following : startAfter(instant, 0);
  }
  return dateGrid(offset, (MOST_DAYS[unit] + 1) * DAY, floor, (cell) => startAfter(cell, 1));
}

/** The first index after `from` that passes, or `end`. All later ones pass too. Near ones are found soonest. */
export function firstAfter(from: number, end: number, passes: (index: number) => boolean): number {
  let step = 1;
  for (; from + step < end && !passes(from + step); step *= 2) from += step;
  let to = Math.min(from + step, end);
  while (to - from > 1) {
    const middle = (from + to) >>> 1;
    if (passes(middle)) to = middle;
    else from = middle;
  }
  return to;
}
