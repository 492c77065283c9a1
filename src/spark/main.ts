// The entry of the script that a Spark job ships. A process runs one step, on the driver or on an executor.
import { PigeonholeError } from "../errors.ts";
import { parseJson, stringifyJson } from "../schema/json.ts";
import { type Channel, frameOf, Kind, readFrames } from "./frames.ts";

type Step = (request: never, channel: Channel) => unknown;

/** A step is named `family.function`. */
const FAMILIES: Record<string, () => Promise<object>> = {
  plan: () => import("./plan.ts"),
  write: () => import("./write.ts"),
  merge: () => import("./merge.ts"),
  publish: () => import("./publish.ts"),
  read: () => import("./read.ts"),
  search: () => import("./search.ts"),
  match: () => import("./match.ts"),
  passages: () => import("./passages.ts"),
  hadoop: () => import("./hadoop.ts"),
};

const frames = readFrames(process.stdin);

function send(kind: number, payload: Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(frameOf(kind, payload), () => resolve()));
}

/** Python holds stdin open while it waits. If it closes, Spark has killed the task, and nobody wants the result. */
async function nextFrame(): Promise<{ kind: number; payload: Buffer }> {
  return (await frames.next()).value ?? process.exit(1);
}

async function* dataFrames(): AsyncGenerator<Buffer> {
  for (let frame = await nextFrame(); frame.kind === Kind.DATA; frame = await nextFrame()) yield frame.payload;
  void nextFrame();
}

const { step, request, hasInput } = parseJson((await nextFrame()).payload.toString()) as Record<string, never>;
const input = dataFrames();
if (!hasInput) await input.next();
let reply: object;
try {
  const [family, name] = (step as string).split(".");
  const run = ((await FAMILIES[family]()) as Record<string, Step>)[name];
  reply = { result: await run(request, { input, send: (payload) => send(Kind.DATA, payload) }) };
} catch (error) {
  const { message, stack, report } = error as Error & { report?: object };
  reply =
    error instanceof PigeonholeError
      ? { error: message, code: error.code, report }
      : { error: stack, code: "internal" };
}
await send(Kind.JSON, Buffer.from(stringifyJson(reply)));
process.exit(0);
