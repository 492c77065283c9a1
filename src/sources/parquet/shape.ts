// From a Parquet schema to the JSON that its rows become.
import type { SchemaElement, SchemaTree } from "hyparquet";
import { PigeonholeError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import * as Code from "./codes.ts";

/** A column of the file. */
export interface Leaf {
  name: string;
  element: SchemaElement;
  /** The highest levels of its entries. */
  definition: number;
  repetition: number;
  /** Bytes in each value, or 0 if each starts with its length. A boolean takes a byte. */
  width: number;
  form: number;
  scale: number;
}

/** Described in kernel/sources/columns.ts. */
export interface Node {
  kind: number;
  name: string;
  definition: number;
  repetition: number;
  firstLeaf: number;
  leaves: number;
  children: Node[];
}

export interface Shape {
  root: Node;
  leaves: Leaf[];
}

const WIDTHS: Record<string, number> = {
  BOOLEAN: 1,
  INT32: 4,
  FLOAT: 4,
  INT64: 8,
  DOUBLE: 8,
  INT96: 12,
  BYTE_ARRAY: 0,
};
const SECOND_DIGITS: Record<string, number> = { MILLIS: 3, MICROS: 6, NANOS: 9 };

export function shapeOf(schema: SchemaTree, file: string): Shape {
  const leaves: Leaf[] = [];
  const refuse = (tree: SchemaTree, problem: string): never => {
    const advice = "Write the file without the column, or with it cast to a string.";
    throw new PigeonholeError("input", `${file}, column ${JSON.stringify(tree.path.join("."))}: ${problem}. ${advice}`);
  };

  function node(kind: number, tree: SchemaTree, definition: number, repetition: number, make: () => Node[]): Node {
    if (tree.path.length > 2 * LIMITS.documentDepth) refuse(tree, `it is nested over ${LIMITS.documentDepth} deep`);
    const firstLeaf = leaves.length;
    const children = make();
    const { name } = tree.element;
    return { kind, name, definition, repetition, firstLeaf, leaves: leaves.length - firstLeaf, children };
  }

  /** The levels are the parent's. */
  function field(tree: SchemaTree, definition: number, repetition: number): Node {
    const { repetition_type } = tree.element;
    if (repetition_type !== "REPEATED")
      return value(tree, definition + Number(repetition_type === "OPTIONAL"), repetition);
    return node(Code.NODE_LIST, tree, definition, repetition + 1, () => [value(tree, definition + 1, repetition + 1)]);
  }

  function value(tree: SchemaTree, definition: number, repetition: number): Node {
    const { element, children } = tree;
    const type = annotationOf(element);
    if (children.length === 0) {
      const form = formOf(element) ?? refuse(tree, `the Parquet type ${type ?? "of an empty group"} is not supported`);
      return node(Code.NODE_VALUE, tree, definition, repetition, () => {
        leaves.push({ name: tree.path.join("."), element, definition, repetition, ...form });
        return [];
      });
    }
    if (type === "VARIANT") refuse(tree, "the Parquet type VARIANT is not supported");
    const [items] = children;
    const wraps = type === "LIST" || type === "MAP" || type === "MAP_KEY_VALUE";
    if (!wraps || children.length > 1 || items.element.repetition_type !== "REPEATED") {
      return node(Code.NODE_OBJECT, tree, definition, repetition, () =>
        children.map((child) => field(child, definition, repetition)),
      );
    }
    const parts = (): Node[] => items.children.map((child) => field(child, definition + 1, repetition + 1));
    const isMap = type !== "LIST" && items.children.length === 2 && items.children[0].children.length === 0;
    // The format's rules for lists of older writers, whose repeated field is the item itself.
    const isItem = items.children.length !== 1 || ["array", `${element.name}_tuple`].includes(items.element.name);
    const item = (): Node[] => [value(items, definition + 1, repetition + 1)];
    return node(
      isMap ? Code.NODE_MAP : Code.NODE_LIST,
      tree,
      definition,
      repetition + 1,
      isItem && !isMap ? item : parts,
    );
  }

  if (schema.children.length === 0) throw new PigeonholeError("input", `${file} has no columns.`);
  const names = new Set<string>();
  for (const child of schema.children) {
    if (names.has(child.element.name)) refuse(child, "two columns have this name");
    names.add(child.element.name);
  }
  const root = node(Code.NODE_OBJECT, schema, 0, 0, () => schema.children.map((child) => field(child, 0, 0)));
  return { root, leaves };
}

function annotationOf({ logical_type, converted_type }: SchemaElement): string | undefined {
  return logical_type?.type ?? converted_type;
}

function formOf(element: SchemaElement): Pick<Leaf, "width" | "form" | "scale"> | undefined {
  const { type, logical_type: logical } = element;
  const width = type === "FIXED_LEN_BYTE_ARRAY" ? element.type_length : type && WIDTHS[type];
  if (width === undefined) return undefined;
  const as = (form: number, scale = 0) => ({ width, form, scale });
  const integer = type === "INT32" || type === "INT64";
  const bytes = type === "BYTE_ARRAY" || type === "FIXED_LEN_BYTE_ARRAY";
  const annotation = annotationOf(element) ?? "NULL";
  const [family, unit] = annotation.split("_");
  if (annotation === "NULL") {
    if (integer || bytes) return as(integer ? Code.AS_SIGNED : Code.AS_BINARY);
    return as(type === "BOOLEAN" ? Code.AS_BOOLEAN : type === "INT96" ? Code.AS_INT96 : Code.AS_FLOAT);
  }
  if (family === "DECIMAL") {
    const scale = (logical?.type === "DECIMAL" ? logical.scale : element.scale) ?? 0;
    const fits = scale >= 0 && scale <= 2 * Code.DECIMAL_BYTES && width <= Code.DECIMAL_BYTES;
    return fits ? as(integer ? Code.AS_DECIMAL : Code.AS_BYTE_DECIMAL, scale) : undefined;
  }
  if (bytes) {
    if (["STRING", "UTF8", "ENUM", "JSON"].includes(family)) return as(Code.AS_STRING);
    if (family === "UUID" && width === 16) return as(Code.AS_UUID);
    return family === "FLOAT16" && width === 2 ? as(Code.AS_FLOAT) : undefined;
  }
  if (!integer) return undefined;
  if (logical?.type === "INTEGER") return as(logical.isSigned ? Code.AS_SIGNED : Code.AS_UNSIGNED);
  if (family === "INT" || family === "UINT") return as(family === "INT" ? Code.AS_SIGNED : Code.AS_UNSIGNED);
  if (family === "DATE") return as(Code.AS_DATE);
  const timed = logical?.type === "TIME" || logical?.type === "TIMESTAMP" ? logical : undefined;
  const scale = SECOND_DIGITS[timed?.unit ?? unit];
  if (family === "TIME") return as(Code.AS_TIME, scale);
  if (family !== "TIMESTAMP") return undefined;
  return as(timed?.isAdjustedToUTC === false ? Code.AS_LOCAL_TIMESTAMP : Code.AS_UTC_TIMESTAMP, scale);
}
