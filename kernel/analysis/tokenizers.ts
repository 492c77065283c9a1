// The tokenizers that `fold` knows. Both the kernel and src/ import this file, so it imports nothing.

export const STANDARD = 0;
export const BESPIN = 1;
