import { randomBytes } from "node:crypto";
import { inspect } from "node:util";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { mayHaveLanded, newFileName, prepareLocation } from "../../src/catalog/commit.ts";
import { readManifest } from "../../src/catalog/manifest.ts";
import { filesOf } from "../../src/catalog/names.ts";
import { vacuum } from "../../src/catalog/vacuum.ts";
import { openStorage, openWritableStorage } from "../../src/storage/open.ts";
import { openS3 } from "../../src/storage/s3.ts";
import type { WritableStorage } from "../../src/storage/types.ts";
import { failsWith } from "../support/failure.ts";
import { awsEnvironment, startMoto } from "../support/moto.ts";
import { faults, startProxy } from "../support/proxy.ts";
import { append, bytesOf, namesIn, replace, textOf, writeFile } from "../support/stand-ins.ts";
import { storageContract } from "./contract.ts";

const MB = 1024 * 1024;
const warnings = [vi.spyOn(process, "emitWarning"), vi.spyOn(console, "warn")];
let moto: Awaited<ReturnType<typeof startMoto>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let storage: WritableStorage;
let indexes = 0;

async function open(location, patience = {}) {
  const opened = await openS3(location, { attempts: 4, sleep: async () => {}, ...patience });
  onTestFinished(() => opened.close());
  return opened;
}

async function unfinishedIn(bucket) {
  const names = [];
  for await (const { name } of bucket.unfinished()) names.push(name);
  return names;
}

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.endpoint);
  await moto.createBucket("lake");
});
beforeEach(async () => {
  for (const [name, value] of Object.entries(awsEnvironment(proxy.endpoint))) vi.stubEnv(name, value);
  proxy.reset();
  storage = await open(`s3://lake/index ${++indexes}`);
});
afterAll(async () => {
  await Promise.all([proxy.stop(), moto.stop()]);
  for (const warning of warnings) expect(warning).not.toHaveBeenCalled();
});

storageContract(() => storage);

test("s3a://, a trailing slash and an unset region reach the same index, in one request", async () => {
  const manifest = await append(storage);
  vi.stubEnv("AWS_REGION", undefined);
  const other = await openStorage(`${storage.location.replace("s3", "s3a")}/`);
  proxy.reset();
  expect(await readManifest(other)).toEqual(manifest);
  expect([other.location, proxy.requests.length]).toEqual([storage.location, 1]);
  await other.close();
});

test("a named endpoint is addressed by path", async () => {
  vi.stubEnv("AWS_ENDPOINT_URL", proxy.endpoint.replace("127.0.0.1", "localhost"));
  await (await open("s3://lake")).get("CURRENT");
  expect(proxy.requests[0].url).toMatch(/^\/lake\/CURRENT/);
});

test("a listing goes past its first page, and leaves out folder markers and neighbours", async () => {
  await (await open(`${storage.location}x`)).put("neighbour", bytesOf("x"));
  await storage.put("splits/", new Uint8Array(0));
  for (const name of "abcde") await storage.put(name, bytesOf(name));
  proxy.inject(/list-type/, ({ request, forward }) => {
    request.url += "&max-keys=2";
    return forward();
  });
  expect(await namesIn(storage)).toEqual([..."abcde"]);
  expect(proxy.requests.filter(({ url }) => url.includes("list-type"))).toHaveLength(3);
});

test("a wave of 100 reads is under way all at once", async () => {
  await writeFile(storage, "a", bytesOf("x"));
  const held = [];
  proxy.inject(/GET/, async () => {
    await new Promise((release) => {
      if (held.push(release) === 100) for (const each of held) each();
    });
    return { status: 206, body: "x" };
  });
  expect(
    (await Promise.all(Array.from({ length: 100 }, () => storage.read("a", 0, 1)))).map(textOf).join(""),
  ).toHaveLength(100);
  expect(held).toHaveLength(100);
});

describe("an upload", () => {
  const large = randomBytes(17 * MB);

  test("of a small file is one request", async () => {
    await writeFile(storage, "a", large.subarray(0, MB));
    expect(proxy.requests.map(({ method }) => method)).toEqual(["PUT"]);
  });

  test("of a large file goes in parts, through a refused part and a lost completion", async () => {
    proxy.inject(/partNumber=2/, faults.answer(503, "SlowDown"), 1);
    proxy.inject(/POST.*uploadId/, faults.loseReply, 1);
    proxy.inject(/POST.*uploadId/, faults.answer(404, "NoSuchUpload"));
    const upload = await storage.create("a");
    for (let at = 0; at < large.length; at += 3_000_001) await upload.write(large.subarray(at, at + 3_000_001));
    await upload.finish();
    const parts = proxy.requests.filter(({ method }) => method === "PUT").map(({ body }) => body.length / MB);
    expect(parts.sort()).toEqual([1, 8, 8, 8]);
    expect(large.equals(await storage.read("a", 0, large.length))).toBe(true);
  });

  test("that fails leaves neither a file nor parts", async () => {
    proxy.inject(/partNumber=2/, faults.answer(500, "InternalError"));
    await failsWith(writeFile(storage, "a", large), "storage", /4 attempts.*500 InternalError/);
    expect([await namesIn(storage), await unfinishedIn(storage)]).toEqual([[], []]);
  });

  test("whose writer was killed is ended by vacuum", async () => {
    await append(storage);
    const name = newFileName("split");
    for (const each of [name, "someone else's"]) {
      await fetch(`${moto.endpoint}/${storage.location.slice(5)}/${each}?uploads`, { method: "POST" });
    }
    expect((await vacuum(storage, { retainMs: 0 })).files).toEqual([name]);
    expect(await unfinishedIn(storage)).toEqual(["someone else's"]);
  });
});

