// Bounds what the dense lists add to each of 64 documents at once: a list's best impact in that word of its bitmap,
// wherever its bit is set. The sums are kept in bytes, in steps 2^shift times the caller's.
import { Span, span } from "../buffer";
import { borrow, borrowStruct } from "./arena";
import { bound, boundCount } from "./bounds";
import { spend } from "./clock";

/** Rounding each list up takes three steps of the 255 at most. */
const MOST_LISTS: u32 = 48;
/** From so many of 64 documents on, sifting them together costs less than probing for each. */
export const MANY_DOCUMENTS: u64 = 3;

/** One list. It adds `constant` plus `scale` times its impact, in 256ths of a step. */
@unmanaged
class Share {
  bits: Span<u64>;
  maxima: Span<u8>;
  scale: u32;
  constant: u32;
}

@unmanaged
export class Presence {
  /** 0 if there are too many lists to be of use. */
  count: u32;
  shift: u32;
  shares: usize;

  @inline share(index: u32): Share {
    return changetype<Share>(this.shares + index * offsetof<Share>());
  }
}

/** About the least step for which so many lists need no shift. */
export function stepFor(most: f32, lists: u32): f32 {
  return max(most, 255 * f32.MIN_NORMAL_VALUE) / (254 - 3 * f32(min(lists, MOST_LISTS)));
}

/** Of the bounds from `first` on, which are dense and add at most `most`. */
export function presenceOf(first: u32, most: f32, step: f32): Presence {
  const presence = borrowStruct<Presence>();
  if (boundCount - first > MOST_LISTS) return presence;
  presence.count = boundCount - first;
  presence.shares = borrow(presence.count * offsetof<Share>());
  for (; most / step + 3 * f32(presence.count) > 255; step *= 2) presence.shift++;
  for (let i: u32 = 0; i < presence.count; i++) {
    const source = bound(first + i);
    const share = presence.share(i);
    share.bits = source.list.bits;
    share.maxima = source.list.maxima;
    share.scale = u32(ceil((source.scale / step) * 256));
    share.constant = u32(ceil((source.constant / step) * 256)) + 256;
  }
  return presence;
}

const totals = span<u16>(64);

/** The 64 sums at `steps`, with the lists' bounds for that word added. The next call overwrites them. */
export function withPresence(presence: Presence, word: u32, steps: Span<u16>): Span<u16> {
  spend(presence.count);
  let a = i8x16.splat(0);
  let b = a;
  let c = a;
  let d = a;
  for (let i: u32 = 0; i < presence.count; i++) {
    const share = presence.share(i);
    const amount = i8x16.splat(i8((share.constant + share.scale * share.maxima.get(word)) >> 8));
    const bits = v128.load64_zero(share.bits.at(word));
    a = i8x16.add_sat_u(
      a,
      whereSet(i8x16.swizzle(bits, i8x16(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1)), amount),
    );
    b = i8x16.add_sat_u(
      b,
      whereSet(i8x16.swizzle(bits, i8x16(2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3)), amount),
    );
    c = i8x16.add_sat_u(
      c,
      whereSet(i8x16.swizzle(bits, i8x16(4, 4, 4, 4, 4, 4, 4, 4, 5, 5, 5, 5, 5, 5, 5, 5)), amount),
    );
    d = i8x16.add_sat_u(
      d,
      whereSet(i8x16.swizzle(bits, i8x16(6, 6, 6, 6, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7, 7)), amount),
    );
  }
  const shift = presence.shift;
  inline.always(storeTotals(0, steps, a, shift));
  inline.always(storeTotals(16, steps, b, shift));
  inline.always(storeTotals(32, steps, c, shift));
  inline.always(storeTotals(48, steps, d, shift));
  return totals;
}

/** `bytes` holds two bytes of a bitmap, eight times each. */
function whereSet(bytes: v128, amount: v128): v128 {
  const ownBit = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128);
  return v128.and(i8x16.eq(v128.and(bytes, ownBit), ownBit), amount);
}

function storeTotals(at: u32, steps: Span<u16>, added: v128, shift: u32): void {
  const low = i16x8.shl(i16x8.extend_low_i8x16_u(added), shift);
  const high = i16x8.shl(i16x8.extend_high_i8x16_u(added), shift);
  v128.store(totals.at(at), addWide(v128.load(steps.at(at)), low));
  v128.store(totals.at(at), addWide(v128.load(steps.at(at), 16), high), 16);
}

/** Of unsigned lanes, stopping at the greatest signed value. */
function addWide(a: v128, b: v128): v128 {
  return i16x8.min_u(i16x8.add_sat_u(a, b), i16x8.splat(0x7fff));
}

export function lanesOf(steps: f32): v128 {
  return i16x8.splat(i16(i32(min<f32>(0x7fff, max<f32>(1, steps)))));
}

/** A bit for each of 64 sums that is at least `least`. */
export function reaching(steps: Span<u16>, least: v128): u64 {
  let bits: u64 = 0;
  for (let i: u32 = 0; i < 64; i += 16) {
    const at = steps.at(i);
    bits |= u64(inline.always(sixteenReaching(at, least))) << i;
  }
  return bits;
}

/** The same for the 16 sums at an address. */
export function sixteenReaching(at: usize, least: v128): i32 {
  return i8x16.bitmask(i8x16.narrow_i16x8_s(i16x8.ge_s(v128.load(at), least), i16x8.ge_s(v128.load(at, 16), least)));
}
