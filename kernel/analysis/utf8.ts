export const SPACE: u8 = 0x20;

/** The bytes of the character that starts with `lead`. */
export function widthOf(lead: u32): u32 {
  return lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

/** The code point of `width` bytes at `address`. Malformed bytes give some valid code point. */
export function decode(address: usize, width: u32): u32 {
  const bytes = load<u32>(address);
  if (width === 2) return ((bytes & 0x1f) << 6) | ((bytes >> 8) & 0x3f);
  const rest = ((bytes >> 2) & 0xfc0) | ((bytes >> 16) & 0x3f);
  if (width === 3) return ((bytes & 0x0f) << 12) | rest;
  if (width === 1) return bytes & 0x7f;
  return min<u32>(((bytes & 0x07) << 18) | (rest << 6) | ((bytes >> 24) & 0x3f), 0x10ffff);
}

export function codePointAt(address: usize): u32 {
  return decode(address, widthOf(load<u8>(address)));
}

/** A code point's bytes, the first lowest. */
export function encode(codePoint: u32): u32 {
  if (codePoint < 0x80) return codePoint;
  const last = codePoint & 0x3f;
  if (codePoint < 0x800) return 0x80c0 | (codePoint >> 6) | (last << 8);
  const lastTwo = ((codePoint >> 6) & 0x3f) | (last << 8);
  if (codePoint < 0x10000) return 0x8080e0 | (codePoint >> 12) | (lastTwo << 8);
  return 0x808080f0 | (codePoint >> 18) | (((codePoint >> 12) & 0x3f) << 8) | (lastTwo << 16);
}

/** Where the character that ends at `address` starts. */
export function characterBefore(address: usize): usize {
  do address--;
  while ((load<u8>(address) & 0xc0) === 0x80);
  return address;
}
