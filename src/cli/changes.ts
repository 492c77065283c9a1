// `delete`, `merge`, `rollback` and `vacuum`.
import { type Command, Option } from "commander";
import type { RemoveOptions, RemoveReport } from "../build/remove.ts";
import type { MergeOptions } from "../build/rewrite.ts";
import type { VacuumReport } from "../catalog/vacuum.ts";
import { duration, json, wholeNumber } from "./arguments.ts";
import { counted, size } from "./format.ts";
import { type Line, showProgress } from "./output.ts";
import { type CommonFlags, command, show, usageError } from "./program.ts";
import { showWrite, writeLines } from "./reports.ts";

type MergeFlags = CommonFlags & Pick<MergeOptions, "memory" | "canaries">;

interface DeleteFlags extends MergeFlags, Pick<RemoveOptions, "query" | "dryRun" | "purge" | "diskCache"> {
  id?: string[];
  dsl?: RemoveOptions["query"];
}

interface VacuumFlags extends CommonFlags {
  retain?: number;
  dryRun?: boolean;
}

export function defineChanges(program: Command): void {
  const deleter = command(program, "delete <location>", "delete documents, by id or by query", [
    "delete shop --id sku-1 sku-2",
    "delete shop --query 'status:withdrawn AND stock:0' --dry-run",
    "delete people --id 4711 --purge",
  ])
    .addOption(new Option("--id <id...>", "these documents").conflicts(["query", "dsl"]))
    .addOption(new Option("--query <query>", "what this matches; it is parsed strictly").conflicts("dsl"))
    .option("--dsl <json>", "what this OpenSearch query matches", json)
    .option("--dry-run", "only count")
    .option("--purge", "erase every deleted document for good, and with them all earlier versions")
    .option("--disk-cache <folder>", "a disk cache that --purge should clear too");
  withMergeOptions(deleter).action(runDelete);

  withMergeOptions(
    command(program, "merge <location>", "join splits, and leave deleted documents out", ["merge shop"]),
  ).action(async (index: string, { json, ...options }: MergeFlags) => {
    const { merge } = await import("../build/rewrite.ts");
    showProgress(() => "Merging");
    await showWrite(
      { json },
      (signal) => merge({ ...options, index, signal }),
      (report) => (isUnchanged(report) ? [`Version ${report.version} has nothing to merge.`] : writeLines(report)),
    );
  });

  command(program, "rollback", "publish an earlier version's contents as a new version", ["rollback shop 3"])
    .argument("<location>")
    .argument("<version>", "as `versions` lists it", wholeNumber)
    .action(async (index: string, version: number, flags: CommonFlags) => {
      const { rollback } = await import("../build/history.ts");
      const report = await rollback({ index, version });
      show(flags, report, () => [`Restored version ${version}.`, ...writeLines({ ...report, audits: [] })]);
    });

  command(program, "vacuum <location>", "remove old versions, and files that no version names", [
    "vacuum shop --dry-run",
    "vacuum shop --retain 12h",
  ])
    .option("--retain <duration>", "how long a superseded version is kept; default: 7d", duration)
    .option("--dry-run", "only report")
    .action(async (index: string, { json, retain, dryRun }: VacuumFlags) => {
      const { vacuum } = await import("../build/history.ts");
      const report = await vacuum({ index, retainMs: retain, dryRun });
      show({ json }, report, () => vacuumLines(report, dryRun));
    });
}

function withMergeOptions(writer: Command): Command {
  return writer
    .option("--canaries <file>", "queries that must still find their documents")
    .option("--memory <mb>", "for merging; default: 1024", wholeNumber);
}

/** Neither published nor blocked. */
function isUnchanged({ published, version }: { published: boolean; version?: number }): boolean {
  return !published && version !== undefined;
}

async function runDelete(index: string, { json, id: ids, dsl, query = dsl, ...options }: DeleteFlags): Promise<void> {
  if (ids === undefined && query === undefined) throw usageError("Say what to delete, with --id, --query or --dsl.");
  const { remove } = await import("../build/remove.ts");
  const render = (report: RemoveReport): Line[] => {
    if (report.version === undefined) return writeLines(report);
    if (options.dryRun) return [`Would delete ${counted(report.deleted, "document")}.`];
    const purged = options.purge ? ", and erased all deleted documents and earlier versions" : "";
    return [`Deleted ${counted(report.deleted, "document")}${purged}.`, ...writeLines(report)];
  };
  showProgress(() => "Deleting");
  await showWrite({ json }, (signal) => remove({ ...options, index, ids, query, signal }), render);
}

function vacuumLines({ versions, files, bytes, unnamed }: VacuumReport, dryRun = false): Line[] {
  const removed = `${counted(versions.length, "version")} and ${counted(files.length, "file")}, ${size(bytes)}`;
  const kept = `Kept ${counted(unnamed.length, "recent file")} that no version names, in case a write is under way.`;
  return [`${dryRun ? "Would remove" : "Removed"} ${removed}.`, ...(unnamed.length > 0 ? [kept] : [])];
}
