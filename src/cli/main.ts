// The `pigeonhole` command. A family of commands is one file, whose `define` function is listed here.
// Every one-off search runs all of them, so they only declare: an action loads its code with `await import()`.
import { defineBuild } from "./build.ts";
import { createProgram, run } from "./program.ts";

const program = createProgram();
defineBuild(program);
void run(program, process.argv.slice(2));
