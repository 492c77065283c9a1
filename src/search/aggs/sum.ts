// Exact sums. They are rounded once, when they are shown, so the order of adding leaves no trace.
import { DIGIT_BITS, ONES_DIGIT } from "../../../kernel/columns/constants.ts";

/** The sum of `digits[i]` times 2 to the power of `DIGIT_BITS * (start + i - ONES_DIGIT)`. A digit may be negative. */
export interface Sum {
  start: number;
  digits: number[];
}

const MANTISSA_BITS = 53;
/** The last bit of the smallest double is 2 to this power. */
const LEAST_EXPONENT = -1074;

export function addSums(a: Sum, b: Sum): Sum {
  if (a.digits.length === 0 || b.digits.length === 0) return a.digits.length === 0 ? b : a;
  const start = Math.min(a.start, b.start);
  const digits: number[] = [];
  for (let digit = start; digit < a.start + a.digits.length || digit < b.start + b.digits.length; digit++) {
    digits.push((a.digits[digit - a.start] ?? 0) + (b.digits[digit - b.start] ?? 0));
  }
  return { start, digits };
}

function integerOf({ digits }: Sum): bigint {
  return digits.reduceRight((sum, digit) => (sum << BigInt(DIGIT_BITS)) + BigInt(digit), 0n);
}

/** A sum of integers, with every digit. */
export function wholeSum(sum: Sum): number | bigint {
  if (sum.digits.length <= 1) return sum.digits[0] ?? 0;
  const integer = integerOf(sum);
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

/** The double nearest to the sum over `divisor`. A tie goes to the even one. */
export function quotient(sum: Sum, divisor: number): number {
  if (sum.start === ONES_DIGIT && sum.digits.length === 1) return sum.digits[0] / divisor;
  const integer = integerOf(sum);
  if (integer === 0n) return 0;
  // Room for a whole mantissa and more, whatever the divisor. The last bit says whether anything was left over.
  const room = 2 * MANTISSA_BITS + 4;
  const dividend = (integer < 0n ? -integer : integer) << BigInt(room - 1);
  const scaled = ((dividend / BigInt(divisor)) << 1n) | BigInt(dividend % BigInt(divisor) !== 0n);
  const exponent = DIGIT_BITS * (sum.start - ONES_DIGIT) - room;
  const dropped = Math.max(scaled.toString(2).length - MANTISSA_BITS, LEAST_EXPONENT - exponent);
  const half = 1n << BigInt(dropped - 1);
  const mantissa = (scaled + half - 1n + ((scaled >> BigInt(dropped)) & 1n)) >> BigInt(dropped);
  return (integer < 0n ? -1 : 1) * Number(mantissa) * 2 ** (exponent + dropped) + 0;
}
