/** Throws in TypeScript if the search has run out of time. */
declare function checkTime(): void;

/** About a tenth of a millisecond. */
const STEPS_BETWEEN_CHECKS: u32 = 1 << 15;

let isTimed = false;
let steps: u32 = 0;

export function setTimed(timed: bool): void {
  isTimed = timed;
}

/** Every loop whose length the query or the documents decide reports its work here, in steps of a few nanoseconds. */
export function spend(work: u32): void {
  steps += work;
  if (steps < STEPS_BETWEEN_CHECKS) return;
  steps = 0;
  if (isTimed) checkTime();
}
