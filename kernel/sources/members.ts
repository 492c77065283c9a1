import { skipBlanks } from "./lines";
import { CLOSE_LIST, CLOSE_OBJECT, COLON, COMMA, find, LF, OPEN_LIST, OPEN_OBJECT, output, QUOTE } from "./output";
import { stringEnd } from "./survey";

/** Whether the object at `at` has, at its top level, a member whose quoted name is the bytes at `name`. */
function hasMember(at: usize, end: usize, name: usize, nameLength: usize): bool {
  for (let depth = 0; at < end; at++) {
    const byte = load<u8>(at);
    if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--;
    else if (byte === QUOTE) {
      const start = at;
      at = stringEnd(at + 1, end);
      const isName = depth === 1 && load<u8>(skipBlanks(at + 1, end)) === COLON;
      if (isName && at + 1 - start === nameLength && memory.compare(start, name, nameLength) === 0) return true;
    }
  }
  return false;
}

/** Copies JSON Lines, ending each record with those of `members` that it lacks. These are lines of `"name":value`. */
export function addMembers(at: usize, length: usize, members: usize, membersLength: usize): void {
  const end = at + length;
  const membersEnd = members + membersLength;
  output.length = 0;
  while (at < end) {
    const lineEnd = find(at, end, LF, LF);
    const open = skipBlanks(at, lineEnd);
    let close = lineEnd;
    while (close > open && load<u8>(close) !== CLOSE_OBJECT) close--;
    output.append(at, close - at);
    let empty = skipBlanks(open + 1, close) === close;
    for (let member = members; member < membersEnd && close > open; ) {
      const memberEnd = find(member, membersEnd, LF, LF);
      if (!hasMember(open, close, member, stringEnd(member + 1, memberEnd) + 1 - member)) {
        if (!empty) output.push<u8>(COMMA);
        output.append(member, memberEnd - member);
        empty = false;
      }
      member = memberEnd + 1;
    }
    at = lineEnd + 1;
    output.append(close, at - close);
  }
}
