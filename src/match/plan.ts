// Chooses the fields to probe in one split. Any choice that leaves the others short of the threshold finds every pair,
// so the estimates here decide only the time taken. Costs are in nanoseconds, roughly.

export interface FieldEstimate {
  /** Its best level's. */
  weight: number;
  /** The share of all pairs that agree on it. */
  share: number;
  /** Of finding which of its distinct values agree. Infinite if its values are not at hand. */
  joinCost: number;
  /** Of comparing one pair's values. */
  checkCost: number;
}

export interface Plan {
  probed: FieldEstimate[];
  /** Infinite if the fields at hand cannot narrow the search. */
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

/** Starts from probing every field, and leaves out the one that saves most for as long as one does. */
export function choosePlan(fields: FieldEstimate[], least: number, records: number, documents: number): Plan {
  const planOf = (probed: FieldEstimate[]): Plan => ({
    probed,
    cost: costOf(fields, probed, least, records, documents),
  });
  let best = planOf(fields.filter(({ joinCost }) => Number.isFinite(joinCost)));
  for (let last: Plan | undefined; best !== last; ) {
    last = best;
    for (const field of last.probed) {
      const plan = planOf(last.probed.filter((other) => other !== field));
      if (plan.cost < best.cost) best = plan;
    }
  }
  return best;
}

/** The fields that are not probed, those that rule out most for their cost first. */
export function checkOrder<Field extends FieldEstimate>(fields: Field[], probed: FieldEstimate[]): Field[] {
  const yieldOf = ({ weight, share, checkCost }: Field): number => (weight * (1 - share)) / checkCost;
  return fields.filter((field) => !probed.includes(field)).sort((a, b) => yieldOf(b) - yieldOf(a));
}

function costOf(
  fields: FieldEstimate[],
  probed: FieldEstimate[],
  least: number,
  records: number,
  documents: number,
): number {
  const checked = checkOrder(fields, probed);
  const unprobed = checked.reduce((sum, { weight }) => sum + weight, 0);
  if (unprobed >= least) return Number.POSITIVE_INFINITY;
  const pairs = records * documents;
  let cost = 0;
  let rest = unprobed;
  // As the kernel does for each record, with that record's own postings.
  for (const { weight, share, joinCost } of probed.toSorted((a, b) => b.share * a.weight - a.share * b.weight)) {
    cost += joinCost;
    if (rest + weight < least) rest += weight;
    else cost += documents * INVERT_COST + pairs * share * POSTING_COST;
  }
  const checks = checked.reduceRight((later, { checkCost }) => checkCost + LATER_CHECKS * later, 0);
  return cost + pairs * chanceOfReaching(probed, least - unprobed) * (CANDIDATE_COST + checks);
}

/** If fields agreed independently of each other. */
function chanceOfReaching(fields: FieldEstimate[], needed: number): number {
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
