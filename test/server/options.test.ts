import { expect, test } from "vitest";
import { checkServeOptions, planOf } from "../../src/server/options.ts";

const plan = (options = {}, location = "/data/lake") => planOf({ index: location, ...options }, location);

test("the defaults are loopback, and the location's last part as the name", () => {
  expect(plan()).toMatchObject({ host: "127.0.0.1", port: 9200, settings: { name: "lake", token: undefined } });
  expect(plan({}, "s3://bucket/logs/2025/").settings.name).toBe("2025");
});

test.each(["0.0.0.0", "::", "192.0.2.1", "search.example", "127.0.0.1.example"])(
  "%s needs a token or public",
  (host) => {
    expect(() => plan({ host })).toThrow("Set a token, or accept that with --public");
    expect(() => plan({ host, public: "false" })).toThrow("Set a token");
    expect(plan({ host, token: "secret" }).host).toBe(host);
    expect(plan({ host, public: true }).host).toBe(host);
  },
);

test.each(["localhost", "127.0.0.2", "::1"])("%s is loopback", (host) => expect(plan({ host }).host).toBe(host));

test("the cache is shared out among the workers", () => {
  expect(plan({ workers: 4, cacheMb: 100 }).settings.cacheBytes).toBe(25 * 2 ** 20);
});

test.each([
  [{ token: "" }, "token is empty"],
  [{ host: "" }, "host is empty"],
  [{ name: "_search" }, "cannot be an index's name"],
  [{ port: 70_000 }, '"port"'],
  [{ workers: 0 }, '"workers"'],
  [{ allowHosts: ["https://a.example"] }, "no scheme or port"],
])("%j is refused", (options, message) => expect(() => plan(options)).toThrow(message));

test("a misspelt option is refused", () => {
  expect(() => checkServeOptions({ index: "lake", tokn: "x" })).toThrow('no option "tokn"');
});
