type Stem = (term: string) => string;

export async function loadStemmer(language: string): Promise<Stem> {
  if (language === "english") return (await import("porter2")).stem;
  const snowball = (await import("snowball-stemmers")).default.newStemmer(language);
  return (term) => snowball.stem(term) || term;
}
