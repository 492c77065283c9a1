// Puts Parquet's columns together as JSON Lines. A column is a run of entries, each with two levels: its definition
// (how much of its path is there) and its repetition (the depth of the list that it continues, or 0 for a new row).
import {
  AS_BYTE_DECIMAL,
  AS_STRING,
  DECIMAL_BYTES,
  NODE_LIST,
  NODE_MAP,
  NODE_OBJECT,
  NODE_VALUE,
} from "../../src/sources/parquet/codes";
import { Bytes, copy, create, Span } from "../buffer";
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  LF,
  MOST_ESCAPED,
  OPEN_LIST,
  OPEN_OBJECT,
  output,
  QUOTE,
  writeAscii,
  writeString,
} from "./output";
import { SCALAR_ROOM, writeScalar } from "./scalars";

/** Throws: the levels and values do not agree. */
declare function brokenColumns(): void;

/** A column, read from the front. */
@unmanaged
class Leaf {
  /** A byte for each entry, or 0 where every level is 0. */
  definitions: usize;
  repetitions: usize;
  entry: u32;
  entries: u32;
  /** Values of `width` bytes, or if that is 0: `length u32, bytes` each. */
  value: usize;
  valuesEnd: usize;
  width: u32;
  form: u32;
  scale: u32;
}

/** Nodes lie in depth-first order, so a node's first child follows it. */
@unmanaged
class Node {
  kind: u32;
  /** The nodes in its subtree, itself included. */
  size: u32;
  /** The place in `names` of `"name":`, within an object. */
  nameOffset: u32;
  nameLength: u32;
  /** Below this definition it is null. At it, a list or a map is empty. */
  definition: u32;
  /** Of a list's or a map's further items. */
  repetition: u32;
  firstLeaf: u32;
  leaves: u32;
}

const leaves = create<Bytes>();
const nodes = create<Bytes>();
const names = create<Bytes>();

export function startColumns(): void {
  leaves.length = nodes.length = names.length = 0;
}

function append<T>(structs: Bytes): T {
  const address = structs.reserve(offsetof<T>());
  structs.length += offsetof<T>();
  return changetype<T>(address);
}

export function addLeaf(
  definitions: usize,
  repetitions: usize,
  entries: u32,
  values: usize,
  valuesLength: usize,
  width: u32,
  form: u32,
  scale: u32,
): void {
  const leaf = append<Leaf>(leaves);
  leaf.definitions = definitions;
  leaf.repetitions = repetitions;
  leaf.entry = 0;
  leaf.entries = entries;
  leaf.value = values;
  leaf.valuesEnd = values + valuesLength;
  leaf.width = width;
  leaf.form = form;
  leaf.scale = scale;
}

export function addNode(
  name: usize,
  nameLength: u32,
  kind: u32,
  size: u32,
  definition: u32,
  repetition: u32,
  firstLeaf: u32,
  leafCount: u32,
): void {
  const node = append<Node>(nodes);
  node.kind = kind;
  node.size = size;
  node.nameOffset = u32(names.length);
  node.nameLength = nameLength;
  node.definition = definition;
  node.repetition = repetition;
  node.firstLeaf = firstLeaf;
  node.leaves = leafCount;
  names.append(name, nameLength);
}

function leafAt(index: u32): Leaf {
  return changetype<Leaf>(leaves.start + index * offsetof<Leaf>());
}

function nodeAfter(node: Node, count: u32): Node {
  return changetype<Node>(changetype<usize>(node) + count * offsetof<Node>());
}

function writeLeaf(leaf: Leaf): void {
  let at = leaf.value;
  let length = usize(leaf.width);
  if (length === 0) {
    length = load<u32>(at);
    at += sizeof<u32>();
  }
  if (at > leaf.valuesEnd || length > leaf.valuesEnd - at) brokenColumns();
  if (leaf.form === AS_BYTE_DECIMAL && length > usize(DECIMAL_BYTES)) brokenColumns();
  leaf.value = at + length;
  leaf.entry++;
  const out = output.reserve(MOST_ESCAPED * length + SCALAR_ROOM);
  output.end =
    leaf.form === AS_STRING ? writeString(out, at, at + length) : writeScalar(out, at, length, leaf.form, leaf.scale);
}