test.each([
  ["503 SlowDown", faults.answer(503, "SlowDown")],
  ["a dropped connection", faults.loseReply],
  ["a body cut off", faults.cutBody],
  ["a body that stalls", faults.stallBody],
  ["silence", faults.silence],
])("a read that meets %s is retried with back-off", async (_, fault) => {
  await writeFile(storage, "a", bytesOf("0123456789"));
  proxy.inject(/GET/, fault, 2);
  const waits = [];
  const patience = { attempts: 8, idleMs: 300, randomness: () => 1, sleep: async (ms) => waits.push(ms) };
  expect(textOf(await (await open(storage.location, patience)).read("a", 1, 9))).toBe("12345678");
  expect(waits.slice(0, 2)).toEqual([100, 200]);
});

describe("a commit", () => {
  test("by each of four first writers lands", async () => {
    await Promise.all(
      [0, 1, 2, 3].map(async () => {
        const own = await open(storage.location);
        await prepareLocation(own);
        await append(own);
      }),
    );
    expect((await readManifest(storage)).splits).toHaveLength(4);
  });

  test.each([
    ["a lost reply, and then 412", faults.loseReply],
    ["409", faults.answer(409, "ConditionalRequestConflict")],
    ["503", faults.answer(503, "SlowDown")],
  ])("that meets %s makes one version", async (_, fault) => {
    for (const version of [1, 2]) {
      proxy.inject(/PUT.*CURRENT/, fault, 1);
      const manifest = await append(storage);
      expect([manifest.version, manifest.splits.length]).toEqual([version, version]);
      expect(await readManifest(storage)).toEqual(manifest);
    }
  });

  test("that is denied did not land, unless an earlier attempt went unanswered", async () => {
    proxy.inject(/PUT.*CURRENT/, faults.answer(403, "AccessDenied"), 1);
    proxy.inject(/PUT.*CURRENT/, faults.answer(504), 1);
    proxy.inject(/PUT.*CURRENT/, faults.answer(403, "AccessDenied"));
    expect(mayHaveLanded(await failsWith(append(storage), "storage", /denied/))).toBe(false);
    expect(mayHaveLanded(await failsWith(append(storage), "storage", /denied/))).toBe(true);
  });
});

test("vacuum works on a slow store without bulk delete or a listing of uploads", async () => {
  await replace(storage);
  const manifest = await replace(storage);
  proxy.inject(/POST|\?uploads|&uploads/, faults.answer(501, "NotImplemented"));
  proxy.inject(/DELETE/, faults.answer(503, "SlowDown"), 3);
  await vacuum(storage, { retainMs: 0 });
  expect(await namesIn(storage)).toEqual(["CURRENT", ...filesOf(manifest)]);
});

describe("a message says so, and holds no credential, for", () => {
  async function expectMessage(promise, code, message) {
    expect(inspect(await failsWith(promise, code, message), { depth: 9 })).not.toMatch(/dummy|Signature=/);
  }

  test("a missing bucket", async () => {
    await expectMessage(readManifest(await open("s3://absent/x")), "not-found", /bucket "absent" does not exist/);
  });

  test.each([
    ["denied access", faults.answer(403, "AccessDenied"), /access is denied \(AccessDenied\)/],
    ["wrong credentials", faults.answer(403, "SignatureDoesNotMatch"), /credentials are wrong/],
    ["ignored conditions", faults.without("if-match", "if-none-match"), /ignores conditional writes/],
    ["a store that is down", faults.loseReply, /after 4 attempts: the connection failed/],
  ])("%s", async (_, fault, message) => {
    proxy.inject(/./, fault);
    await expectMessage(prepareLocation(storage), "storage", message);
  });

  test("conditions that are not implemented", async () => {
    proxy.inject(/PUT/, (call) =>
      call.request.headers["if-none-match"] ? faults.answer(501, "NotImplemented")(call) : call.forward(),
    );
    await expectMessage(prepareLocation(storage), "storage", /does not support conditional writes/);
  });

  test("an ignored range", async () => {
    await writeFile(storage, "a", bytesOf("abc"));
    proxy.inject(/GET/, faults.without("range"));
    await expectMessage(storage.read("a", 1, 2), "storage", /ignores Range/);
  });

  test.each(["s3a://dummy:dummy/x@lake/index", "s3://lake/index?X-Amz-Signature=dummy", "s3://"])(
    "the location %s",
    (address) => expectMessage(openWritableStorage(address), "usage", /s3:\/\/bucket\/prefix/),
  );
});
