import { loadAnalyzers } from "../analysis/analyzer.ts";
import type { Contents, FieldTotals, SplitEntry } from "../catalog/types.ts";
import type { Schema } from "../schema/types.ts";
import type { Reader } from "../split/reader.ts";
import { Split } from "../split/split.ts";
import type { Fetcher } from "../storage/fetcher.ts";

export type SnapshotContents = Pick<Contents, "schema" | "splits"> & { version?: number };

/** The splits of one version, open for searching. A version that is not published yet has the number 0. */
export class Snapshot {
  readonly reader: Reader;
  readonly schema: Schema;
  readonly version: number;
  readonly splits: Split[];
  /** Live documents. */
  readonly documents: number;
  /** By text field, over the whole index. */
  readonly totals = new Map<string, FieldTotals>();
  /** Whether some splits overlap in input order, so that a tie between them takes their sequence numbers. */
  readonly isInterleaved: boolean;
  #users = 1;

  /** Splits that are unchanged since `previous` are shared with it, and keep what is cached of them. */
  static async open(
    reader: Reader,
    contents: SnapshotContents,
    previous?: Snapshot,
    fetcher: Fetcher = reader.fetcher(),
  ): Promise<Snapshot> {
    const { schema, splits: entries } = contents;
    const known = new Map(previous?.splits.map((split) => [identityOf(split.entry), split]));
    const splits = entries.map((entry) => known.get(identityOf(entry))?.share());
    try {
      await loadAnalyzers(Object.values(schema.fields).flatMap(({ analyzer }) => analyzer ?? []));
      await fetcher.until(() => {
        for (const [i, entry] of entries.entries()) splits[i] ??= Split.open(reader, entry, schema, fetcher);
      });
    } catch (error) {
      for (const split of splits) split?.release();
      throw error;
    }
    return new Snapshot(reader, contents, splits as Split[]);
  }

  private constructor(reader: Reader, { schema, version = 0 }: SnapshotContents, splits: Split[]) {
    this.reader = reader;
    this.schema = schema;
    this.version = version;
    this.splits = splits;
    this.documents = splits.reduce((sum, split) => sum + split.live, 0);
    for (const { entry } of splits) {
      for (const [field, { documents, tokens }] of Object.entries(entry.totals)) {
        const sum = this.totals.get(field) ?? { documents: 0, tokens: 0 };
        this.totals.set(field, { documents: sum.documents + documents, tokens: sum.tokens + tokens });
      }
    }
    const spans = splits
      .map(({ entry: { sequence: s } }) => [s.base + s.first, s.base + s.last])
      .sort((a, b) => a[0] - b[0]);
    this.isInterleaved = spans.some(([first], i) => i > 0 && first <= spans[i - 1][1]);
  }

  /** Keeps it open, across awaits, until a matching `release`. */
  hold(): this {
    this.#users++;
    return this;
  }

  release(): void {
    if (--this.#users === 0) for (const split of this.splits) split.release();
  }
}

function identityOf({ name, deletes, sequence }: SplitEntry): string {
  return `${name} ${deletes?.name} ${sequence.base}`;
}

/** Opens a snapshot for the length of one piece of work. */
export async function withSnapshot<Result>(
  reader: Reader,
  contents: SnapshotContents,
  work: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  const snapshot = await Snapshot.open(reader, contents);
  try {
    return await work(snapshot);
  } finally {
    snapshot.release();
  }
}
