// The jobs that the matching benchmark times beside the main one, and the records that it pads a reference with.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import type { MatchRules } from "../src/match/rules.ts";
import { seeded } from "./random.ts";

/** Rules of other shapes for the million people, so that no plan can be fitted to one. */
export const OTHER_RULES: Record<string, MatchRules> = {
  "names and birth date": {
    threshold: 7,
    fields: [
      { name: "given_name", comparator: "jaro_winkler", min: 0.85, weight: 2 },
      { name: "surname", comparator: "jaro_winkler", min: 0.85, weight: 3 },
      { name: "date_of_birth", comparator: "levenshtein", max: 1, weight: 2 },
      { name: "postcode", comparator: "exact", weight: 2 },
    ],
  },
  "levels and tolerances": {
    threshold: 9.5,
    fields: [
      {
        name: "surname",
        levels: [
          { comparator: "exact", weight: 4 },
          { comparator: "levenshtein", max: 2, weight: 2.5 },
        ],
      },
      {
        name: "soc_sec_id",
        levels: [
          { comparator: "exact", weight: 6 },
          { comparator: "levenshtein", max: 2, weight: 2 },
        ],
      },
      { name: "date_of_birth", comparator: "date", max: 3, weight: 3 },
      { name: "street_number", comparator: "number", max: 2, weight: 1 },
      { name: "address_1", comparator: "jaccard", min: 0.6, weight: 2.5 },
    ],
  },
  "any five of eight, exactly": {
    threshold: 5,
    fields: "given_name surname street_number address_1 address_2 suburb postcode state"
      .split(" ")
      .map((name) => ({ name, comparator: "exact", weight: 1 })),
  },
};

/** Public sets with known answers. Paths are under the folder of match data. */
export const LABELLED = [
  {
    name: "papers",
    reference: "dblp-acm/DBLP2.csv",
    batch: "dblp-acm/ACM.csv",
    truth: "dblp-acm/DBLP-ACM_perfectMapping.csv",
    rules: {
      threshold: 6,
      fields: [
        {
          name: "title",
          levels: [
            { comparator: "jaro_winkler", min: 0.95, weight: 4 },
            { comparator: "jaccard", min: 0.5, weight: 3 },
          ],
        },
        { name: "authors", comparator: "jaccard", min: 0.3, weight: 1, foldAccents: true },
        { name: "year", comparator: "exact", weight: 2 },
      ],
    },
  },
  {
    name: "products",
    reference: "abt-buy/Abt.csv",
    batch: "abt-buy/Buy.csv",
    truth: "abt-buy/abt_buy_perfectMapping.csv",
    rules: {
      threshold: 3,
      fields: [
        {
          name: "name",
          levels: [
            { comparator: "jaccard", min: 0.6, weight: 5 },
            { comparator: "jaccard", min: 0.45, weight: 3 },
            { comparator: "jaccard", min: 0.3, weight: 2 },
          ],
        },
        { name: "description", comparator: "jaccard", min: 0.15, weight: 1 },
        { name: "price", comparator: "number", max: 20, weight: 1 },
      ],
    },
  },
] satisfies ({ rules: MatchRules } & Record<string, unknown>)[];

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

/**
 * Writes copies of a CSV file's records, each under a cipher of its own that turns letters and digits into other letters.
 * They have as many distinct values as the original, as long and as skewed, and agree with a batch only by chance.
 */
export function writeUnrelated(source: string, target: string, copies: number): void {
  const bytes = readFileSync(source);
  const header = bytes.indexOf("\n") + 1;
  const ids = bytes.toString("latin1", header).match(/^[^,\n]+/gm) as string[];
  const random = seeded(1);
  writeFileSync(target, bytes.subarray(0, header));
  for (let copy = 0; copy < copies; copy++) {
    const left = [...LETTERS];
    const shuffled = LETTERS.map(() => left.splice(random(left.length), 1)[0]);
    const cipher = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    for (const [index, from] of [...LETTERS, ..."0123456789"].entries()) {
      cipher[from.charCodeAt(0)] = shuffled[index % LETTERS.length].charCodeAt(0);
    }
    const text = Buffer.from(bytes.subarray(header).map((byte) => cipher[byte])).toString("latin1");
    let row = 0;
    appendFileSync(
      target,
      text.replace(/^[^,\n]+/gm, () => `${copy}-${ids[row++]}`),
      "latin1",
    );
  }
}
