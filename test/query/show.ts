import type { Query } from "../../src/query/tree.ts";
import type { Schema } from "../../src/schema/types.ts";

/** One text field, `text`, beside a field of every other type. */
export const shop: Schema = {
  fields: {
    text: { type: "text", analyzer: "standard" },
    sku: { type: "keyword" },
    stock: { type: "long" },
    price: { type: "double" },
    added: { type: "date" },
    sale: { type: "boolean" },
    "size.width": { type: "long" },
    "size.height": { type: "long" },
    "Brand name": { type: "keyword" },
  },
};

export const articles: Schema = {
  fields: {
    title: { type: "text", analyzer: "standard", keyword: true },
    body: { type: "text", analyzer: "standard" },
    tenant: { type: "keyword" },
    year: { type: "long" },
  },
};

/** A tree on one line. The field `text` goes unnamed, `#` marks a filter and `=` whole values. */
export function show(query: Query): string {
  const field = "field" in query && query.field !== "text" ? query.field : "";
  const whole = query.kind === "values" || ("terms" in query && query.terms === "values");
  const name = whole ? `${field}=` : field && `${field}:`;
  switch (query.kind) {
    case "all":
    case "none":
      return query.kind.toUpperCase();
    case "word":
      return name + query.term;
    case "phrase":
      return `${name}"${query.terms.join(" ")}"${query.slop ? `~${query.slop}` : ""}`;
    case "bool": {
      const signed = (sign: string, clauses: readonly Query[]) => clauses.map((clause) => sign + show(clause));
      const clauses = [
        signed("+", query.must),
        signed("", query.should),
        signed("#", query.filter),
        signed("-", query.mustNot),
      ];
      const usual = query.should.length > 0 && query.must.length + query.filter.length === 0 ? 1 : 0;
      return `(${clauses.flat().join(" ")})${query.minShould === usual ? "" : `@${query.minShould}`}`;
    }
    case "best":
      return `(${query.queries.map(show).join(" | ")})${query.tieBreaker ? `~${query.tieBreaker}` : ""}`;
    case "boost":
      return `${show(query.query)}^${query.boost}`;
    case "values":
      return name + query.values.join(",");
    case "range": {
      const { from, to } = query;
      return `${name}${from?.inclusive === false ? "{" : "["}${from?.key ?? "*"} TO ${to?.key ?? "*"}${to?.inclusive === false ? "}" : "]"}`;
    }
    case "exists":
      return `exists(${query.field})`;
    case "pattern":
      return `${name}${query.prefix}${query.test ? "<test>" : "*"}`;
    case "fuzzy":
      return `${name}${query.term}~${query.distance}`;
  }
}
