// Scratch space, kept between calls because a fuzzy word is compared with many terms.
let left = new Int32Array(64);
let right = new Int32Array(64);
let rows = new Int32Array(3 * 65);

/**
 * The edit distance over code points, or -1 if it is past `max`. With `transpositions`, swapping two neighbours is one
 * edit (optimal string alignment, as in Lucene). Time is proportional to `max` times the length.
 */
export function withinEdits(a: string, b: string, max: number, transpositions: boolean): number {
  // A code point takes at most two UTF-16 units.
  if (Math.abs(a.length - b.length) > 2 * max) return -1;
  const longest = Math.max(a.length, b.length);
  if (longest > left.length) {
    left = new Int32Array(longest);
    right = new Int32Array(longest);
    rows = new Int32Array(3 * (longest + 1));
  }
  const height = codePoints(a, left);
  const width = codePoints(b, right);
  if (Math.abs(height - width) > max) return -1;

  // Only cells within `band` of the diagonal can be within `max`; those just outside it are set past it.
  const band = Math.min(max, longest);
  let row = 0;
  let above = width + 1;
  let twoAbove = 2 * above;
  for (let j = 0; j <= width; j++) rows[above + j] = j;
  for (let i = 1; i <= height; i++) {
    const first = Math.max(1, i - band);
    const last = Math.min(width, i + band);
    let best = i;
    rows[row + first - 1] = i;
    if (last < width) rows[row + last + 1] = band + 1;
    for (let j = first; j <= last; j++) {
      const replaced = rows[above + j - 1] + (left[i - 1] === right[j - 1] ? 0 : 1);
      let edits = Math.min(replaced, rows[above + j] + 1, rows[row + j - 1] + 1);
      if (transpositions && i > 1 && j > 1 && left[i - 1] === right[j - 2] && left[i - 2] === right[j - 1]) {
        edits = Math.min(edits, rows[twoAbove + j - 2] + 1);
      }
      rows[row + j] = edits;
      best = Math.min(best, edits);
    }
    if (best > max) return -1;
    const spare = twoAbove;
    twoAbove = above;
    above = row;
    row = spare;
  }
  return rows[above + width] <= max ? rows[above + width] : -1;
}

function codePoints(text: string, into: Int32Array): number {
  let count = 0;
  for (let i = 0; i < text.length; i++) {
    const codePoint = text.codePointAt(i) as number;
    if (codePoint > 0xffff) i++;
    into[count++] = codePoint;
  }
  return count;
}
