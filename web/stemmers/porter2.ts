// A browser loads this only if the schema needs it.
export { stem } from "porter2";