/** A map's key is a string in JSON, whatever its type. */
function writeKey(node: Node): void {
  const start = output.length;
  writeNode(node);
  if (load<u8>(output.start + start) !== QUOTE) {
    output.push<u8>(QUOTE);
    output.push<u8>(QUOTE);
    memory.copy(output.start + start + 1, output.start + start, output.length - start - 2);
    store<u8>(output.start + start, QUOTE);
  }
  output.push<u8>(COLON);
}

function writeNode(node: Node): void {
  const kind = node.kind;
  const leaf = leafAt(node.firstLeaf);
  if (leaf.entry >= leaf.entries) brokenColumns();
  const definition: u32 = leaf.definitions === 0 ? 0 : u32(load<u8>(leaf.definitions + leaf.entry));
  const repeated = kind === NODE_LIST || kind === NODE_MAP;
  if (definition < node.definition + u32(repeated)) {
    // What is null or empty has one entry in each of its columns.
    for (let i: u32 = 0; i < node.leaves; i++) leafAt(node.firstLeaf + i).entry++;
    output.end = writeAscii(output.reserve(8), definition < node.definition ? "null" : kind === NODE_MAP ? "{}" : "[]");
  } else if (kind === NODE_VALUE) {
    inline.always(writeLeaf(leaf));
  } else {
    output.push<u8>(kind === NODE_LIST ? OPEN_LIST : OPEN_OBJECT);
    if (kind === NODE_OBJECT) writeMembers(node);
    else writeItems(node, leaf);
    store<u8>(output.end - 1, kind === NODE_LIST ? CLOSE_LIST : CLOSE_OBJECT);
  }
}

// Both leave a comma at the end.

function writeMembers(node: Node): void {
  for (let offset: u32 = 1; offset < node.size; ) {
    const child = nodeAfter(node, offset);
    output.append(names.start + child.nameOffset, child.nameLength);
    writeNode(child);
    output.push<u8>(COMMA);
    offset += child.size;
  }
}

function writeItems(node: Node, leaf: Leaf): void {
  do {
    if (node.kind === NODE_MAP) writeKey(nodeAfter(node, 1));
    writeNode(nodeAfter(node, node.kind === NODE_MAP ? 2 : 1));
    output.push<u8>(COMMA);
  } while (leaf.entry < leaf.entries && load<u8>(leaf.repetitions + leaf.entry) === node.repetition);
}

export function renderColumns(rows: u32): void {
  output.length = 0;
  for (let row: u32 = 0; row < rows; row++) {
    writeNode(changetype<Node>(nodes.start));
    output.push<u8>(LF);
  }
  for (let index: u32 = 0; index < u32(leaves.length / offsetof<Leaf>()); index++) {
    if (leafAt(index).entry !== leafAt(index).entries) brokenColumns();
  }
}

/**
 * Writes the values of a dictionary that `indexes` pick, or returns false if one is out of range.
 * Value `i` is the bytes of `dictionary` from `offsets[i]` up to `offsets[i + 1]`.
 */
export function pickValues(dictionary: usize, offsets: Span<u32>, size: u32, indexes: Span<u32>, count: u32): bool {
  output.length = 0;
  for (let i: u32 = 0; i < count; i++) {
    const index = indexes.get(i);
    if (index >= size) return false;
    const start = dictionary + offsets.get(index);
    const length = usize(offsets.get(index + 1) - offsets.get(index));
    const out = output.reserve(length);
    inline.always(copy(out, start, length));
    output.length += length;
  }
  return true;
}
