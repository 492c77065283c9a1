// The writer's module: records in, the sections of splits out. src/split/writer.ts drives it.
import { Bytes, create, Span } from "../buffer";
import { endFrame } from "../codec/checksum";
import { sequenceIn, writeSequence } from "../format/sequence";
import { Draft } from "../write/draft";
import { Tokens } from "../write/tokens";

export { isIntact } from "../codec/checksum";
export { openStrings } from "../format/strings";
export { createDraft } from "../write/draft";
export { invert } from "../write/invert";
export { addPart, mergedFingerprint, mergeParts, setPartSections } from "../write/merge";
export {
  addIdField,
  addLines,
  configure,
  defineField,
  earlierSequence,
  line,
  lineStart,
  openShard,
} from "../write/records";
export { sparkHash } from "../write/route";
export { figure, section } from "../write/sections";

/** Holds a result until the next call that returns it. */
const result = create<Bytes>();

function emptyResult(): Bytes {
  result.length = 0;
  return result;
}

export function frameOf(start: usize, length: usize): Bytes {
  emptyResult().append(start, length);
  endFrame(result, 0);
  return result;
}

export function startOf(bytes: Bytes): usize {
  return bytes.start;
}

/** Returns the length of the bytes, and marks them as taken. They stay in place until more are written. */
export function take(bytes: Bytes): usize {
  const length = bytes.length;
  bytes.length = 0;
  return length;
}

export function draftDocuments(draft: Draft): u32 {
  return draft.documents;
}

export function draftBytes(draft: Draft): f64 {
  return draft.bytes;
}

export function draftSequence(draft: Draft, doc: u32): f64 {
  return sequenceIn(draft.sequence, doc);
}

export function storeFrames(draft: Draft): Bytes {
  return draft.store.frames;
}

export function idFrames(draft: Draft): Bytes {
  return draft.ids.frames;
}

/** Adds a document of another split, by its place in a decoded block of ids. Returns its new number. */
export function copyId(draft: Draft, ids: Span<u32>, index: u32, sequence: f64): u32 {
  return draft.addId(ids.address + ids.get(index), ids.get(index + 1) - ids.get(index), sequence);
}

/** Stores it, by its place in a decoded block of that split's store. */
export function copyStored(draft: Draft, strings: Span<u32>, index: u32): void {
  const starts = strings.from(2 * index);
  draft.addStored(
    strings.address + starts.get(0),
    starts.get(1) - starts.get(0),
    strings.address + starts.get(1),
    starts.get(2) - starts.get(1),
  );
}

export function endStoreBlock(draft: Draft): void {
  draft.store.endBlock(draft.documents);
}

export function adoptStoreBlock(draft: Draft, frame: usize, length: usize): void {
  draft.store.adoptBlock(frame, length, draft.documents);
}

/** Returns the block table. */
export function finishStore(draft: Draft): Bytes {
  draft.store.finish(emptyResult(), draft.documents);
  return result;
}

export function finishIds(draft: Draft): Bytes {
  draft.ids.finish(emptyResult(), draft.documents);
  return result;
}

/** Returns the sequence frame, and leaves the draft ready for the next split. */
export function finishDraft(draft: Draft): Bytes {
  writeSequence(emptyResult(), draft.sequence);
  draft.sequence.clear();
  draft.documents = 0;
  return result;
}

/** A field's words or whole values, or 0 if no document has any. */
export function tokensOf(draft: Draft, field: u32, isWords: bool): Tokens {
  const tokens = draft.tokens(field, isWords);
  return tokens.holderCount > 0 ? tokens : changetype<Tokens>(0);
}

export function analysedWords(tokens: Tokens): f64 {
  return tokens.words;
}

export function analysedFingerprint(tokens: Tokens): u32 {
  return tokens.fingerprint;
}

export function listTerms(tokens: Tokens): Bytes {
  tokens.listTerms(emptyResult());
  return result;
}

export function stemTerms(tokens: Tokens, stems: usize): void {
  tokens.stem(stems);
}
