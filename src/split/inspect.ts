// Reads splits whole: for the audits, for `verify`, and for the figures that span splits.
import type { Key } from "../schema/types.ts";
import type { BlockSection } from "./blocks.ts";
import type { Extent } from "./footer.ts";
import type { Split } from "./split.ts";
import { SectionStream } from "./stream.ts";
import type { TermIndex } from "./term-index.ts";

/** The words of one field, counted. Equal fingerprints mean that each word has the same count. */
export interface WordCount {
  words: number;
  fingerprint: number;
}

export interface Inspection {
  /** Counted from the blocks of the store. */
  documents: number;
  /** Counted from the postings, by text field. */
  words: Map<string, WordCount>;
}

/** Checks every byte of a split against its checksum and its footer, and counts what it holds. */
export async function inspect(split: Split): Promise<Inspection> {
  const { footer, reader } = split;
  const documents = (await countStrings(split, footer.store.section, split.store.blocks)) / 2;
  const ids = await countStrings(split, footer.ids.section, split.ids.blocks);
  if (ids !== documents) throw reader.damage(split.name, `it holds ${documents} documents but ${ids} ids`);
  const words = new Map<string, WordCount>();
  const frames = [footer.sequence];
  for (const index of new Set([...split.words.values(), ...split.values.values()])) {
    const count = await countTerms(split, index);
    if (index.footer.isWords) words.set(index.footer.field, count);
    frames.push(index.footer.perDocument, ...(index.isEverywhere ? [] : [index.footer.presence]));
  }
  for (const extent of frames) await streaming(split, extent, (stream) => stream.frame(extent));
  return { documents, words };
}

async function streaming<Result>(
  split: Split,
  section: Extent,
  read: (stream: SectionStream) => Promise<Result>,
): Promise<Result> {
  const stream = new SectionStream(split, section);
  try {
    return await read(stream);
  } finally {
    stream.close();
  }
}

function countStrings(split: Split, section: Extent, blocks: BlockSection): Promise<number> {
  return streaming(split, section, async (stream) => {
    let count = 0;
    for (let block = 0; block < blocks.count; block++)
      count += split.reader.call.stringCount(await stream.block(blocks, block));
    return count;
  });
}

function countTerms(split: Split, { footer, dictionary: { blocks } }: TermIndex): Promise<WordCount> {
  const { reader, name } = split;
  const { call, cursor } = reader;
  const count = { words: 0, fingerprint: 0 };
  let postings = 0;
  return streaming(split, footer.dictionary.section, (entries) =>
    streaming(split, footer.postings, async (lists) => {
      for (let block = 0; block < blocks.count; block++) {
        const frame = await entries.block(blocks, block);
        call.openCursor(cursor, blocks.table, block, frame, footer.isWords);
        const offset = call.nextOffset(cursor) >>> 0;
        call.skipToEntry(cursor, blocks.first(block + 1));
        const start = footer.postings[0] + offset;
        const length = (call.nextOffset(cursor) >>> 0) - offset;
        const address = await lists.at(start, length);
        call.openCursor(cursor, blocks.table, block, frame, footer.isWords);
        if (!call.countBlock(cursor, address, split.documents)) throw reader.mismatch(name, start, length);
        count.words += call.countedTokens.value;
        count.fingerprint = (count.fingerprint + call.countedFingerprint.value) >>> 0;
        postings += call.countedPostings.value;
      }
      if (postings === footer.postingCount) return count;
      throw reader.damage(
        name,
        `"${footer.field}" has ${postings} postings, and its footer says ${footer.postingCount}`,
      );
    }),
  );
}

/** Counts the distinct terms of several splits' indexes. With `stopAtRepeat`, stops at the first that two hold. */
export async function uniteTerms(
  indexes: TermIndex[],
  stopAtRepeat: boolean,
): Promise<{ distinct: number; repeated?: Key }> {
  if (indexes.length <= 1) return { distinct: indexes[0]?.dictionary.size ?? 0 };
  const { call } = indexes[0].file.reader;
  const union = call.createUnion();
  const walks = new Map(
    indexes.map((index) => {
      const stream = new SectionStream(index.file, index.footer.dictionary.section);
      return [call.createCursor(), { index, stream, block: 0 }];
    }),
  );
  const join = async (cursor: number): Promise<void> => {
    const walk = walks.get(cursor);
    if (!walk || walk.block === walk.index.dictionary.blocks.count) return;
    const { blocks } = walk.index.dictionary;
    const frame = await walk.stream.block(blocks, walk.block);
    call.openCursor(cursor, blocks.table, walk.block++, frame, walk.index.footer.isWords);
    call.joinUnion(union, cursor);
  };
  try {
    for (const cursor of walks.keys()) await join(cursor);
    for (let cursor = call.advanceUnion(union, stopAtRepeat); cursor; cursor = call.advanceUnion(union, stopAtRepeat)) {
      if (call.isOnEntry(cursor)) return { distinct: 0, repeated: indexes[0].dictionary.currentKey(cursor) };
      await join(cursor);
    }
    return { distinct: call.distinctTerms(union) };
  } finally {
    for (const [cursor, { stream }] of walks) {
      stream.close();
      call.destroyCursor(cursor);
    }
    call.destroyUnion(union);
  }
}
