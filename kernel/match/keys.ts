// The keys under which the values of a batch are filed, and looked for.
import { Value } from "./value";

/** A value this short has pieces too common to tell much, so its neighbours at one edit are listed instead. */
export const LONGEST_LISTED: u32 = 16;
export const BASE: u32 = 0x9e3779b1;
/** Stands for any code point. */
export const WILD: u32 = 0x110000;
export const FILTER_BITS_PER_SLOT: u32 = 4;

/** A value of the batch under one of its keys, with enough of it to rule most comparisons out. */
@unmanaged
export class Entry {
  signature: u64;
  /** In a sweep, its first item. */
  key: u32;
  value: u32;
  length: u32;
  hidden: u32;
}

export const ENTRY_BYTES = offsetof<Entry>();

export function mix(hash: u32): u32 {
  return (hash ^ (hash >> 15)) * 0x85ebca6b;
}

export function hashOf(value: Value, from: u32, to: u32): u32 {
  let hash: u32 = 0;
  for (let i = from; i < to; i++) hash = hash * BASE + value.items.get(i);
  return hash;
}

export function pieceStart(length: i32, piece: i32, edits: i32): i32 {
  return (length * piece) / (edits + 1);
}

export function pieceKey(hash: u32, length: i32, piece: i32): u32 {
  return (hash * BASE + length) * BASE + piece;
}
