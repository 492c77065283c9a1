export function count(number: number): string {
  return number.toLocaleString("en-US");
}

export function counted(number: number, noun: string): string {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function clipped(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** An ISO 8601 time in UTC, without the parts at its end that are zero. */
export function shortTime(iso: string): string {
  return iso.replace(/(T00:00:00\.000|:00\.000|\.000)?Z$/, "").replace(/(?<=\d)T(?=\d)/, " ");
}
