/*! porter2: copyright (c) 2024-2026 eilvelia, under the MIT License. See notices.txt. */
// A browser loads this only if the schema needs it.
export { stem } from "porter2";
