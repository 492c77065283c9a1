// The format and the queries, done the slow and plain way.
export function termsOf(line) {
  const words = line.split(/[ \t\r\n\f]/).map((word) => word.toLowerCase().replace(/^[^a-z]+|[^a-z]+$/g, ""));
  return words.filter((word) => word !== "");
}

/** `[term, [id, tf][]]` in byte order. */
export function postingsOf(lines, firstId) {
  const lists = new Map();
  for (const [i, line] of lines.entries()) {
    const terms = termsOf(line);
    for (const term of new Set(terms)) {
      if (!lists.has(term)) lists.set(term, []);
      lists.get(term).push([firstId + i, terms.filter((other) => other === term).length]);
    }
  }
  return [...lists].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

export function matches(query, line) {
  const stack = [];
  for (const token of query.split(" ")) {
    if (token === "NOT") stack.push(!stack.pop());
    else if (token === "AND") stack.push(stack.splice(-2).every(Boolean));
    else if (token === "OR") stack.push(stack.splice(-2).some(Boolean));
    else stack.push(termsOf(line).includes(token));
  }
  return stack[0];
}

/** A part file's bytes with every sync marker zeroed. */
export function withoutMarkers(bytes) {
  const HEADER_BYTES = 87;
  const copy = Buffer.from(bytes);
  const marker = Buffer.from(copy.subarray(HEADER_BYTES - 16, HEADER_BYTES));
  for (let at = copy.indexOf(marker); at >= 0; at = copy.indexOf(marker, at + 16)) copy.fill(0, at, at + 16);
  return copy;
}
