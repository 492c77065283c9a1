/** A generator like `Math.random`, from a seed. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };
}

export const FAULTS = ["error", "lost reply", "late arrival", "stall", "crash"];

/**
 * Runs actors one storage call at a time, in an order drawn from a seed. Call number `at` meets `fault`; from there the
 * order is drawn afresh, and further faults are rare but possible.
 */
export class Scheduler {
  calls = 0;
  nowMs = 1_800_000_000_000;
  waiting = [];

  constructor(seed, { at = Number.POSITIVE_INFINITY, fault = undefined } = {}) {
    Object.assign(this, { seed, at, fault, random: seeded(seed) });
  }

  /** Resolves when it is the actor's turn, with the fault that this call is to meet, if any. */
  turn(actor) {
    return new Promise((resume) => this.waiting.push({ actor, resume, dueMs: 0 }));
  }

  sleep(ms) {
    return new Promise((resume) => this.waiting.push({ resume, dueMs: this.nowMs + ms, asleep: true }));
  }

  /** Runs until every actor has ended or crashed, checking `invariant` after each step. */
  async run(invariant) {
    let last = -1;
    for (;;) {
      await new Promise(setImmediate);
      invariant();
      if (this.waiting.length === 0) return;
      if (this.calls > 20_000) throw new Error("The actors are making no progress.");
      this.nowMs = Math.max(this.nowMs + 1, Math.min(...this.waiting.map(({ dueMs }) => dueMs)));
      const due = this.waiting.filter(({ dueMs }) => dueMs <= this.nowMs);
      // Bursts by one actor reach orders that an even shuffle almost never does.
      const again = this.random() < 0.6 && due.find(({ actor }) => actor === last);
      const next = again || due[Math.floor(this.random() * due.length)];
      this.waiting.splice(this.waiting.indexOf(next), 1);
      last = next.actor ?? -1;
      const fault = next.asleep ? undefined : this.nextFault();
      if (fault === "stall")
        this.waiting.push({ ...next, asleep: true, dueMs: this.nowMs + 1000 ** this.random() * 5 });
      else if (fault !== "crash") next.resume(fault);
    }
  }

  nextFault() {
    const call = this.calls++;
    if (call === this.at) {
      this.random = seeded(this.seed * 7919 + call * FAULTS.length + FAULTS.indexOf(this.fault));
      return this.fault;
    }
    if (this.random() < 0.03) return "stall";
    return call > this.at && this.random() < 0.03 ? FAULTS[Math.floor(this.random() * FAULTS.length)] : undefined;
  }
}
