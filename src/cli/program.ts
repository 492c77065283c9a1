// What all commands share: `--json`, examples in the help, and how a failure ends the run.
import { Command, CommanderError, type ParseOptionsResult } from "commander";
import metadata from "../../package.json" with { type: "json" };
import { type ErrorCode, PigeonholeError } from "../errors.ts";
import { Interruption } from "./interrupt.ts";
import { clearProgress, print, printJson, warn } from "./output.ts";

const STATUS: Partial<Record<ErrorCode, number>> = { usage: 2, blocked: 3 };

/** Where an error names an option. Elsewhere a quoted word may be a field or a value. */
const OPTION_IN_ERROR = /^"\w+"(?= (?:must|needs|has|names) )|(?<=\. Raise )"\w+"/;
/** The library's options whose flags have other names. */
const FLAGS = new Map([
  ["bodyMb", "--max-body"],
  ["cacheMb", "--cache"],
  ["refreshMs", "--refresh"],
  ["timeoutMs", "--timeout"],
]);

export interface CommonFlags {
  json?: boolean;
}

class Subcommand extends Command {
  override createCommand(name?: string): Command {
    return new Subcommand(name);
  }

  /** In a command that takes a query, `-fox` is a word to exclude: only `-h` and `--name` are options. */
  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    if (!this.registeredArguments.some((argument) => argument.name() === "query")) return { operands, unknown };
    const stop = unknown.findIndex((arg) => arg === "-h" || arg.startsWith("--"));
    if (stop >= 0 && unknown[stop] !== "--") return { operands, unknown: unknown.slice(stop) };
    return { operands: [...operands, ...unknown.filter((_, at) => at !== stop)], unknown: [] };
  }
}

export function createProgram(): Command {
  return new Subcommand("pigeonhole")
    .description(`${metadata.description}.`)
    .version(metadata.version, "--version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => print(linesOf(text)),
      writeErr: (text) => warn(linesOf(text)),
      outputError() {},
    })
    .addHelpText(
      "after",
      `${examplesOf(["build books/ --index lake", `search lake '"white whale" +ahab'`, "help search"])}

A location is a path, s3://bucket/prefix or, for reading, http(s)://...
Exit status: 0 done, 1 failed, 2 wrong usage, 3 blocked by an audit.`,
    );
}

/** Declares a command such as `verify <location>`, with `--json`. Its examples leave out the word `pigeonhole`. */
export function command(parent: Command, usage: string, summary: string, examples: string[]): Command {
  return parent
    .command(usage)
    .description(summary)
    .option("--json", "print the result, or the error, as one line of JSON")
    .addHelpText("after", examplesOf(examples));
}

function linesOf(text: string): string[] {
  return text.replace(/\n$/, "").split("\n");
}

function examplesOf(examples: string[]): string {
  return `\nExamples:\n${examples.map((example) => `  pigeonhole ${example}`).join("\n")}`;
}

/** Runs a command. One that fails throws: the error's code decides the exit status. */
export async function run(program: Command, args: string[]): Promise<void> {
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    clearProgress();
    // Flags are looked for here, since the failure may be that the arguments could not be parsed.
    fail(error, args.includes("--") ? args.slice(0, args.indexOf("--")) : args);
  }
}

function fail(error: unknown, args: string[]): void {
  if (error instanceof Interruption) {
    warn([error.message]);
    process.kill(process.pid, error.signal);
  } else if (!(error instanceof CommanderError)) {
    const failure = failureOf(error);
    failure.error = withFlags(failure.error, args);
    const stack = failure.code === "internal" && error instanceof Error ? error.stack : undefined;
    warn(`pigeonhole: ${stack ?? failure.error}`.split("\n"));
    if (args.includes("--json")) printJson(failure);
    process.exitCode = STATUS[failure.code as ErrorCode] ?? 1;
  } else if (error.code === "commander.help" || error.exitCode === 0) {
    process.exitCode = error.exitCode === 0 ? 0 : STATUS.usage;
  } else {
    const reason = error.message.replace(/^error: /, "").replace(/\n/g, " ");
    fail(usageError(`${reason.replace(/\.$/, "")}. See --help.`), args);
  }
}

/** The library's errors name its own options. One that was given as a flag is called by that flag. */
function withFlags(message: string, args: string[]): string {
  return message.replace(OPTION_IN_ERROR, (quoted) => {
    const option = quoted.slice(1, -1);
    const flag = FLAGS.get(option) ?? `--${option.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    return args.some((arg) => arg.split("=")[0] === flag) ? flag : quoted;
  });
}

/** A failure as `--json` prints it. That of a blocked write holds its report too. */
export function failureOf(error: unknown): { error: string; code: ErrorCode | "internal" } {
  if (error instanceof PigeonholeError) {
    return { error: error.message, code: error.code, ...("report" in error ? (error.report as object) : {}) };
  }
  if (error instanceof Error && "syscall" in error) return { error: error.message, code: "storage" };
  return { error: String(error), code: "internal" };
}

export function usageError(message: string): PigeonholeError {
  return new PigeonholeError("usage", message);
}

/** Prints a command's result: as JSON under `--json`, and otherwise as `render` words it. */
export function show<Result>(
  { json }: CommonFlags,
  result: Result,
  render: (result: Result) => Parameters<typeof print>[0],
): void {
  if (json) printJson(result);
  else print(render(result));
}
