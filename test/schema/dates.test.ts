import fc from "fast-check";
import { expect, test } from "vitest";
import { DMY, dateOrder, dateOrders, isAmbiguousDate, MDY, parseDate, readDate } from "../../src/schema/dates.ts";

test.each([
  "2025-03-04",
  " 2025-3-4 ",
  "2025/03/04",
  "2025-Mar-04",
  "20250304",
  "4 March 2025",
  "4th of March, 2025",
  "Mar 4, 2025",
  "Tuesday, March 4th, 2025",
  "04-Mar-2025",
  "04-MAR-25",
  "04MAR2025",
  "04.03.2025",
  "4 Mar 2025 12:00 AM",
])("%s is the start of 4 March 2025", (text) => expect(parseDate(text)).toBe(Date.UTC(2025, 2, 4)));

test.each([
  "2025-03-04T15:30:00Z",
  "2025-03-04 15:30",
  "2025-03-04T15:30:00.000999",
  "2025-03-04 21:00:00+05:30",
  "2025-03-04 16:30:00+01",
  "2025-03-04 15:30:00 UTC",
  "2025-03-04T16:30:00+01:00[Europe/Paris]",
  "20250304T153000Z",
  "Tue, 04 Mar 2025 10:30:00 -0500",
  "Tue, 04 Mar 2025 10:30:00 EST",
  "Tue Mar 04 2025 16:30:00 GMT+0100 (Central European Standard Time)",
  "Tue Mar  4 15:30:00 2025",
  "04/Mar/2025:15:30:00 +0000",
  "March 4, 2025 at 3:30\u202fPM",
  "4.3.2025, 3:30 p.m.",
])("%s is 15:30 UTC on that day", (text) => expect(parseDate(text)).toBe(Date.UTC(2025, 2, 4, 15, 30)));

test.each([
  "",
  "2025-02-29",
  "1900-02-29",
  "2025-13-01",
  "2025-03-04T24:00:00",
  "2025-03-04T10:00:00.",
  "2025-03-04 13:00 PM",
  "2025-03-04 10:00 Mars",
  "2025-03-04 7",
  "2025-03-045",
  "31 April 2025",
  "4 Marsh 2025",
  "March 2025",
  "13/13/2025",
])("%j is not a date", (text) => expect([parseDate(text), dateOrders(text)]).toEqual([undefined, 0]));

test("the format settles whether the day or the month is first", () => {
  expect(parseDate("03/04/2025")).toBeUndefined();
  expect(parseDate("03/04/2025", "dd/MM/yyyy")).toBe(Date.UTC(2025, 3, 3));
  expect(parseDate("03/04/2025", "mdy")).toBe(Date.UTC(2025, 2, 4));
  expect(parseDate("03/25/2025")).toBe(Date.UTC(2025, 2, 25));
  expect(parseDate("03/25/2025", "dmy")).toBeUndefined();
  expect(["d.M.yy", "%m/%d/%Y", "yyyy-MM-dd", "soon"].map(dateOrder)).toEqual(["dmy", "mdy", undefined, undefined]);
});

test.each([
  ["2025-03-04", DMY | MDY, false],
  ["4 March 2025", DMY | MDY, false],
  ["03/04/2025 10:00", DMY | MDY, true],
  ["03/03/2025", DMY | MDY, false],
  ["04.03.2025", DMY | MDY, false],
  ["25/03/2025", DMY, false],
  ["3/25/25", MDY, false],
  ["2025", 0, false],
  ["20250304", 0, false],
  ["2010-11", 0, false],
  ["1.2.25", 0, false],
])("inference sees %s under orders %i", (text, orders, ambiguous) => {
  expect([dateOrders(text), isAmbiguousDate(text)]).toEqual([orders, ambiguous]);
});

const isoDates = fc.date({ min: new Date("0000-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });

test("an ISO date is the instant that wrote it", () => {
  const check = (date) => {
    expect(parseDate(date.toISOString())).toBe(date.getTime());
  };
  fc.assert(fc.property(isoDates, check), { seed: 1, numRuns: 2000 });
});

test("the fast path agrees with the general reader on damaged ISO dates", () => {
  const check = (date, zone, at, character, length) => {
    const whole = date.toISOString().replace("Z", zone);
    const text = (whole.slice(0, at) + character + whole.slice(at + 1)).slice(0, length);
    const read = readDate(text);
    expect(parseDate(text)).toBe(read && read.clock - (read.offset ?? 0));
  };
  const zones = fc.constantFrom("", "Z", "+05:30", "-11:00");
  const property = fc.property(
    isoDates,
    zones,
    fc.nat(30),
    fc.constantFrom(..."0369-:.TZ x"),
    fc.constantFrom(10, 19, 21, 40),
    check,
  );
  fc.assert(property, { seed: 2, numRuns: 5000 });
});
