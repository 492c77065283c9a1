// `info`, `verify` and `versions`.
import type { Command } from "commander";
import type { IndexInfo } from "../search/info.ts";
import { table } from "./format.ts";
import { type Line, styled } from "./output.ts";
import { type CommonFlags, command, show } from "./program.ts";
import { auditLines, contentsOf, typeOf } from "./reports.ts";
import { type OpenFlags, withIndex, withVersionOption } from "./request.ts";

export function defineInspect(program: Command): void {
  withVersionOption(
    command(program, "info <location>", "show a version's size, fields, splits and audits", ["info lake --json"]),
  ).action(async (location: string, flags: OpenFlags) => {
    show(flags, await withIndex(location, flags, (index) => index.info()), infoLines);
  });

  withVersionOption(
    command(program, "verify <location>", "read every byte of a version, and name what is damaged", ["verify lake"]),
  ).action(async (location: string, flags: OpenFlags) => {
    show(flags, await withIndex(location, flags, (index) => index.verify()), (verified) => [
      [styled("good", `Version ${verified.version} is intact`), `: ${contentsOf(verified)}.`],
    ]);
  });

  command(program, "versions <location>", "list the versions that can be searched or restored", [
    "versions lake",
  ]).action(async (location: string, flags: CommonFlags) => {
    const { versions } = await import("../build/history.ts");
    show(flags, await versions(location), (listed) =>
      headedTable(
        ["version", "created", "operation", "documents", "splits", "bytes"],
        listed.map((row) => [row.version, row.created, row.operation, row.documents, row.splits, row.bytes]),
      ),
    );
  });
}

function headedTable(header: string[], rows: (string | number)[][]): Line[] {
  const [heading, ...lines] = table([header, ...rows]);
  return [[styled("dim", heading)], ...lines];
}

function infoLines({ version, created, documents, bytes, schema, splits, fields, audits }: IndexInfo): Line[] {
  const figures = new Map(Object.entries(fields));
  const fieldRows = Object.entries(schema.fields).map(([name, field]) => {
    const { tokens = "", terms = "", postings = "" } = figures.get(name) ?? {};
    return [name, typeOf(field), tokens, terms, postings];
  });
  const splitRows = splits.map((split) => [split.name, split.shard, split.documents, split.deleted, split.bytes]);
  return [
    [styled("bold", `Version ${version}`), `: ${contentsOf({ documents, splits: splits.length, bytes })}, ${created}.`],
    `Id: ${[schema.id ?? "a running number"].flat().join(":")}`,
    "",
    ...headedTable(["field", "type", "words", "distinct", "postings"], fieldRows),
    "",
    ...headedTable(["split", "shard", "documents", "deleted", "bytes"], splitRows),
    ...(audits.length > 0 ? ["", ...auditLines(audits)] : []),
  ];
}
