// The rules of matching, written as plainly as they are stated.

const normalised = (text, { foldAccents }) =>
  (foldAccents ? text.normalize("NFD").replace(/\p{M}/gu, "") : text).toLowerCase().replace(/\s+/g, " ").trim();

export function levenshtein(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(row[j] + Number(a[i] !== b[j]), row[j + 1] + 1, next[j] + 1));
    row = next;
  }
  return row[b.length];
}

export function jaroWinkler(a, b) {
  const reach = Math.max(0, Math.floor(Math.max(a.length, b.length) / 2) - 1);
  const taken = b.map(() => false);
  const left = a.filter((point, i) => {
    const j = b.findIndex((other, j) => other === point && !taken[j] && Math.abs(i - j) <= reach);
    if (j >= 0) taken[j] = true;
    return j >= 0;
  });
  const matches = left.length;
  if (matches === 0) return 0;
  const transpositions = Math.floor(b.filter((_, j) => taken[j]).filter((point, i) => point !== left[i]).length / 2);
  const jaro = (matches / a.length + matches / b.length + (matches - transpositions) / matches) / 3;
  let prefix = 0;
  while (prefix < Math.min(4, a.length, b.length) && a[prefix] === b[prefix]) prefix++;
  return jaro > 0.7 ? jaro + prefix * 0.1 * (1 - jaro) : jaro;
}

function jaccard(a, b) {
  const [left, right] = [a, b].map((text) => new Set(text.match(/[\p{L}\p{N}]+/gu)));
  const shared = [...left].filter((token) => right.has(token)).length;
  return left.size === 0 || right.size === 0 ? -1 : shared / (left.size + right.size - shared);
}

const dayOf = (text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) / 86_400_000 : Number.NaN);

const AGREES = {
  exact: (a, b) => a === b,
  levenshtein: (a, b, { max }) => levenshtein([...a], [...b]) <= max,
  jaro_winkler: (a, b, { min }) => jaroWinkler([...a], [...b]) >= min - 1e-9,
  jaccard: (a, b, { min }) => jaccard(a, b) >= min - 1e-9,
  number: (a, b, { max }) => Math.abs(Number(a) - Number(b)) <= max + 1e-9,
  date: (a, b, { max }) => Math.abs(dayOf(a) - dayOf(b)) <= max,
};

const valuesOf = (value, field) =>
  [value ?? []]
    .flat()
    .map((item) => normalised(String(item), field))
    .filter((text) => text !== "");

/** Every pair's score, in the order of the batch and then of the reference. With no batch, each record meets those before it. */
export function naivePairs(reference, batch, { threshold, fields }) {
  const left = reference.map((doc) => fields.map((field) => valuesOf(doc[field.name], field)));
  return (batch ?? reference).flatMap((record, place) => {
    const right = fields.map((field) => valuesOf(record[field.batchName ?? field.name], field));
    return reference.slice(0, batch ? undefined : place).flatMap((doc, d) => {
      const parts = fields.map((field, f) => {
        const agrees = (level) => left[d][f].some((a) => right[f].some((b) => AGREES[level.comparator](a, b, level)));
        return Math.max(0, ...(field.levels ?? [field]).filter(agrees).map(({ weight }) => weight));
      });
      const score = Number(parts.reduce((a, b) => a + b).toFixed(9));
      return score >= threshold - 1e-9 ? { referenceId: doc.id, batchId: record.id, score, parts } : [];
    });
  });
}
