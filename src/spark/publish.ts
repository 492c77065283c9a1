// The driver's last steps of a write. They are given one result for each task that Spark reports as successful, in order.
import { publishAdd } from "../build/add.ts";
import { publishBuild } from "../build/build.ts";
import { adopt, type Ingested } from "../build/ingest.ts";
import { Places } from "../build/places.ts";
import type { BuildReport } from "../build/report.ts";
import { Workspace } from "../build/workspace.ts";
import { auditConservation } from "../catalog/audits.ts";
import type { SnapshotContents } from "../search/snapshot.ts";
import { uniteSchemas } from "./columns.ts";
import { type Sealed, seal, unseal } from "./frames.ts";
import { groupsOf, type Merged } from "./merge.ts";
import type { Job } from "./plan.ts";
import { uniteReports } from "./shares.ts";
import type { Written } from "./write.ts";

interface Request {
  job: Sealed<Job>;
  results: Sealed<Written>[];
}

/** What is to be merged before the commit. Splits that fail their audit are left as they are, to block it. */
export function groups(request: Request): Sealed<SnapshotContents>[] {
  const job = unseal(request.job);
  const { schema, splits } = unite(job, request.results.map(unseal));
  if (!auditConservation(splits).passed) return [];
  return groupsOf(job, { schema, splits: splits.map(({ entry }) => entry) }).map(seal);
}

export function commit(request: Request & { merged?: Sealed<Merged>[] }): Promise<BuildReport> {
  return withResults(request, async (workspace, job, results) => {
    const merged = request.merged?.map(unseal) ?? [];
    const joined = merged.flatMap(({ splits }) => splits).sort((a, b) => a.entry.shard - b.entry.shard);
    workspace.own(joined.map(({ entry }) => entry.name));
    const ingested = unite(job, results);
    // A repeated id shows only between the splits as the tasks wrote them.
    await adopt(workspace, ingested);
    const replaced = new Set(merged.flatMap(({ replaced }) => replaced));
    ingested.splits = [...ingested.splits.filter(({ entry }) => !replaced.has(entry.name)), ...joined];
    return (job.overwrites ? publishBuild : publishAdd)(workspace, job.before, ingested, {
      ...job.publishing,
      merges: false,
    });
  });
}

/** Removes the splits of a job that will not be committed. */
export function discard(request: Request): Promise<void> {
  return withResults(request, async () => {});
}

/** Whatever `work` does not publish is removed. */
function withResults<Result>(
  request: Request,
  work: (workspace: Workspace, job: Job, results: Written[]) => Promise<Result>,
): Promise<Result> {
  const job = unseal(request.job);
  const results = request.results.map(unseal);
  return Workspace.use(job, (workspace) => {
    workspace.own(results.flatMap(({ splits }) => splits.map(({ entry }) => entry.name)));
    return work(workspace, job, results);
  });
}

/** Puts the tasks' splits in the order of the whole input. */
function unite(job: Job, results: Written[]): Ingested {
  const { schema, inferred } = job.columns ? uniteSchemas(job.guess, results) : job.guess;
  const reports = results.map(({ report }) => report);
  const whole: Ingested = {
    ...{ schema, inferred, splits: [], records: 0, lines: 0 },
    garbled: { documents: 0, examples: results.flatMap(({ garbled }) => garbled.examples) },
    places: new Places(),
    report: uniteReports(job.listing, reports),
  };
  for (const { splits, starts, garbled, records, lines } of results) {
    for (const split of splits) {
      split.entry.sequence.base = whole.lines;
      whole.splits.push(split);
    }
    for (const { sequence, origin } of starts) whole.places.note(whole.lines + sequence, origin);
    whole.garbled.documents += garbled.documents;
    whole.records += records;
    whole.lines += lines;
  }
  return whole;
}
