import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { pythonWith } from "./venv.ts";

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

/** Starts an S3 server on loopback. */
export async function startMoto() {
  const python = pythonWith("moto", PACKAGES);
  const env = { ...process.env, ...awsEnvironment("http://127.0.0.1") };
  const child = spawn(python, ["-c", SERVER], { env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const [port] = await Promise.race([once(child.stdout, "data"), closed.then(() => [])]);
  if (!port) throw new Error("moto did not start. Delete .cache/moto to have it installed again.");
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
