// `site`.
import type { Command } from "commander";
import type { SiteOptions } from "../site/site.ts";
import { wholeNumber } from "./arguments.ts";
import { type CommonFlags, command } from "./program.ts";
import { showWrite, writeLines } from "./reports.ts";

type Flags = CommonFlags & Pick<SiteOptions, "output" | "name" | "memory">;

export function defineSite(program: Command): void {
  command(program, "site <location>", "write a search page and a copy of the live documents, for static hosting", [
    "site lake --output public",
    'site s3://bucket/books --output public --name "Project Gutenberg"',
  ])
    .requiredOption("--output <folder>", "a new or empty folder, or an earlier site")
    .option("--name <title>", "the page's title; default: the location's last part")
    .option("--memory <mb>", "for merging; default: 1024", wholeNumber)
    .action(async (index: string, flags: Flags) => {
      const { site } = await import("../site/site.ts");
      const { output, name, memory } = flags;
      await showWrite(
        flags,
        (signal) => site({ index, output, name, memory, signal }),
        (report) => [...writeLines(report), `Upload ${output} to any web server that serves byte ranges.`],
      );
    });
}
