import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const VENV = fileURLToPath(new URL("../../.cache/moto", import.meta.url));
const PACKAGES = ["moto[s3]==5.2.7", "flask", "flask-cors"];

// One request at a time, because moto checks a condition and writes in separate steps. It ends when its parent does.
const SERVER = `
import logging, sys, threading
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
logging.getLogger("werkzeug").setLevel(logging.ERROR)
moto, lock = DomainDispatcherApplication(create_backend_app), threading.Lock()
def in_turn(environ, respond):
    with lock:
        return list(moto(environ, respond))
server = make_server("127.0.0.1", 0, in_turn, threaded=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
`;

/** Installed aside and then moved, so that test files that start at once never see half of it. */
function install() {
  mkdirSync(dirname(VENV), { recursive: true });
  const draft = mkdtempSync(`${VENV}-`);
  try {
    execFileSync("python3", ["-m", "venv", draft]);
    execFileSync(join(draft, "bin/python"), ["-m", "pip", "install", "--quiet", ...PACKAGES]);
    if (!existsSync(VENV)) renameSync(draft, VENV);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Starts an S3 server on loopback. */
export async function startMoto() {
  if (!existsSync(VENV)) install();
  const env = { ...process.env, ...awsEnvironment("http://127.0.0.1") };
  const child = spawn(join(VENV, "bin/python"), ["-c", SERVER], { env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const [port] = await Promise.race([once(child.stdout, "data"), closed.then(() => [])]);
  if (!port) throw new Error(`moto did not start. Delete ${VENV} to have it installed again.`);
  const endpoint = `http://127.0.0.1:${Number(port)}`;
  return {
    endpoint,
    async createBucket(name) {
      const { ok, status } = await fetch(`${endpoint}/${name}`, { method: "PUT" });
      if (!ok) throw new Error(`moto answered ${status} to creating ${name}.`);
    },
    async stop() {
      child.kill();
      await closed;
    },
  };
}

/** Variables that send the AWS SDK to `endpoint` alone, with dummy credentials. Those left undefined must be unset. */
export function awsEnvironment(endpoint) {
  const inherited = Object.keys(process.env).filter((name) => name.startsWith("AWS_"));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: "dummy-key-id",
    AWS_SECRET_ACCESS_KEY: "dummy-secret",
    AWS_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  };
}
