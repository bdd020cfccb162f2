import { isSample, isStandIn, looksMadeUp, looksRandom, maskFor } from "./judge.ts";
import { readValue, type Value } from "./read-value.ts";
import { matchAt, type Rule, startsWord } from "./rule.ts";

const WORD = /pass(?:word|wd|phrase|code)?|pwd|secret|token|key|auth(?:orization)?|credentials?/;
const SUFFIX = /(?:[_-]?(?:\d{1,2}|base|value|prod|production|live|dev|staging|test))?/;
const NAME_END = /(?:\\{0,7}["']\]?)?/;
const SEPARATORS = [
  /(?:: ?(?:str|string|&str) )? {0,40}(?::=|=>|:-|[:=](?![:=]))(?: |\\{1,4}t|\t){0,40}/,
  // Kubernetes and its like: the value is the next field.
  /, ?\\{0,7}"value\\{0,7}": ?/,
  /(?:\\{1,4}r|\r)?(?:\\{1,4}n|\n)(?:[ \d\t+]|\\{1,4}t|\xe2\x86\x92){1,40}value: /,
  // `define("DB_PASSWORD", "…")`, `<password>…`, `--password …`.
  /(?<=["']), ?(?=\\*["'])|>| (?=[^ -])/,
];
const NAME_TO_VALUE = new RegExp(
  `(${WORD.source})(${SUFFIX.source})${NAME_END.source}(${SEPARATORS.map(({ source }) => source).join("|")})`,
  "iy",
);

type Kind = "password" | "secret" | "api-key" | "token";

const QUALIFIES_KEY =
  /(?:api|access|private|signing|encryption|master|licen[cs]e|account|auth|client|app|admin|subscription|service|role|shared|hmac|jwt|aes|deploy|functions)[_.-]?$/i;
/** The word before the telling one, when it makes the name mean something else. */
const DISQUALIFIES =
  /^(?:public|publishable|pub|next|page|continuation|sync|cancel|cancellation|idempotency|cache|partition|sort|primary|foreign|gpg|csrf|xsrf|resume|progress|by|com|sur|first|second|render|all|any|has|is|use|show|hide|forgot|with|no|ask)$/i;

const kindOf = (prefix: string, word: string): Kind | undefined => {
  if (/^-?(?:(?:OLD)?PWD|PASS|Pass|(?:proxy|fastcgi|uwsgi|grpc)_pass)$/.test(prefix + word)) return undefined;
  if (DISQUALIFIES.test(/([A-Z]?[a-z]+|[A-Z]+)[_.-]?$/.exec(prefix)?.[1] ?? "")) return undefined;
  if (/^p/i.test(word)) return "password";
  if (/^secret$/i.test(word)) return "secret";
  if (!/^key$/i.test(word)) return "token";
  if (/secret[_.-]?$/i.test(prefix)) return "secret";
  return QUALIFIES_KEY.test(prefix) || /^-?[A-Z0-9_]+_$/.test(prefix) ? "api-key" : undefined;
};

const NAME_BEFORE = /(?<=([\w.-]{0,64}))/y;
/** The end of an escape or of a colour code, which is no part of the name after it. */
const CODE_END = /(?<=\\)(?:u[0-9a-f]{4}|[nrt])|(?<=(?:\[|\[[\d;]{1,12};))\d{0,3}m/y;

const nameStart = (text: string, at: number): number => {
  const start = at - matchAt(NAME_BEFORE, text, at)![1]!.length;
  return Math.min(at, start + (matchAt(CODE_END, text, start)?.[0].length ?? 0));
};

/** `user.password`, `getKey(name)`, `keys[0]`, `!token`, `Option<String>`. */
const EXPRESSION =
  /^[!&*(+@:-]*[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$#][\w$]*)*(?:$|[!?]?[,;)}\]]|\??\.?[([<]|[!?]$|\||=>)|^[([{/]/;
const CALL = /\)=>|^\w+=>|\(\)\{|[a-z]\.[a-z][A-Za-z]{2,}\(|^function\(/;
const SENTENCE =
  /[Pp]ass|^[A-Z][a-z]*\s\D*$|[^ -~]|[.:?]$|\b(?:the|a|an|is|to|of|for|be|must|not|your?|or|and|at|in)\b/;
const LINE_END = /(?: {0,8}(?:$|[\r\n]|\\+[nr]|"[,}\]])| {1,40}[#;])/y;
/** The margin, also after a diff's sign, a line's number or the quote that opens a JSON string. */
const LINE_START = /(?<=(?:^|[\r\n]|\\[nr]|":\s?\\*")(?:[+-]| {0,8}\d{1,6}(?:\t|\\+t|\xe2\x86\x92))?)/y;

/** How a value was given. */
interface Place {
  /** As in `.env`, a flag or a query, where a bare word is a value and never a variable. */
  readonly setting: boolean;
  /** As in YAML, where a bare word is a value too, but looks like a type annotation. */
  readonly wholeLine: boolean;
}

/** `hunter`, `hunter2`, `BlueHorse42x`, `s3cr3t`, and not a type such as `Utf8String`. */
const MADE_UP_BY_HAND = /^[a-z]+$|^[A-Za-z]+\d+$|^(?:[A-Z][a-z]+)+\d{2,}\w*$|\d[A-Za-z]+\d/;

const isBareLiteral = (kind: Kind, text: string, { wholeLine }: Place): boolean => {
  if (!/^\w+$/.test(text))
    return /^[\w.]+$/.test(text) && text.split(".").some((part) => part.length >= 24 && looksRandom(part));
  if (looksRandom(text)) return wholeLine || /\d/.test(text);
  if (kind !== "password") return false;
  return MADE_UP_BY_HAND.test(text) && (wholeLine || (looksMadeUp(text) && !/pass|pwd?\d/i.test(text)));
};

const isSecret = (kind: Kind, { text, quoted }: Value, place: Place): boolean => {
  const { setting, wholeLine } = place;
  if (text.length < 3 || CALL.test(text)) return false;
  if (!quoted && !setting && EXPRESSION.test(text) && !(/^\w+!$/.test(text) && looksMadeUp(text))) {
    if (!isBareLiteral(kind, text, place)) return false;
  }
  if (isStandIn(text)) return false;
  if (/\s/.test(text)) return kind === "password" && (setting || !SENTENCE.test(text));
  const random = looksRandom(text);
  const isName = /^[A-Za-z_.:/-]+$/.test(text) && !random;
  if (kind === "password") {
    // A label, or the name of the variable that holds it.
    if (isName && !setting && /[Pp]ass(?:word|wd)|^[A-Z]+_[A-Z_]+$/.test(text)) return false;
    return setting || quoted || wholeLine || !/^[\d.]+\W*$/.test(text);
  }
  if (kind === "secret") {
    if (isName) return text.length >= 6 && (setting || (quoted && /^[a-z]+$/.test(text) && text !== "secret"));
    return text.length >= 6 && !isSample(text);
  }
  if (!/^[\w.~+/=:|%!*$@#-]+$/.test(text) || isSample(text)) return false;
  return random
    ? text.length >= (setting ? 8 : 12)
    : setting && text.length >= 8 && /\d|^[A-Za-z]{24}/.test(text) && /[a-z]/i.test(text);
};

/** Where a bare value ends, by what stands before its name. */
const stopFor = (before: string, separator: string, setting: boolean): RegExp => {
  if (separator === ">") return /<\//;
  if (separator === ":-") return /\}/;
  if (/(?:[?&]|\\u0026)$/.test(before)) return /[&#)]|\\+u0026/;
  if (before.endsWith(";")) return /;/;
  return setting ? /[;,]$|&&|;(?=[A-Za-z]+=)|(?<!\(.{0,64})\)[.,;]?$/ : /[,;)}\]]+$|[,;&](?=\w+[:=])/;
};

/** A value given to a name that says it is secret, in any of the usual syntaxes. */
export const assignments: Rule = {
  anchors: ["pass", "pwd", "secret", "token", "key", "auth", "credential"],
  read: (text, at, report) => {
    const match = matchAt(NAME_TO_VALUE, text, at);
    if (!match) return;
    const { 0: whole, 1: word = "", 2: suffix = "", 3: separator = "" } = match;
    const start = nameStart(text, at);
    const isFlag = text.startsWith("--", start);
    const before = text.slice(Math.max(0, start - 8), start);
    if (separator === " " && !isFlag && !before.endsWith("ENV ")) return;
    if (separator === ">" && !before.endsWith("<")) return;
    const name = text.slice(start, at + word.length + suffix.length);
    const isConstant = /^-?[A-Z][A-Z0-9_]*$/.test(name);
    if (/^, ?$/.test(separator) && !(isConstant && /\(\\*["']$/.test(before))) return;
    if (/^(?:pass|auth)$/.test(word) && !startsWord(text, at)) return;
    const kind = kindOf(text.slice(start, at), word);
    if (kind === undefined) return;

    const inList = /(?:[?&;]|\\u0026)$/.test(before) && !name.includes(".");
    const setting = separator === "=" ? isConstant || isFlag || inList : separator === ">" || separator === ":-";
    const value = readValue(text, at + whole.length, stopFor(before, separator, setting));
    if (!value) return;
    // Tests pass, prose mentions flags, and names have colons in them: these need a value that could be nothing else.
    const weak = /^pass$/i.test(name) || (separator === ":" && !value.quoted);
    const rejected =
      (weak && !(/\d/.test(value.text) && /[a-z]/i.test(value.text))) ||
      (separator === ">" && !text.startsWith("</", value.end)) ||
      (separator === " " &&
        !value.quoted &&
        /^(?:flag|option|argument|parameter|and|for|with|the|when|was|can)s?\W?$/.test(value.text));
    // A flag's value is as complete as a line's, whatever follows. Only its digit tells it from a word of a manual.
    const isArgument = separator === " " && /\d/.test(value.text);
    // `password = word` is a line of an INI file at the margin. Indented, it is code, and the word a variable.
    const mayBeCode = separator.includes("= ") && (name.startsWith("self.") || !matchAt(LINE_START, text, start));
    const wholeLine = isArgument || (!mayBeCode && matchAt(LINE_END, text, value.end) !== null);
    const isJsonNumber = kind === "password" && whole.includes('":') && /^\d{4,}$/.test(value.text);
    if (isJsonNumber || (!rejected && isSecret(kind, value, { setting, wholeLine }))) {
      report(maskFor(kind, value.text, text.slice(start, value.start)));
      return value.end;
    }
    // What was turned down may hold an assignment of its own, but a long stretch is not read again and again.
    return value.end - 128;
  },
};
