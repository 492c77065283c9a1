// Loaded into each Node process of the tests' executors. A file in the folder PIGEONHOLE_FAULTS asks for one fault,
// which befalls the first task that has written part of a split. That task renames the file to say so.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { join } = require("node:path");

const LONGEST_STALL_MS = 300_000;
const folder = process.env.PIGEONHOLE_FAULTS;
const ps = (column, pid) => execFileSync("ps", ["-ww", "-o", `${column}=`, "-p", `${pid}`], { encoding: "utf8" });

const FAULTS = {
  "kill-task": () => process.kill(process.pid, "SIGKILL"),
  "kill-executor": () => {
    let pid = process.ppid;
    while (!ps("args", pid).includes("CoarseGrainedExecutorBackend")) pid = Number(ps("ppid", pid));
    process.kill(pid, "SIGKILL");
  },
  // Only a speculative attempt can end the stage in time. This one then goes on, to splits that no version names.
  stall: () => {
    for (let waited = 0; fs.existsSync(join(folder, "stall.done")); waited += 100) {
      if (waited > LONGEST_STALL_MS) return fs.mkdirSync(join(folder, "stall.expired"));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    }
  },
};

const { writeFileSync } = fs;
fs.writeFileSync = (...args) => {
  writeFileSync(...args);
  for (const [name, strike] of Object.entries(FAULTS)) {
    try {
      fs.renameSync(join(folder, name), join(folder, `${name}.done`));
    } catch {
      continue;
    }
    strike();
  }
};
syncBuiltinESMExports();
