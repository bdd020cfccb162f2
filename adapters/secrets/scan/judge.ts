import type { Mask } from "../../../core/secrets/secrets.ts";
import { fromLatin1, urlDecoded } from "../spelling.ts";

const PRONOUNCEABLE = /^(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,24}$/i;

/** Whether a value breaks into pieces that are no words, as generated keys do and names don't. */
export const looksRandom = (value: string): boolean => {
  if (value.length < 8) return false;
  const head = value.slice(0, 128);
  if (/[0-9a-f]{16}/i.test(head.replaceAll("-", ""))) return true;
  const pieces = head.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const all = pieces.join("").length;
  const inWords = pieces.filter((piece) => PRONOUNCEABLE.test(piece)).join("").length;
  /** Changes of case, or between letters and digits. */
  const breaks = pieces.length - head.split(/[^A-Za-z0-9]+/).length;
  return inWords < all * 0.6 ? breaks >= 2 || /[A-Za-z0-9]{16}/.test(head) : breaks >= Math.max(5, all / 4);
};

/** What mixes letters with digits or signs, and is no password. */
const TECHNICAL: ReadonlyArray<RegExp> = [
  // Algorithms, encodings and versions.
  /^(?:sha|md|utf|base|aes|rsa|pbkdf|argon|scram|oauth|hmac|rfc|iso|pkcs|fido|ipv|u?int|latin|x|v)[-_]?\d[\d.]*(?:id|le|be|url|array|string|bytes|hash)?(?:[-_/].*)?$/i,
  /^(?:(?:ed|curve)(?:25519|448)|1password|auth0|openssl\d)$/i,
  // Tickets, places in a file, and a shell's prompt.
  /^(?:[A-Z]{2,6}-|(?:PR)?#)\d+$|\.[a-z]{1,4}(?::\d+)+$|^[\w.-]+@[\w.-]+:[~/]/,
  // Sizes and counts.
  /^\d+(?:[+-].*|[kmg]i?b|ms|st|nd|rd|th|(?:bit|byte|char)s?)$/i,
  // Numbered variables, flags, code, markup, addresses and paths.
  /^(?:arg|param|val|value|var|str|string|input|field|line|step|item|option|hash|new|old)\d$/i,
  /^-|^[\w$]*[([{<]|^[\w-]+(?:(?:\.|::|->)[A-Za-z_][\w-]*)+(?:$|[([])|\w=|[`|\\]|@[\w-]+\.[a-z]|^[\w.-]+(?:\/[\w.-]+)+$/,
];

/** Whether a value mixes letters with digits or signs as a person's password does, and as words and names don't. */
export const looksMadeUp = (value: string): boolean =>
  /^[!-~\u00c0-\u024f]{5,128}$/.test(value) &&
  /[A-Za-z].*[A-Za-z]/.test(value) &&
  /\d|[A-Za-z][@$#%^&*!]+[A-Za-z]/.test(value) &&
  !TECHNICAL.some((pattern) => pattern.test(value));

const FILLER = /example|placeholder|redacted|(?:change|replace)[-_]?me|x{6}|\*{3}|\.\.\.|…|•|\[masked:/i;

/** Whether a key-shaped value is only there to show the shape. */
export const isSample = (value: string): boolean =>
  FILLER.test(value) || /(?:^|[-_])your[-_]|[-_]here$/i.test(value) || new Set(value.slice(-16)).size < 4;

const STAND_INS: ReadonlyArray<RegExp> = [
  FILLER,
  // Variables of shells and templates.
  /^\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?|\d)(?:$|[-./:[\\])|^\$\(|[$#%]\{.{0,80}\}|^[$#]?\{[\w{ .]|\{\{.{0,80}\}\}/,
  /^%\w+%$|^(?:%\(?\w*\)?[sdvq]\W?)+$|^__\w+__$|^@\w+@$|^\\\(|^\+[\w.]+\+$/,
  // The notation of manuals.
  /<[A-Za-z_ -]{3,40}>|^<.*>$|^<[a-z_-]+$|^\[.*\]$|^:\w+:|^0x[0-9a-f]{1,8}$|^\d+<<\d+$/i,
  /^&(?:lt|#x3c);|&[lr]dquo/i,
  // Keywords and types.
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|required|optional|empty|hidden|masked|value|x+|todo|tbd)$/i,
  /^(?:string|str|text|number|int|bool|boolean|bytes|any|unknown|never|void|object|await|yield\*?|new|this|self|function)$/i,
  // A description of itself.
  /^(?:(?:my|the|new|old|user|db|api|access|client)[_.-]?)?(?:pass(?:word|wd|phrase)?|pwd?|token|key)$|^your/i,
  // Where the secret is kept.
  /^[A-Za-z]:\\|^[a-z][\w+]*:\/\/|^arn:|^(?:env|file|vault):/,
];
const PATH = /^(?:~|\.{1,2})?\/[\w.-]+(?:\/[\w.-]*)*$/;

/** Whether a value stands for a secret that is somewhere else. */
export const isStandIn = (value: string): boolean =>
  !/[A-Za-z0-9\u00c0-\ud7ff]/.test(value) ||
  STAND_INS.some((pattern) => pattern.test(value)) ||
  (PATH.test(value) && !looksRandom(value));

/** Whether a value would turn up in text that has nothing to do with it. */
const isOrdinary = (value: string): boolean => {
  if (value.length < 7) return true;
  if (/^[\d.]+$/.test(value)) return value.length < 12;
  return /^[A-Za-z_. \u00c0-\ud7ff-]+$/.test(value) && value.length < 12 && !looksRandom(value);
};

const WHITE_SPACE: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/** A mask for a value that only its place marks as secret; `lead` is the raw text that does so. */
export const maskFor = (rule: string, value: string, lead: string): Mask => {
  if (!isOrdinary(urlDecoded(value))) return { rule, value };
  const after = fromLatin1(lead).replace(/\\+(["/nrt])/g, (_, char: string) => WHITE_SPACE[char] ?? char);
  return { rule, value, after };
};
