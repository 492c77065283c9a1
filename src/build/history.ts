// An index's earlier versions: listing them, going back to one, and removing them.
import type { Contents } from "../catalog/types.ts";
import { vacuum as collect, type VacuumReport } from "../catalog/vacuum.ts";
import { listVersions, rollback as restore } from "../catalog/versions.ts";
import { openStorage } from "../storage/open.ts";
import type { Storage } from "../storage/types.ts";
import { checkWhole } from "./ingest.ts";
import { checkOptions } from "./options.ts";
import { reportOf, type WriteReport } from "./report.ts";
import { Workspace, type WritableLocation } from "./workspace.ts";

export interface VersionSummary extends Omit<WriteReport, "published"> {
  version: number;
  /** ISO 8601. */
  created: string;
  operation: Contents["operation"];
}

/** The versions that can be opened or rolled back to, oldest first. */
export async function versions(location: string | Storage): Promise<VersionSummary[]> {
  const storage = typeof location === "string" ? await openStorage(location) : location;
  try {
    return (await listVersions(storage)).map((manifest) => {
      const { published: _, ...report } = reportOf(manifest, true);
      return { ...report, version: manifest.version, created: manifest.created, operation: manifest.operation };
    });
  } finally {
    if (storage !== location) await storage.close();
  }
}

/** Publishes an earlier version's contents as a new version. */
export async function rollback(options: { index: WritableLocation; version: number }): Promise<WriteReport> {
  checkOptions("rollback", options, ["version"]);
  checkWhole("version", options.version ?? Number.NaN, Number.MAX_SAFE_INTEGER);
  return Workspace.use(options, async ({ storage }) => reportOf(await restore(storage, options.version), true));
}

/** Removes the versions superseded more than `retainMs` ago (default: seven days), and the files that only they name. */
export async function vacuum(options: {
  index: WritableLocation;
  retainMs?: number;
  dryRun?: boolean;
}): Promise<VacuumReport> {
  checkOptions("vacuum", options, ["retainMs", "dryRun"]);
  const { retainMs, dryRun } = options;
  return Workspace.use(options, ({ storage }) => collect(storage, { retainMs, dryRun }));
}
