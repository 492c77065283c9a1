/*! snowball-stemmers: by Oleg Mazko, a port of Snowball, under the ISC License. https://github.com/mazko/jssnowball */
// A browser loads this only if the schema needs it.
export * as default from "snowball-stemmers";
