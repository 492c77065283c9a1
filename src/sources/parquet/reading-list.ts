// Reads what `writePassages` wrote as the books themselves would be read.
import { PigeonholeError } from "../../errors.ts";
import type { Meter } from "../chunks.ts";
import type { InputFile } from "../inputs.ts";
import { ownCopy } from "../kernel.ts";
import type { ReadingList } from "../manifest.ts";
import { renderBatch } from "../render.ts";
import type { Batch } from "../types.ts";
import { type Columns, parquetBatches } from "./batches.ts";
import { type Run, viewOf, withLengths } from "./page.ts";
import type { Leaf, Node } from "./shape.ts";

const BATCH_BYTES = 1024 * 1024;

/** The title of each book. */
export async function readTitles({ tables }: ReadingList): Promise<Map<string, string>> {
  const titles = new Map<string, string>();
  for (const table of tables) {
    for await (const batch of parquetBatches(table, BATCH_BYTES, { bytes: 0 })) {
      const lines = new TextDecoder().decode(await renderBatch(batch, { fields: {} })).split("\n", batch.lines);
      for (const { book, title } of lines.map((line) => JSON.parse(line))) {
        if (typeof book !== "string" || typeof title !== "string") {
          throw new PigeonholeError("input", `${table.path} must give each book a "book" and a "title", as strings.`);
        }
        titles.set(book, title);
      }
    }
  }
  return titles;
}

export async function* passageBatches(
  file: InputFile,
  titles: Map<string, string>,
  batchBytes: number,
  meter: Meter,
): AsyncGenerator<Batch> {
  for await (const batch of parquetBatches(file, batchBytes, meter, ["book"])) {
    const { shape, pieces } = batch.content as Columns;
    const columnOf = (name: string): { node: Node; leaf: Leaf; pieces: Columns["pieces"][0] } => {
      const node = shape.root.children.find((child) => child.name === name && child.children.length === 0);
      if (node) return { node, leaf: shape.leaves[node.firstLeaf], pieces: pieces[node.firstLeaf] };
      throw new PigeonholeError("input", `${file.path} is part of a reading list, but has no column "${name}".`);
    };
    const book = columnOf("book");
    const runs = (book.pieces as Run[]).map((run) => ({
      ...run,
      values: titlesOf(run.values as Uint8Array, titles, file),
    }));
    const title = { node: { ...book.node, name: "title" }, leaf: book.leaf, pieces: runs };
    const columns = [book, title, columnOf("n"), columnOf("text")];
    const children = columns.map(({ node }, firstLeaf) => ({ ...node, firstLeaf }));
    batch.content = {
      kind: "parquet",
      shape: { root: { ...shape.root, children, leaves: columns.length }, leaves: columns.map(({ leaf }) => leaf) },
      pieces: columns.map((column) => column.pieces),
    };
    yield batch;
  }
}

/** For PLAIN names of books, their PLAIN titles. A book's passages lie together, so few are looked up. */
function titlesOf(books: Uint8Array, titles: Map<string, string>, file: InputFile): Uint8Array {
  const view = viewOf(books);
  const parts: Uint8Array[] = [];
  for (let start = 0, end = 0; start < books.length; start = end) {
    const step = 4 + view.getUint32(start, true);
    end = start + step;
    while (end < books.length && books[end] === books[end - step]) end++;
    end -= (end - start) % step;
    const book = new TextDecoder().decode(books.subarray(start + 4, start + step));
    const title = titles.get(book);
    if (title === undefined) {
      throw new PigeonholeError("input", `${file.path} holds the book "${book}", which the books table lacks.`);
    }
    const plain = withLengths([Buffer.from(title)]);
    parts.push(Buffer.alloc((plain.length * (end - start)) / step, plain));
  }
  return ownCopy(Buffer.concat(parts));
}
