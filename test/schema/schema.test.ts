import { expect, test } from "vitest";
import { folderOf, read, readFile } from "../sources/read.ts";

const schemaOf = async (record, options) => (await read([record], options)).schema;

test("a schema file's fields are spelled out, and the others inferred", async () => {
  const folder = folderOf({
    "s.json": '\ufeff{"id":"sku","fields":{"sku":"long","body":"text","tag":{"type":"text","analyzer":"bespin"}}}',
  });
  const { schema, inferred } = await read([{ sku: 1, stock: 2 }], { schema: `${folder}/s.json`, analyzer: "english" });
  expect(schema).toEqual({
    id: "sku",
    fields: {
      sku: { type: "keyword" },
      body: { type: "text", analyzer: "english" },
      tag: { type: "text", analyzer: "bespin" },
      stock: { type: "long" },
    },
  });
  expect(inferred).toEqual(["stock"]);
});

test.each([
  ["{", /s\.json is not JSON/],
  ["[]", /s\.json: a schema is an object/],
  ['{"body":"text"}', /"body" is no part of a schema/],
  ['{"id":3}', /"id" must be the name of a field/],
  ['{"fields":{"a":"string"}}', /s\.json, field "a": there is no type "string"/],
  ['{"fields":{"a":{"type":"text","analyzer":"elvish"}}}', /field "a": there is no analyzer "elvish"/],
  ['{"fields":{"a":{"type":"long","analyzer":"english"}}}', /a long field has no setting "analyzer"/],
  ['{"fields":{"a":{"type":"date","format":"soon"}}}', /"format" must be "dmy" or "mdy"/],
  ['{"fields":{"a":{"type":"double","format":"dmy"}}}', /must be "1,234.5" or "1.234,5"/],
])("the schema %s is refused with its fault", async (text, message) => {
  await expect(schemaOf({ a: 1 }, { schema: `${folderOf({ "s.json": text })}/s.json` })).rejects.toThrow(message);
});

test("the id is the option, else the field id, else _id, else ID or Id, else a running number", async () => {
  expect((await schemaOf({ id: 1, sku: 2 }, { id: "sku" })).id).toBe("sku");
  expect(await schemaOf({ id: 1 })).toEqual({ id: "id", fields: { id: { type: "keyword" } } });
  expect((await schemaOf({ _id: 1 })).id).toBe("_id");
  expect((await schemaOf({ _id: 1, ID: 2 })).id).toBe("_id");
  expect((await schemaOf({ id: 1, ID: 2 })).id).toBe("id");
  expect(await schemaOf({ ID: 1 })).toEqual({ id: "ID", fields: { ID: { type: "keyword" } } });
  expect((await schemaOf({ Id: 1 })).id).toBe("Id");
  expect((await schemaOf({ a: 1 })).id).toBeUndefined();
});

test("an empty list of id fields asks for running numbers", async () => {
  const schema = { id: [] };
  expect(await schemaOf({ ID: 1 }, { schema })).toEqual({ fields: { ID: { type: "long" } } });
  expect((await schemaOf({ id: 1 }, { schema, recorded: { fields: {} } })).id).toBeUndefined();
  await expect(schemaOf({ id: 1 }, { schema, id: "id" })).rejects.toThrow(/running numbers by the schema/);
});

test("an id that is missing or contradicted is refused", async () => {
  await expect(schemaOf({ id: 1, _id: 2 })).rejects.toThrow(/field "_id", a name kept for the id/);
  await expect(schemaOf({ a: 1 }, { id: "sku" })).rejects.toThrow(
    /no values for the id field "sku". Its fields are "a"/,
  );
  await expect(schemaOf({ a: 1 }, { id: "a", schema: { id: "b" } })).rejects.toThrow(
    /"a" by --id, but "b" by the schema/,
  );
  await expect(readFile("a.txt", "x", { id: "text" })).rejects.toThrow(/"book:n" by the format/);
});

const recorded = { fields: { n: { type: "long" }, body: { type: "text", analyzer: "english" } } };

test("recorded types and ids stay, and only new fields are inferred", async () => {
  const { schema, inferred } = await read([{ id: 7, n: "x" }], { recorded, schema: { fields: { body: "text" } } });
  expect(schema).toEqual({ fields: { ...recorded.fields, id: { type: "long" } } });
  expect(inferred).toEqual(["id"]);
});

test.each([
  [{ schema: { fields: { n: "double" } } }, /A recorded type never changes/],
  [{ analyzer: "standard" }, /analyzes "body" with english, not standard/],
  [{ id: "n" }, /running numbers by the index, but "n" by --id/],
])("%j contradicts the index", async (options, message) => {
  await expect(schemaOf({ n: 1 }, { recorded, ...options })).rejects.toThrow(message);
});
