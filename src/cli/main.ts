// The `pigeonhole` command. A family of commands is one file, whose `define` function is listed here.
// Every one-off search runs all of them, so they only declare: an action loads its code with `await import()`.
import { defineBuild } from "./build.ts";
import { defineChanges } from "./changes.ts";
import { defineExport } from "./export.ts";
import { defineHadoop } from "./hadoop.ts";
import { defineInspect } from "./inspect.ts";
import { defineMatch } from "./match.ts";
import { definePassages } from "./passages.ts";
import { createProgram, run } from "./program.ts";
import { defineSearch } from "./search.ts";
import { defineServe } from "./serve.ts";
import { defineSite } from "./site.ts";

const program = createProgram();
defineBuild(program);
defineSearch(program);
defineExport(program);
defineInspect(program);
defineChanges(program);
definePassages(program);
defineMatch(program);
defineServe(program);
defineSite(program);
defineHadoop(program);
void run(program, process.argv.slice(2));
