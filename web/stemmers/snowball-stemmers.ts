// A browser loads this only if the schema needs it.
export * as default from "snowball-stemmers";
