// Streams titles into an index, in a process of its own so that its heap can be limited. Arguments: index, count.
import { loadLibrary } from "../install.ts";

const [index, count] = process.argv.slice(2);

async function* input(): AsyncIterable<object> {
  for (let id = 0; id < Number(count); id++) yield { id, title: `Entry ${id} of volume ${id % 997}` };
}

await (await loadLibrary()).build({ index, input: input() });
