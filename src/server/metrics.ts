// What the workers count, and its text for Prometheus.
import type { Manifest } from "../catalog/types.ts";

/** The histogram's upper bounds, in seconds. */
const BOUNDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

export interface RouteCounts {
  byStatus: Record<number, number>;
  /** Not cumulative. The last is for what lies past every bound. */
  buckets: number[];
  seconds: number;
}

export type Counts = Record<string, RouteCounts>;

export function record(counts: Counts, route: string, status: number, seconds: number): void {
  const entry = entryOf(counts, route);
  let bucket = 0;
  while (seconds > BOUNDS[bucket]) bucket++;
  entry.byStatus[status] = (entry.byStatus[status] ?? 0) + 1;
  entry.buckets[bucket]++;
  entry.seconds += seconds;
}

function entryOf(counts: Counts, route: string): RouteCounts {
  counts[route] ??= { byStatus: {}, buckets: new Array(BOUNDS.length + 1).fill(0), seconds: 0 };
  return counts[route];
}

export function sum(all: Counts[]): Counts {
  const total: Counts = {};
  for (const [route, { byStatus, buckets, seconds }] of all.flatMap((counts) => Object.entries(counts))) {
    const entry = entryOf(total, route);
    for (const [status, count] of Object.entries(byStatus))
      entry.byStatus[+status] = (entry.byStatus[+status] ?? 0) + count;
    for (const [i, count] of buckets.entries()) entry.buckets[i] += count;
    entry.seconds += seconds;
  }
  return total;
}

/** One worker's figures. */
export interface Report {
  counts: Counts;
  open: number;
  residentBytes: number;
}

export interface Standing {
  manifest: Manifest;
  /** Whether the last look for a new version failed. */
  isStale: boolean;
  restarts: number;
  /** What workers that have ended had counted, so that no counter falls. */
  retired: Counts;
}

export function metricsText(reports: Report[], { manifest, isStale, restarts, retired }: Standing): string {
  const routes = Object.entries(sum([retired, ...reports.map(({ counts }) => counts)]));
  const total = (values: number[]): number => values.reduce((a, b) => a + b, 0);
  const lines: string[] = [];
  const family = (name: string, type: string, help: string, samples: string[] | number): void => {
    lines.push(`# HELP pigeonhole_${name} ${help}`, `# TYPE pigeonhole_${name} ${type}`);
    for (const sample of Array.isArray(samples) ? samples : [` ${samples}`]) lines.push(`pigeonhole_${name}${sample}`);
  };
  const requests = routes.flatMap(([route, { byStatus }]) =>
    Object.entries(byStatus).map(([status, count]) => `{route="${route}",status="${status}"} ${count}`),
  );
  const durations = routes.flatMap(([route, { buckets, seconds }]) => [
    ...buckets.map((_, i) => `_bucket{route="${route}",le="${BOUNDS[i] ?? "+Inf"}"} ${total(buckets.slice(0, i + 1))}`),
    `_sum{route="${route}"} ${seconds}`,
    `_count{route="${route}"} ${total(buckets)}`,
  ]);
  const live = manifest.splits.map(({ documents, deletes }) => documents - (deletes?.documents ?? 0));
  family("requests_total", "counter", "Requests answered.", requests);
  family("request_duration_seconds", "histogram", "From a request's headers to its reply.", durations);
  family("requests_open", "gauge", "Requests being read or answered.", total(reports.map(({ open }) => open)));
  family("index_version", "gauge", "The version that is served.", manifest.version);
  family("index_documents", "gauge", "Documents in that version.", total(live));
  family("index_stale", "gauge", "1 if the last look for a new version failed.", Number(isStale));
  family("workers", "gauge", "Worker processes that are running.", reports.length);
  family("worker_restarts_total", "counter", "Workers that ended unasked.", restarts);
  family("resident_bytes", "gauge", "Memory of all workers.", total(reports.map(({ residentBytes }) => residentBytes)));
  return `${lines.join("\n")}\n`;
}
