import fc from "fast-check";
import { expect, test } from "vitest";
import { ANALYZERS, analyzerNamed, loadAnalyzers } from "../../src/analysis/analyzer.ts";

/** Forms of one word are joined by spaces, and different words by commas. */
const INFLECTIONS = {
  danish: "hus huset husene, bøger bøgerne, skema skemaet skemaer, primær primære",
  dutch: "boek boeken, mogelijkheid mogelijkheden, maan manen",
  english: "run runs running, café cafés, connect connected connection",
  finnish: "talo talossa talosta, kylä kylässä kylästä kylään",
  french:
    "aimé aimée aimés aimées aimer aime, premier première premières, qualité qualités, oublié oublier oublie, " +
    "envoyé envoyer envoie, différent différente différents, cheval chevaux, petit petite petites",
  german: "Haus Häuser Häusern, Buch Bücher, Straße Straßen, groß größer",
  hungarian: "ház házak házban házból háztól háznál, alma almában almából, kéz kézben kézből",
  italian: "numero numeri, città, libro libri, parlare parlato parlò parla, partita partite",
  norwegian: "bil bilen biler bilene, primær primære, skjema skjemaet",
  portuguese: "informação informações, falar falou falando falarão, referência referências, possível possíveis",
  romanian: "lucrează lucrând lucra, carte cartea, informaţie informații informaţiile, casă casa case",
  russian: "новый новая новой новые, музей музея музеи, сайт сайта сайты, читай читать читает, ёлка елки",
  spanish: "información informaciones, canción canciones, comer comía comían comió, solución soluciones, propio propia",
  swedish: "bil bilen bilar bilarna, leverantör leverantörer, flicka flickor",
  turkish: "kitap kitaplar kitapları kitabı, göz gözler gözden, bayrak bayrağı, okul okulda okulların",
};

test("a language must be loaded before it is used", () => {
  expect(() => analyzerNamed("danish")).toThrow(/before loadAnalyzers/);
});

test.each(["klingon", "constructor"])("the unknown analyzer %s is a usage error that lists the known", async (name) => {
  const error = { code: "usage", message: expect.stringMatching(`"${name}".*standard, bespin, .*english`) };
  await expect(loadAnalyzers([name])).rejects.toMatchObject(error);
  expect(() => analyzerNamed(name)).toThrow(expect.objectContaining(error));
});

test("standard keeps the digits of a plain word and bespin trims them", () => {
  expect(analyzerNamed("standard").terms("mp3")).toEqual(["mp3"]);
  expect(analyzerNamed("bespin").terms("mp3")).toEqual(["mp"]);
});

test("terms are stemmed and folded terms are not", async () => {
  await loadAnalyzers(["english"]);
  const english = analyzerNamed("english");
  expect(english.terms("Running Ponies, мирings 𐐨s")).toEqual(["run", "poni", "мирing", "𐐨s"]);
  expect(english.foldTerms("Running Ponies")).toEqual(["running", "ponies"]);
});

test.each(ANALYZERS.slice(2))("in %s the forms of a word meet, and different words do not", async (language) => {
  await loadAnalyzers([language]);
  const words = INFLECTIONS[language].split(", ");
  const stems = words.map((forms) => [...new Set(analyzerNamed(language).terms(forms))]);
  expect(stems.filter((distinct) => distinct.length !== 1)).toEqual([]);
  expect(new Set(stems.flat()).size).toBe(words.length);
});

test.each(ANALYZERS.slice(2))("a %s stem is one folded term with its word's first character", async (language) => {
  await loadAnalyzers([language]);
  const { stem, foldTerms } = analyzerNamed(language);
  const unit = fc.constantFrom(..."aeiouysntrlkg1аеиляст", "cao", "ler", "ing");
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (term) => {
      expect(foldTerms(stem(term))).toEqual([stem(term)]);
      expect(stem(term)[0]).toBe(term[0]);
    }),
    { seed: 5, numRuns: 200 },
  );
  const long = `${"ab".repeat(40_000)}es`;
  expect(stem(long)).toBe(long);
});

test.each(ANALYZERS.slice(2))("%s keeps every digit of a number", async (language) => {
  await loadAnalyzers([language]);
  const { terms } = analyzerNamed(language);
  const numbers = ["2000", "1100", "win11", "iso9000", "٢٠٠٠"];
  expect(numbers.flatMap(terms)).toEqual(numbers);
  expect(terms("win11ssa")[0]).toMatch(/^win11/);
});
