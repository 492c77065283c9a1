// The naive twin of the engine. It keeps every document as arrays of tokens, and scores each one for each clause.
const K1 = 1.2;
const B = 0.75;
/** In a clause's list of scores, a document that does not match. */
const MISS = -1;

export const tokensOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const idfOf = (documents, holders) => Math.log(1 + (documents - holders + 0.5) / (holders + 0.5));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const listOf = (value) => [value ?? []].flat().filter((item) => item !== null);
const compare = (a, b) => (typeof a === "string" ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : a - b);

/** `records` are the live documents in input order, each with an `id`. */
export function modelOf(records, schema) {
  const fields = new Map([["_id", { values: records.map(({ id }) => [id]) }]]);
  for (const [name, field] of Object.entries(schema.fields)) {
    const values = records.map((record) => listOf(record[name]));
    fields.set(name, (field.type ?? field) === "text" ? textField(values) : { values });
  }
  return { ids: records.map(({ id }) => id), fields };
}

function textField(values) {
  const tokens = values.map((texts) => texts.map(tokensOf));
  const lengths = tokens.map((lists) => sum(lists.map((list) => list.length)));
  const counts = tokens.map((lists) => {
    const count = new Map();
    for (const token of lists.flat()) count.set(token, (count.get(token) ?? 0) + 1);
    return count;
  });
  const documents = values.filter((texts) => texts.length > 0).length;
  const words = counts.map((count) => [...count.keys()]);
  return { values, tokens, lengths, counts, words, documents, average: sum(lengths) / documents };
}

/** Every match of a DSL clause, as `{ id, score }`, best first and then in input order. */
export function naiveSearch(model, query, filter = { match_all: {} }) {
  const allowed = scoresOf(model, filter);
  return scoresOf(model, query)
    .flatMap((score, doc) => (score === MISS || allowed[doc] === MISS ? [] : { id: model.ids[doc], score }))
    .sort((a, b) => b.score - a.score);
}

function scoresOf(model, query) {
  const [[kind, body]] = Object.entries(query);
  if (kind in CLAUSES) return boosted(CLAUSES[kind](model, body), body.boost);
  const [[name, given]] = Object.entries(body);
  const options = typeof given === "object" ? given : { query: given, value: given };
  return boosted(FIELD_CLAUSES[kind](fieldNamed(model, name), options), options.boost);
}

function fieldNamed({ fields }, name) {
  return fields.get(name) ?? { values: fields.get(name.replace(/\.keyword$/, "")).values };
}

const boosted = (scores, boost = 1) => scores.map((score) => (score === MISS ? MISS : score * boost));
const where = (lists, test) => lists.map((list) => (list.some(test) ? 1 : MISS));
const hitsAt = (clauses, doc) => clauses.map((scores) => scores[doc]).filter((score) => score !== MISS);
/** What a prefix, wildcard or range looks through. */
const termsOf = (field) => field.words ?? field.values;

function atLeast(least, clauses, documents) {
  return documents.map((_, doc) => (hitsAt(clauses, doc).length >= least ? sum(hitsAt(clauses, doc)) : MISS));
}

const CLAUSES = {
  match_all: ({ ids }) => ids.map(() => 1),
  match_none: ({ ids }) => ids.map(() => MISS),
  constant_score: (model, { filter }) => scoresOf(model, filter).map((score) => (score === MISS ? MISS : 1)),
  exists: (model, { field }) => where(fieldNamed(model, field).values, () => true),
  ids: (model, { values }) => CLAUSES.terms(model, { _id: values }),
  terms(model, { boost: _, ...rest }) {
    const [[name, values]] = Object.entries(rest);
    const wanted = new Set(values);
    return where(fieldNamed(model, name).values, (value) => wanted.has(value));
  },
  dis_max(model, { queries, tie_breaker = 0 }) {
    const clauses = queries.map((query) => scoresOf(model, query));
    return model.ids.map((_, doc) => {
      const [best = MISS, ...rest] = hitsAt(clauses, doc).sort((a, b) => b - a);
      return best + tie_breaker * sum(rest);
    });
  },
  bool(model, body) {
    const [must, should, filter, mustNot] = ["must", "should", "filter", "must_not"].map((role) =>
      (body[role] ?? []).map((query) => scoresOf(model, query)),
    );
    const required = [...must, ...filter];
    const least = body.minimum_should_match || Number(should.length > 0 && required.length === 0);
    return atLeast(least, should, model.ids).map((optional, doc) => {
      const isOut = hitsAt(required, doc).length < required.length || hitsAt(mustNot, doc).length > 0;
      return isOut || optional === MISS ? MISS : sum(hitsAt(must, doc)) + optional;
    });
  },
};

