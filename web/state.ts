// All that the page shows follows from its address, so any view can be shared:
//
//   ?q=white+whale&is.title=Emma&in.price=10..20&sort=price:desc&page=2&chart=price&doc=emma:12

export interface Range {
  /** A number, or an ISO 8601 time. `from` is inside the range and `to` is not. */
  from: string;
  to: string;
}

export interface State {
  query: string;
  /** By field: the values of which a hit must have one. */
  values: Map<string, string[]>;
  ranges: Map<string, Range>;
  /** `field:asc` or `field:desc`. Absent: by score. */
  sort?: string;
  /** Counts from 1. */
  page: number;
  /** The field of the histogram, or the empty string for none. Absent: the page's own choice. */
  chart?: string;
  /** The id of the open document. */
  doc?: string;
}

/** The parts of the state that are to differ. A control may be older than the state, so it gives a function of it. */
export type Change = Partial<State> | ((state: State) => Partial<State>);

export function decodeState(search: string): State {
  const parameters = new URLSearchParams(search);
  const page = Number(parameters.get("page"));
  const state: State = {
    query: parameters.get("q") ?? "",
    values: new Map(),
    ranges: new Map(),
    sort: parameters.get("sort") || undefined,
    page: Number.isSafeInteger(page) && page > 1 ? page : 1,
    chart: parameters.get("chart") ?? undefined,
    doc: parameters.get("doc") ?? undefined,
  };
  for (const key of new Set(parameters.keys())) {
    if (key.startsWith("is.")) state.values.set(key.slice(3), [...new Set(parameters.getAll(key))]);
    if (!key.startsWith("in.")) continue;
    const [from, to = ""] = (parameters.get(key) as string).split("..");
    state.ranges.set(key.slice(3), { from, to });
  }
  return state;
}

export function encodeState({ query, values, ranges, sort, page, chart, doc }: State): string {
  const parameters = new URLSearchParams(query ? { q: query } : {});
  for (const [field, chosen] of values) for (const value of chosen) parameters.append(`is.${field}`, value);
  for (const [field, { from, to }] of ranges) parameters.set(`in.${field}`, `${from}..${to}`);
  for (const [key, value] of Object.entries({ sort, page: page > 1 ? page : undefined, chart, doc })) {
    if (value !== undefined) parameters.set(key, String(value));
  }
  return `?${parameters}`;
}

/** Chooses a value of a facet, or gives it up. */
export function setValue(field: string, value: string, isChosen: boolean): Change {
  return (state) => {
    const others = (state.values.get(field) ?? []).filter((other) => other !== value);
    const values = new Map(state.values).set(field, isChosen ? [...others, value] : others);
    if (!isChosen && others.length === 0) values.delete(field);
    return { values, page: 1 };
  };
}

/** Confines a field to a range, or frees it. */
export function setRange(field: string, range?: Range): Change {
  return (state) => {
    const ranges = new Map(state.ranges);
    if (range) ranges.set(field, range);
    else ranges.delete(field);
    return { ranges, page: 1 };
  };
}

export function noFilters(): Partial<State> {
  return { values: new Map(), ranges: new Map(), page: 1 };
}
