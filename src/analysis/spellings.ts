// Snowball's stemmers expect accents, and terms reach them folded. These rules respell a folded word so that its
// stemmer knows the ending. A guess need not be good spelling, since the stem is folded again.

type Respelling = [pattern: RegExp, replacement: string];

export interface Spelling {
  /** Applied in order, before stemming. */
  respell?: Respelling[];
  /** Cut from the stem: letters that some forms of a word would keep and others lose. */
  trim?: RegExp;
}

/** Puts the accents back on whichever of these endings a word has. */
function endings(accented: string): Respelling[] {
  return accented.split(" ").map((ending) => {
    const plain = ending.normalize("NFD").replace(/\p{M}/gu, "");
    return [new RegExp(`(?<=..)${plain}$`), ending];
  });
}

/** The languages that Snowball stems, other than English. */
export const SPELLINGS: Record<string, Spelling> = {
  danish: { trim: /(?<=.a)e[nrst]?$/ },
  dutch: {},
  finnish: {},
  french: {
    respell: [...endings("ée ées ièrement ière ières"), [/(?<=...)ite(s?)$/, "ité$1"]],
    trim: /(?<=...)(?:it?|y)$/,
  },
  german: {},
  hungarian: {
    respell: [
      ...endings("ként ból ből ról ről tól től nál nél ért höz"),
      [/(?<=..)a(ban|ba|nak|val|hoz|ra|ból|ról|tól|nál|ért)$/, "á$1"],
      [/(?<=..)e(ben|be|nek|vel|hez|re|ből|ről|től|nél|ért)$/, "é$1"],
    ],
    trim: /(?<=...)(?:o?j|o)$/,
  },
  italian: {},
  norwegian: { trim: /(?<=..)a(?:e[nrst]?)?$/ },
  portuguese: {
    respell: [[/(?<=[ai]ve)is$/, "l"], ...endings("ção ções ência ências ância ável ível arão erão irão")],
  },
  romanian: {
    respell: [
      ...endings("ează ând ându eşte eşti ească aţi eţi iţi"),
      [/(?<=..[aiu])t(ie|ia|iei|ii|iile|iilor|iune)$/, "ţ$1"],
    ],
  },
  russian: {
    respell: [
      [/(?<=.[аеиоуыя])и(те|ся|тесь)?$/, "й$1"],
      [/(?<=[ае])и(?=[^аеиоуыэюя])/g, "й"],
    ],
    trim: /(?<=...)е$/,
  },
  spanish: { respell: [...endings("ación ución"), [/(?<![ae]nc|ar)ia(s|n|mos|is)?$/, "ía$1"]], trim: /(?<=...)i$/ },
  swedish: { trim: /(?<=....)or$/ },
  turkish: {
    // Vowel harmony tells which of i, o and u had, or lacked, their dots.
    respell: [
      [/o(?=[^aeio]*[ei](?!yor))/g, "ö"],
      [/u(?=[^aeio]*[ei](?!yor))|(?<=[eiö][^ao]*)u/g, "ü"],
      [/(?<=[aou][^eöü]*)i(?![^aou]*e)|i(?=[^eiöü]*a)/g, "ı"],
      [/(?<=[dt]ak)ı/, "i"],
      [/(?<=m[ıiuü])s/g, "ş"],
      [/(?<=[aeıioöuü])g/g, "ğ"],
    ],
  },
};