const FIELD_CLAUSES = {
  term: (field, { value }) => where(field.values, (held) => held === value),
  prefix: (field, { value }) => where(termsOf(field), (term) => term.startsWith(value)),
  wildcard(field, { value }) {
    const pattern = new RegExp(`^${value.replaceAll("?", ".").replaceAll("*", ".*")}$`, "su");
    return where(termsOf(field), (term) => pattern.test(term));
  },
  range: (field, { gt, gte, lt, lte }) =>
    where(
      termsOf(field),
      (term) =>
        (gt === undefined || compare(term, gt) > 0) &&
        (gte === undefined || compare(term, gte) >= 0) &&
        (lt === undefined || compare(term, lt) < 0) &&
        (lte === undefined || compare(term, lte) <= 0),
    ),
  match(field, { query, operator, minimum_should_match = 1 }) {
    const words = tokensOf(query).map((word) => wordScores(field, word, idfOf(field.documents, holders(field, word))));
    const least = operator === "and" ? words.length : Math.min(words.length, minimum_should_match);
    return atLeast(Math.max(1, least), words, field.values);
  },
  match_phrase(field, { query, slop = 0 }) {
    const words = tokensOf(query);
    const idf = sum(words.map((word) => idfOf(field.documents, holders(field, word))));
    const frequencyIn = slop > 0 && words.length > 1 ? sloppyFrequency : exactFrequency;
    return field.tokens.map((lists, doc) => {
      if (!words.every((word) => field.counts[doc].has(word))) return MISS;
      return bm25(field, doc, idf, sum(lists.map((tokens) => frequencyIn(tokens, words, slop))));
    });
  },
  fuzzy: fuzzyScores,
};

const holders = (field, word) => field.counts.filter((count) => count.has(word)).length;
const wordScores = (field, word, idf) => field.counts.map((count, doc) => bm25(field, doc, idf, count.get(word)));

function bm25({ lengths, average }, doc, idf, tf) {
  return tf > 0 ? (idf * tf * (K1 + 1)) / (tf + K1 * (1 - B + (B * lengths[doc]) / average)) : MISS;
}

function exactFrequency(tokens, words) {
  return tokens.filter((_, start) => words.every((word, offset) => tokens[start + offset] === word)).length;
}

/**
 * Lucene's rule. Each word of the phrase has a cursor on its positions, less its place in the phrase. The last cursor
 * moves until it passes another, and the least distance between first and last on the way is one occurrence.
 */
function sloppyFrequency(tokens, words, slop) {
  const cursors = words.map((word, offset) => ({
    word,
    offset,
    places: tokens.flatMap((token, place) => (token === word ? place : [])),
    at: words.slice(0, offset).filter((earlier) => earlier === word).length,
  }));
  const position = ({ places, at, offset }) => places[at] - offset;
  const byPosition = (a, b) => position(a) - position(b) || a.offset - b.offset;
  const isSpent = () => cursors.some(({ places, at }) => at >= places.length);
  const distanceFrom = (cursor) => Math.max(...cursors.map(position)) - position(cursor);
  const step = (cursor) => {
    cursor.at++;
    const twin = cursors.find((other) => other !== cursor && other.word === cursor.word && other.at === cursor.at);
    if (twin && !isSpent()) step([cursor, twin].sort(byPosition)[0]);
  };
  let frequency = 0;
  while (!isSpent()) {
    const [last, next] = cursors.toSorted(byPosition);
    const limit = position(next);
    let distance = distanceFrom(last);
    for (step(last); !isSpent() && position(last) <= limit; step(last))
      distance = Math.min(distance, distanceFrom(last));
    if (distance <= slop) frequency += 1 / (1 + distance);
  }
  return frequency;
}

/**
 * Each variant scores with the idf of the commonest, over one more than its distance, and a document takes its best.
 * The word itself gains the most that another variant could score.
 */
function fuzzyScores(field, { value, fuzziness, prefix_length = 0, transpositions = true }) {
  const start = [...value].slice(0, prefix_length).join("");
  const variants = [...new Set(termsOf(field).flat())]
    .filter((term) => term.startsWith(start) && Math.abs(term.length - value.length) <= 2 * fuzziness)
    .map((term) => [term, editDistance(term.slice(start.length), value.slice(start.length), transpositions)])
    .filter(([, distance]) => distance <= fuzziness);
  const idf = field.words && idfOf(field.documents, Math.max(...variants.map(([term]) => holders(field, term))));
  const clauses = variants.map(([term, distance]) => {
    const scores = field.words ? wordScores(field, term, idf) : where(field.values, (held) => held === term);
    const gain = field.words && distance === 0 && variants.length > 1 ? (idf * (K1 + 1)) / 2 : 0;
    return scores.map((score) => (score === MISS ? MISS : score / (1 + distance) + gain));
  });
  return field.values.map((_, doc) => Math.max(MISS, ...hitsAt(clauses, doc)));
}

function editDistance([...a], [...b], transpositions) {
  const d = Array.from({ length: a.length + 1 }, (_, i) => Array.from({ length: b.length + 1 }, (_, j) => i + j));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      d[i][j] = Math.min(d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      const isSwap = transpositions && i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (isSwap) d[i][j] = Math.min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d[a.length][b.length];
}
