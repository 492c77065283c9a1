// Summing up measurements, and writing them down.

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function geometricMean(values: number[]): number {
  return Math.exp(mean(values.map(Math.log)));
}

/** The least value that this share of the values does not exceed. */
export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export function figure(value: number | undefined): string {
  return value?.toFixed(value < 100 ? 1 : 0) ?? "";
}

export function ratio(value: number | undefined): string {
  return value === undefined ? "" : `${value.toFixed(2)}x`;
}

/** A Markdown table. The first `labels` columns are set left, and the rest right. */
export function table(head: string[], rows: string[][], labels: number): string {
  const widths = head.map((title, at) => Math.max(3, title.length, ...rows.map((row) => row[at].length)));
  const rule = widths.map((width, at) => (at < labels ? "-" : ":").padStart(width, "-"));
  const pad = (text: string, at: number): string => (at < labels ? text.padEnd(widths[at]) : text.padStart(widths[at]));
  return [head, rule, ...rows].map((row) => `| ${row.map(pad).join(" | ")} |`).join("\n");
}
