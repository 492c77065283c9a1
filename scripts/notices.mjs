// The licences of the packages that a bundle holds, which ask to go with every copy of their code.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");

/** For packages that are published without the text of their licence. */
const KEPT_HERE = { "snowball-stemmers": ["scripts/licences/snowball-stemmers.txt"] };

/** A package's name, version and licence, and its licence and notice files. */
function noticeOf(folder) {
  const { name, version, license } = JSON.parse(read(`${folder}/package.json`));
  const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const paths = KEPT_HERE[name] ?? files.map((file) => `${folder}/${file}`);
  return [`${name} ${version} (${license ?? "see its licence"})`, ...paths.map(read)].join("\n\n");
}

/** The notices of the packages that these paths, from the project's root, lie in. */
export function noticesOf(heading, paths) {
  const folders = paths.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [heading, ...[...new Set(folders)].sort().map(noticeOf)].join("\n\n----\n\n");
}

/** Ends each script that esbuild has written with the notices of the packages in it. */
export function appendNotices({ outputs }) {
  for (const [script, { inputs }] of Object.entries(outputs)) {
    const notices = noticesOf("This script holds code from these packages.", Object.keys(inputs));
    appendFileSync(script, `\n/*\n${notices.replaceAll("*/", "* /")}\n*/\n`);
  }
}
