/*! snowball-stemmers: by Oleg Mazko, a port of Snowball, under the ISC and BSD licences. See notices.txt. */
// A browser loads this only if the schema needs it.
export * as default from "snowball-stemmers";
