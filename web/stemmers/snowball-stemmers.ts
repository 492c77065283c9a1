// A browser loads this only if the schema needs it.
export { default } from "snowball-stemmers";
