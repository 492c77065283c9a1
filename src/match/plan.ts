// Chooses the levels to probe in one split. Any choice that leaves the others short of the threshold finds every pair,
// so the estimates here decide only the time taken. Costs are in nanoseconds, roughly.

export interface LevelEstimate {
  weight: number;
  /** The share of all pairs that agree on it. */
  share: number;
  /** Of finding which of its distinct values agree. 0 if that is done, and infinite if its values are not at hand. */
  joinCost: number;
  /** Of comparing one pair's values. */
  checkCost: number;
}

/** A field's levels, in order of rising weight. */
export type FieldEstimate = LevelEstimate[];

export interface Plan {
  /** For each field, how many of its lowest levels are checked on candidates. The others are probed. */
  checkedLevels: number[];
  /** Infinite if the fields at hand cannot narrow the search. */
  cost: number;
}

/** The checked or the probed levels of a field, taken together. */
interface Part {
  field: number;
  weight: number;
  share: number;
  cost: number;
}

/** For each posting that is walked, with the columns that it is then tested against. */
const POSTING_COST = 8;
/** For each document of a split, to make a field's postings. */
const INVERT_COST = 4;
const CANDIDATE_COST = 20;
/** Most candidates fail their first check, so a later one costs this much of the one before. */
const LATER_CHECKS = 0.4;
/** The chances of sums are worked out in so many steps up to the weight needed. */
const STEPS = 48;

/** Starts from probing all that it can, and takes the step back that saves most for as long as one does. */
export function choosePlan(fields: FieldEstimate[], least: number, records: number, documents: number): Plan {
  const planOf = (checkedLevels: number[]): Plan => ({
    checkedLevels,
    cost: costOf(fields, checkedLevels, least, records, documents),
  });
  let best = planOf(fields.map((levels) => (Number.isFinite(levels[0].joinCost) ? 0 : levels.length)));
  for (let last: Plan | undefined; best !== last; ) {
    last = best;
    for (const [field, levels] of fields.entries()) {
      for (let checked = last.checkedLevels[field] + 1; checked <= levels.length && levels[0].joinCost > 0; checked++) {
        const plan = planOf(last.checkedLevels.with(field, checked));
        if (plan.cost < best.cost) best = plan;
      }
    }
  }
  return best;
}

/** The fields that have checked levels, those that rule out most for their cost first. */
export function checkOrder(fields: FieldEstimate[], checkedLevels: number[]): Part[] {
  const yieldOf = ({ weight, share, cost }: Part): number => (weight * (1 - share)) / cost;
  return fields
    .flatMap((levels, field) => partOf(field, levels.slice(0, checkedLevels[field]), 0, "checkCost"))
    .sort((a, b) => yieldOf(b) - yieldOf(a));
}

function partOf(field: number, levels: LevelEstimate[], base: number, kind: "joinCost" | "checkCost"): Part[] {
  if (levels.length === 0) return [];
  const share = Math.max(...levels.map((level) => level.share));
  const cost = levels.reduce((sum, level) => sum + level[kind], 0);
  return [{ field, weight: levels[levels.length - 1].weight - base, share, cost }];
}

function costOf(
  fields: FieldEstimate[],
  checkedLevels: number[],
  least: number,
  records: number,
  documents: number,
): number {
  const checked = checkOrder(fields, checkedLevels);
  const unprobed = checked.reduce((sum, { weight }) => sum + weight, 0);
  if (unprobed >= least) return Number.POSITIVE_INFINITY;
  const probed = fields.flatMap((levels, field) => {
    const count = checkedLevels[field];
    return partOf(field, levels.slice(count), count === 0 ? 0 : levels[count - 1].weight, "joinCost");
  });
  const pairs = records * documents;
  let total = 0;
  let rest = unprobed;
  // As the kernel does for each record, with that record's own postings.
  for (const { weight, share, cost } of probed.sort((a, b) => b.share * a.weight - a.share * b.weight)) {
    total += cost;
    if (rest + weight < least) rest += weight;
    else total += documents * INVERT_COST + pairs * share * POSTING_COST;
  }
  const checks = checked.reduceRight((later, { cost }) => cost + LATER_CHECKS * later, 0);
  return total + pairs * chanceOfReaching(probed, least - unprobed) * (CANDIDATE_COST + checks);
}

/** If fields agreed independently of each other. */
function chanceOfReaching(fields: Part[], needed: number): number {
  const chances = new Array<number>(STEPS + 1).fill(0);
  chances[0] = 1;
  for (const { weight, share } of fields) {
    const steps = Math.ceil((weight * STEPS) / needed);
    for (let sum = STEPS - 1; steps > 0 && sum >= 0; sum--) {
      chances[Math.min(STEPS, sum + steps)] += chances[sum] * share;
      chances[sum] *= 1 - share;
    }
  }
  return chances[STEPS];
}
