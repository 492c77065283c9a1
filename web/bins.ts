// The edges of a histogram's bars. The same edges count the bars and filter by them, so the two always agree.

const MOST_BARS = 48;
const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const MONTH = 30.44 * DAY;
const TIME_STEPS = [1, 10, 100, 500, ...[1, 5, 15].map((n) => n * SECOND), ...[1, 5, 15].map((n) => n * MINUTE)];
const DAY_STEPS = [HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY, 7 * DAY];
/** The first Monday of 1970, from which weeks are counted. */
const MONDAY = 4 * DAY;

/** Round, rising numbers, from one that is at most `min` to one that is above `max`. */
export function numberEdges(min: number, max: number, isWhole: boolean): number[] {
  // A finer step than a trillionth of the values would be lost in rounding.
  const least = Math.max(max / MOST_BARS - min / MOST_BARS, Math.abs(max) / 1e12, isWhole ? 1 : 1e-300);
  const step = roundStep(min === max ? Math.max(least, isWhole ? 1 : Math.abs(max) / 100 || 1) : least);
  return edgesAround(min, max, Math.floor(min / step), (i) => Number((i * step).toPrecision(15)));
}

/** The same in milliseconds, at the starts of hours, days, weeks, months or years in UTC. */
export function dateEdges(min: number, max: number): number[] {
  const least = (max - min) / MOST_BARS;
  // Dates that have no time of day would leave most of the bars of a day empty.
  const steps =
    min % DAY === 0 && max % DAY === 0 ? DAY_STEPS.filter((step) => step >= DAY) : [...TIME_STEPS, ...DAY_STEPS];
  const step = steps.find((candidate) => candidate >= least);
  if (step) return edgesAround(min, max, Math.floor((min - MONDAY) / step), (i) => MONDAY + i * step);
  const months = [1, 3, 6].find((n) => n * MONTH >= least) ?? 12 * roundStep(Math.max(1, least / (12 * MONTH)));
  const first = new Date(min);
  const month = 12 * first.getUTCFullYear() + first.getUTCMonth();
  return edgesAround(min, max, Math.floor(month / months), (i) => new Date(0).setUTCFullYear(0, i * months));
}

/** The least of 1, 2 and 5 times a power of ten that is not below a number. */
function roundStep(least: number): number {
  const power = Math.floor(Math.log10(least));
  return [1, 2, 5, 10, 20].map((digit) => Number(`${digit}e${power}`)).find((step) => step >= least) as number;
}

function edgesAround(min: number, max: number, guess: number, edgeAt: (i: number) => number): number[] {
  let i = guess + 1;
  while (edgeAt(i) > min) i--;
  const edges = [edgeAt(i)];
  while (edgeAt(i) <= max) edges.push(edgeAt(++i));
  return edges;
}
