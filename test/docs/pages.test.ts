import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/limits.ts";
import { ROOT } from "../support/command.ts";

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const docs = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

test("the page of limits states each one as it is", () => {
  const rows = [...read("docs/limits.md").matchAll(/^\| `(\w+)` +\| +([\d,e]+) \|/gm)];
  expect(Object.fromEntries(rows.map(([, name, value]) => [name, Number(value.replaceAll(",", ""))]))).toEqual(LIMITS);
});

test("the README lists every page", () => {
  expect(docs.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("every link between pages leads to a file and a heading", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = ["README.md", ...docs].flatMap((page) => {
    const prose = read(page).replace(/^```[\s\S]*?^```|`.*?`/gm, "");
    return [...prose.matchAll(/\]\(([^):#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const anchors = () => [...read(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));
      return existsSync(join(ROOT, target)) && (!anchor || anchors().includes(anchor)) ? [] : `${page}: ${link}`;
    });
  });
  expect(broken).toEqual([]);
});
