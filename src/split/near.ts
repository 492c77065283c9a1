import { LONGEST_IN_TRIE } from "../../kernel/constants.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { SplitFile } from "./blocks.ts";
import type { Dictionary } from "./dictionary.ts";
import { Slot } from "./reader.ts";

/** Building a trie costs about as much as so many look-ups without one. */
const LOOK_UPS_PER_TRIE = 32;
/** A node is a character of a term, and each of those is at least a byte of the dictionary. */
const NODE_BYTES = 8;
/** Several times what reading a block into a trie takes. */
const MOST_BLOCK_MS = 0.03;
/** The most bytes that an edit adds to a term. */
const EDIT_BYTES = 4;

export interface Nearness {
  term: string;
  distance: number;
  /** So many leading characters may not be edited. */
  prefixLength: number;
  transpositions: boolean;
}

export type NearTerm = [term: string, distance: number];

/** Finds the terms of a dictionary within a few edits of a word: by seeking, and in a trie once that has been frequent. */
export class NearTerms {
  readonly #file: SplitFile;
  readonly #dictionary: Dictionary;
  readonly #mostTrieBytes: number;
  readonly #trie: Slot;
  #trieBytes = 0;
  #lookUps = 0;

  constructor(file: SplitFile, dictionary: Dictionary, dictionaryBytes: number) {
    this.#file = file;
    this.#dictionary = dictionary;
    this.#mostTrieBytes = NODE_BYTES * dictionaryBytes;
    this.#trie = new Slot(file, file.reader, () => (this.#lookUps = 0));
  }

  /** In order. Some are missing if the fetcher is left waiting. */
  find({ term, distance, prefixLength, transpositions }: Nearness, fetcher: Fetcher): NearTerm[] {
    const { reader } = this.#file;
    const { kernel, call, storage } = reader;
    reader.checkTime();
    const length = kernel.stage(term);
    call.startFuzzy(kernel.staged, length, distance, prefixLength, transpositions);
    if (length + EDIT_BYTES * distance > LONGEST_IN_TRIE || !storage.readInto) return this.#bySeeking(fetcher);
    if (++this.#lookUps % LOOK_UPS_PER_TRIE === 0 && this.#trie.address === 0) this.#buildTrie(fetcher);
    return this.#trie.use() === 0 ? this.#bySeeking(fetcher) : this.#inTrie();
  }

  #bySeeking(fetcher: Fetcher): NearTerm[] {
    const { call, cursor } = this.#file.reader;
    const dictionary = this.#dictionary;
    const { table, count } = dictionary.blocks;
    const found: NearTerm[] = [];
    for (let block = call.nextNearBlock(table, 0); block < count; block = call.nextNearBlock(table, block + 1)) {
      if (!dictionary.openBlock(block, fetcher)) continue;
      for (let distance = 0; distance >= 0; ) {
        distance = call.nextNearEntry(cursor, table, block);
        if (distance >= 0) found.push([dictionary.currentKey() as string, distance]);
      }
    }
    return found;
  }

  /** Damage to any block is left for the search that needs that block. */
  #buildTrie(fetcher: Fetcher): void {
    const { reader } = this.#file;
    const { call, cursor } = reader;
    const { blocks } = this.#dictionary;
    if (!reader.hasRoomFor(this.#mostTrieBytes) || !reader.hasTimeFor(MOST_BLOCK_MS * blocks.count)) return;
    call.startTrie();
    for (let block = 0; block < blocks.count; block++) {
      if (blocks.openIfIntact(block, fetcher) === 0) return;
      this.#dictionary.openBlock(block, fetcher);
      call.addToTrie(cursor);
    }
    this.#trieBytes = call.finishTrie();
    this.#trie.fill(call.takeTrie(), this.#trieBytes);
  }

  #inTrie(): NearTerm[] {
    const { kernel, call } = this.#file.reader;
    const length = call.findNear(this.#trie.address, this.#trieBytes);
    const { bytes } = kernel;
    const found: NearTerm[] = [];
    for (let at = call.nearTerms() >>> 0, end = at + length; at < end; at += 2 + bytes[at + 1]) {
      found.push([kernel.text(at + 2, bytes[at + 1]), bytes[at]]);
    }
    return found;
  }
}
