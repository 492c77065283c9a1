/** Time and chance, passed in so that a seeded simulation can replay any run. */
export interface Timing {
  /** Milliseconds since 1970. */
  clock?: () => number;
  /** Like `Math.random`. */
  randomness?: () => number;
  sleep?: (ms: number) => Promise<void>;
}

const LONGEST_WAIT_MS = 2000;

/** Waits a random time of up to `firstMs`, doubled for each earlier attempt, so that rivals drift apart. */
export function backOff(attempt: number, firstMs: number, timing: Timing = {}): Promise<void> {
  const ms = (timing.randomness ?? Math.random)() * Math.min(LONGEST_WAIT_MS, firstMs * 2 ** attempt);
  return timing.sleep ? timing.sleep(ms) : new Promise((resolve) => setTimeout(resolve, ms));
}
