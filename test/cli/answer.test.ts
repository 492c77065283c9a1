import { expect, test } from "vitest";
import { miscasedFields } from "../../src/cli/answer.ts";

test("a field that was typed in another case is named once, and other words are not", () => {
  const schema = { fields: { Price: { type: "long" }, Name: { type: "text" } } };
  const query = "name Name:tea note:x (+price:>10 -price:12)";
  expect(miscasedFields(query, schema)).toEqual(['There is no field "price". Try "Price".']);
});
