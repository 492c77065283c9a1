import { CR, find, LF, MOST_ESCAPED, output, SPACE, TAB, tally, writeAscii, writeString } from "./output";

/** Skips JSON's white space within a line. */
export function skipBlanks(at: usize, end: usize): usize {
  for (; at < end; at++) {
    const byte = load<u8>(at);
    if (byte !== SPACE && byte !== TAB && byte !== CR) break;
  }
  return at;
}

/** The address after the LF, CR or CRLF at `at`. */
export function afterLineEnd(at: usize, end: usize): usize {
  return load<u8>(at) === CR && at + 1 < end && load<u8>(at + 1) === LF ? at + 2 : min(at + 1, end);
}

/** Tallies the whole lines of some JSON Lines, and returns their length. `last` says that no more input follows. */
export function cutJsonLines(start: usize, length: usize, last: bool): usize {
  const end = start + length;
  let at = start;
  tally.lines = tally.records = 0;
  while (at < end) {
    const lineEnd = find(at, end, LF, LF);
    if (lineEnd === end && !last) break;
    tally.lines++;
    if (skipBlanks(at, lineEnd) < lineEnd) tally.records++;
    at = min(lineEnd + 1, end);
  }
  return at - start;
}

/** As `cutJsonLines`, for text in which every line is a record. */
export function cutTextLines(start: usize, length: usize, last: bool): usize {
  const end = start + length;
  let at = start;
  tally.lines = 0;
  while (at < end) {
    const lineEnd = find(at, end, LF, CR);
    // A CR that ends the input so far may be half of a CRLF.
    if (lineEnd + 1 >= end && !last) break;
    tally.lines++;
    at = afterLineEnd(lineEnd, end);
  }
  tally.records = tally.lines;
  return at - start;
}

export function renderTextLines(at: usize, length: usize): void {
  const end = at + length;
  output.length = 0;
  while (at < end) {
    const lineEnd = find(at, end, LF, CR);
    const out = writeAscii(output.reserve(MOST_ESCAPED * (lineEnd - at) + 16), '{"text":');
    output.end = writeAscii(writeString(out, at, lineEnd), "}\n");
    at = afterLineEnd(lineEnd, end);
  }
}
