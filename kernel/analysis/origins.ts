import { Bytes } from "../buffer";

/** A stretch of folded text, which lasts until the next piece, and where it came from. */
@unmanaged
class Piece {
  folded: u32;
  source: u32;
  /** The length of the one character that it came from, or 0 if it is ASCII, folded byte for byte. */
  width: u32;
}

/** Leads from offsets in folded text back to UTF-16 offsets in its source. Look-ups must not go backwards. */
@unmanaged
export class Origins {
  private pieces: Bytes;
  private sourceLength: u32;
  private cursor: usize;

  reset(pieces: Bytes): void {
    this.pieces = pieces;
    pieces.length = 0;
    this.sourceLength = 0;
    this.cursor = 0;
  }

  /** The output from `folded` on stands for the next `length` ASCII characters. */
  ascii(folded: usize, length: usize): void {
    this.add(folded, 0);
    this.sourceLength += u32(length);
  }

  /** The output from `folded` on stands for the next character, of `bytes` bytes. */
  character(folded: usize, bytes: u32): void {
    const width: u32 = bytes === 4 ? 2 : 1;
    this.add(folded, width);
    this.sourceLength += width;
  }

  @inline private add(folded: usize, width: u32): void {
    const piece = changetype<Piece>(this.pieces.reserve(offsetof<Piece>()));
    piece.folded = u32(folded);
    piece.source = this.sourceLength;
    piece.width = width;
    this.pieces.length += offsetof<Piece>();
  }

  @inline private get piece(): Piece {
    return changetype<Piece>(this.pieces.start + this.cursor);
  }

  /** Where the character that gave this byte starts. */
  startOf(folded: u32): u32 {
    const pieces = this.pieces;
    for (let next = this.cursor + offsetof<Piece>(); next < pieces.length; next += offsetof<Piece>()) {
      if (changetype<Piece>(pieces.start + next).folded > folded) break;
      this.cursor = next;
    }
    const piece = this.piece;
    return piece.source + (piece.width === 0 ? folded - piece.folded : 0);
  }

  /** Where the term that ends before this byte ends, with any accents that were dropped after it. */
  endOf(folded: u32): u32 {
    const last = this.startOf(folded - 1);
    const afterLast = last + this.piece.width;
    return max(afterLast, this.startOf(folded));
  }
}
