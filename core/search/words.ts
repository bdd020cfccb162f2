// What counts as a word, for the index, the query and the snippet alike. After folding, a word is a run of ASCII
// letters and digits and of any other characters than ASCII, which is just how SQLite's `ascii` tokenizer reads.

export const beyondAscii = /[^\0-\x7f]/gu;

/** Letters that Unicode does not take apart. */
const plainLetters: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
};

/** Scripts that put no space between words. Each character is a word, so any run of them is found as a phrase. */
const standsAlone =
  /[\p{Ideographic}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{Emoji_Presentation}ー]/u;

const simplify = (character: string): string => {
  if (standsAlone.test(character)) return ` ${character.normalize("NFKC")} `;
  if (!/[\p{L}\p{N}\p{M}]/u.test(character)) return " ";
  return character
    .normalize("NFKD")
    .replaceAll(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|\p{Variation_Selector}/gu, "")
    .replaceAll(beyondAscii, (letter) => plainLetters[letter.toLowerCase()] ?? letter.toLowerCase());
};

const simplified = new Map<string, string>();

export const foldCharacter = (character: string): string => {
  let known = simplified.get(character);
  if (known === undefined) simplified.set(character, (known = simplify(character)));
  return known;
};

/** Takes off accents and widths. ASCII keeps its case, since that is where `camelCase` comes apart. */
export const fold = (text: string): string =>
  /[\x80-\uffff]/.test(text) ? text.replaceAll(beyondAscii, foldCharacter) : text;

export const wordsOf = (text: string): Array<string> => fold(text).match(/[A-Za-z0-9\x80-\uffff]+/g) ?? [];

/** Matches the last character of each part of a word but the last: `getHTTPServer` is `get`, `HTTP` and `Server`. */
const endOfPart = /[a-z0-9](?=[A-Z])|[A-Z](?=[A-Z][a-z])/g;

export const partsOf = (word: string): string => word.replaceAll(endOfPart, "$& ");

const isInWord = (code: number): boolean =>
  code > 127 || (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122);

/** Whether a word, or a part of one, begins or ends at an offset of folded text. */
export const isEdge = (folded: string, at: number): boolean =>
  !isInWord(folded.charCodeAt(at - 1)) ||
  !isInWord(folded.charCodeAt(at)) ||
  folded.slice(at - 1, at + 2).search(endOfPart) === 0;

/** A longer word is a key or a picture, and no name. */
const longestName = 64;

/** No query has this word, so no phrase reaches across it. */
const fence = " ¦ ";

/** What the index is given: the text, and then the parts of each name in it, so that both are found. */
export const indexed = (text: string): string => {
  const folded = fold(text);
  const names = new Set<string>();
  const hump = /[a-z0-9][A-Z]|[A-Z][A-Z][a-z]/g;
  while (hump.test(folded)) {
    let [start, end] = [hump.lastIndex - 1, hump.lastIndex];
    while (isInWord(folded.charCodeAt(start - 1))) start--;
    while (isInWord(folded.charCodeAt(end))) end++;
    if (end - start <= longestName) names.add(folded.slice(start, end));
    hump.lastIndex = end;
  }
  return names.size === 0 ? folded : folded + fence + partsOf([...names].join(fence));
};

/** A word of its own that says of another that the text dwells on it. */
export const stressed = (word: string): string => `¦${word}`;

/** The stressed form of each word that a text has three times or more. */
export const stressesIn = (text: string): Array<string> => {
  const counts = new Map<string, number>();
  for (const word of wordsOf(text.toLowerCase())) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].flatMap(([word, count]) => (count >= 3 ? [stressed(word)] : []));
};
