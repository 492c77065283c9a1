// A process that changes an index until it is killed. It prints what it is about to do, and then that it is done.
import { writeSync } from "node:fs";
import { add, merge, remove, vacuum } from "../../dist/index.js";

const [index, writer] = process.argv.slice(2);

async function announced(action, batch, write) {
  writeSync(1, `begun ${action} ${batch}\n`);
  await write();
  writeSync(1, `done ${action} ${batch}\n`);
}

for (let round = 0; ; round++) {
  const batch = `${writer}-${round}`;
  const input = [0, 1, 2].map((n) => ({ id: `${batch}-${n}`, batch, text: "green tea" }));
  try {
    await announced("add", batch, () => add({ index, input, shards: 2 }));
    if (round % 3 === 1) await announced("remove", batch, () => remove({ index, query: { term: { batch } } }));
    if (round % 3 === 2) await merge({ index });
    if (round % 4 === 3) await vacuum({ index, retainMs: 0 });
  } catch (error) {
    // A vacuum that retains nothing may take the files of a write that is under way.
    if (error.code !== "conflict" && !/is missing/.test(error.message)) throw error;
  }
}
