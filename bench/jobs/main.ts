import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Argument } from "commander";
import { chooseCorpus, corpusCommand, positive, runMain } from "../command.ts";
import { CACHE, loadLibrary } from "../install.ts";
import { describeMachine, titleOf } from "../report.ts";
import { add, churn, merge } from "./changes.ts";
import { cold } from "./cold.ts";
import { books, spark, startup } from "./commands.ts";
import { Context, type Job, type Options, type Row } from "./context.ts";
import { formats, large, titles } from "./inputs.ts";
import { browser, interfaces } from "./interfaces.ts";
import { growth, memory } from "./scale.ts";

const USUAL: Record<string, Job> = {
  startup,
  books,
  interfaces,
  browser,
  cold,
  add,
  merge,
  churn,
  formats,
  large,
  titles,
  memory,
  growth,
};
const JOBS: Record<string, Job> = { ...USUAL, spark };

function print([work, figure, target = "", met]: Row): void {
  console.log(`| ${work} | ${figure} | ${target} | ${met === undefined ? "" : met ? "yes" : "**no**"} |`);
}

await runMain(async () => {
  const command = corpusCommand("npm run bench:jobs --")
    .description("Times whole jobs against their targets.")
    .addArgument(new Argument("[jobs...]", "default: all but spark").choices(Object.keys(JOBS)))
    .option("--times <n>", "how many times as large the corpus of memory and growth is", positive, 10)
    .parse();
  const options = command.opts<Options>();
  const [library, chosen] = [await loadLibrary(), await chooseCorpus(options)];
  const scratch = mkdtempSync(join(CACHE, "jobs-"));
  const context = new Context(options, library, chosen, scratch);
  console.log(`${titleOf({ corpus: chosen.about })}. ${describeMachine()}.\n`);
  console.log("| Work | Figure | Target | Met |\n| --- | --- | --- | --- |");
  for (const name of command.args.length > 0 ? command.args : Object.keys(USUAL)) {
    try {
      for await (const row of JOBS[name](context)) print(row);
    } catch (error) {
      console.error(`${name}: ${(error as Error).message}`);
      print([name, "failed", "", false]);
      process.exitCode = 1;
    }
  }
  rmSync(scratch, { recursive: true });
});
