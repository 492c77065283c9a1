// The cells that the kernel leaves: dates that are not ISO, what only a chosen type allows, and misfits.
import { PigeonholeError } from "../../errors.ts";
import { DAY, dateOrders, readDate } from "../../schema/dates.ts";
import type { Field } from "../../schema/types.ts";
import { quoted, toKey } from "../../schema/values.ts";
import type { Column } from "./table.ts";

const TRUTHS = new Map([
  ...["yes", "y", "t", "1"].map((word) => [word, "true"] as const),
  ...["no", "n", "f", "0"].map((word) => [word, "false"] as const),
]);

/** A cell as JSON of the field's type: ASCII, and at most a few bytes longer than the cell or than a date. */
export function convertCell(text: string, field: Field, { chosen, decimalMark }: Column): string {
  if (field.type === "date") return convertDate(text, field, chosen);
  const truth = chosen && field.type === "boolean" ? TRUTHS.get(text.toLowerCase()) : undefined;
  if (truth) return truth;
  const digits = decimalMark === "," ? text.replace(",", ".") : text;
  const number = /^([+-]?)(\d+)(\.\d+)?\.?$/.exec(digits);
  if (chosen && number && field.type !== "boolean") {
    toKey(field, digits);
    return `${number[1].replace("+", "")}${number[2].replace(/^0+(?=\d)/, "")}${number[3] ?? ""}`;
  }
  toKey(field, digits);
  throw changed(text, field);
}

function changed(text: string, { type }: Field): PigeonholeError {
  const advice = `Give the field a type in --schema (keyword to keep it as written), or correct the value.`;
  return new PigeonholeError("input", `${quoted(text)} is not how a ${type} is written. ${advice}`);
}

/** ISO 8601, with the precision and the zone that were written. */
function convertDate(text: string, field: Field, chosen: boolean): string {
  const date = readDate(text, field.format);
  if (!date) {
    const time = toKey(field, text);
    if (!chosen) throw changed(text, field);
    return JSON.stringify(new Date(Number(time)));
  }
  // Only what starts with digits and has no slash can be a code, such as 2025 or 1.2.25.
  if (!chosen && /^[\d.-]+$/.test(text) && dateOrders(text) === 0) throw changed(text, field);
  const clock = new Date(date.clock).toISOString();
  if (date.precision === DAY) return `"${clock.slice(0, "yyyy-mm-dd".length)}"`;
  const fraction = date.precision === 1 ? `.${/(?:\d:\d\d|t\d{6})[.,](\d+)/i.exec(text)?.[1]}` : "";
  return `"${clock.slice(0, "yyyy-mm-ddThh:mm:ss".length)}${fraction}${zone(date.offset)}"`;
}

function zone(offset: number | undefined): string {
  if (!offset) return offset === 0 ? "Z" : "";
  return (offset < 0 ? "-" : "+") + new Date(Math.abs(offset)).toISOString().slice(11, 16);
}
