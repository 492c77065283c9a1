// The command with `search` alone, which is bundled apart so that it starts sooner. See bin.ts.
import { createProgram, run } from "./program.ts";
import { defineSearch } from "./search.ts";

const program = createProgram();
defineSearch(program);
void run(program, process.argv.slice(2));
