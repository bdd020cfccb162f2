// Secrets as people give them in a sentence. Most of what follows "the password is" is no password, so here the value
// must show that it is one.
import { isSample, isStandIn, looksMadeUp, looksRandom, maskFor } from "./judge.ts";
import { readValue, type Value } from "./read-value.ts";
import { matchAt, type Rule, startsWord } from "./rule.ts";

/** Markdown's bold, or a curly quote in UTF-8. */
const EMPHASIS = /(?:\*\*|\xe2\x80[\x98\x9c])?/y;
/** What ends a bare value. A `!` stays, since so many passwords end in one. */
const PUNCTUATION = /(?:[.,;:?\]]|(?<!\(.{0,64})\)|\*\*){1,4}$|\xe2\x80/;
const CLAUSE_END = /[.,;]?(?:$|[\r\n]|\\+[nr]|\\*"[,}\]])|[.,;] |\*\*|\xe2\x80[\x99\x9d]/y;

// What is said of a password, as opposed to being one.
const DESCRIBING_AFFIX = /^(?:un|in|mis)|(?:ed|ing|ly|[ai]ble|ive|[ae]nt|al|ous|less|ful|ic|[ao]ry|ion|ure|[aei]te)$/i;
const DESCRIBING_WORDS = `above again also always anywhere ascii below blank bogus both broken built chosen clear
cleartext close common complex correct default done down easy either elsewhere enough fake false fine first forgotten
fresh given gone good hard here important kept known last later left long longer lost lowercase mine next okay ours
over plain plaintext random read ready reset right safe same secret seen short shorter shown simple stale still stolen
strong stronger taken that theirs there this unicode unique uppercase valid weak weaker what written wrong`;

const isPlainWord = (text: string): boolean =>
  /^[A-Za-z][a-z]{3,}$/.test(text) &&
  !DESCRIBING_AFFIX.test(text) &&
  !DESCRIBING_WORDS.split(/\s/).includes(text.toLowerCase());

/** Three words or more, none of them the small ones that hold a sentence together. */
const PHRASE = /^(?:[a-z]{4,}[ -]){2,}[a-z]{4,}$/;

/** Whatever signs it has, which in any other value would be those of code or a path. */
const looksGenerated = (text: string): boolean =>
  /^\S+$/.test(text) && /\d/.test(text) && /[a-z]/.test(text) && /[A-Z]/.test(text) && looksRandom(text);

/** `stated` says that the wording gives a password and nothing else, so that a plain word may be one. */
const isPassword = (text: string, value: Value, stated: boolean): boolean => {
  if (isStandIn(value.text)) return false;
  if (looksMadeUp(stated ? value.text.replace(" ", "") : value.text)) return true;
  if (!stated) return false;
  if (looksGenerated(value.text)) return true;
  if (!value.quoted && !matchAt(CLAUSE_END, text, value.end)) return false;
  return isPlainWord(value.text) || /^\d{4,}$/.test(value.text) || PHRASE.test(value.text);
};

/** A pattern that matches up to the value, and whether it states a password. */
type Wording = readonly [pattern: RegExp, stated: boolean];

const NAME = /(?:pass(?:word|phrase|code)|pwd?)(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}){1,4}?)?/;
const afterName = (rest: RegExp): RegExp => new RegExp(`${NAME.source}(?:${rest.source})`, "iy");

const NAMED: ReadonlyArray<Wording> = [
  // `the password for staging is now …`, `**Password:** …`
  [afterName(/(?: is| was)(?: now| still| just)?:? |:\*\* |\*\*: /), true],
  // `as bob with password …`, `user bob, pass …`
  [/pass(?<=(?:as|user|username) (?!name |id |account )[\w.@-]{1,64}(?:,| with| and) pass)(?:word)? /iy, true],
  [/pass(?<=user [\w.@-]{1,64} pass) /iy, false],
  // `changed the password to …`, `password for bob: …`, `with password …`
  [afterName(/(?: (?:is |was |has been )?(?:set|reset|changed))? to | (?:will|should) be |(?:'s|:| -) /), false],
  [afterName(/(?: is:?|:)(?:\r?\n|\\+n){1,2}/), false],
  [/pass(?:word|phrase|code) /iy, false],
];

const LOGIN =
  /(?:log|sign)(?:g?ed|g?ing)?[ -]?(?:in|on)(?:to)?(?: [\w.:/-]{1,60}){0,4}? (?:with|as|using)|(?:login|cred(?:ential)?s)(?::(?:\*\*)?| (?:is|are):?)/;
/** The slash or colon between a user and a password, which is not that of a path or a URL. */
const DIVIDER = /`? \/ |[/:](?![^\s/\\]{0,64}\/)/;
const afterUser = (user: RegExp): RegExp =>
  new RegExp(`(?:${LOGIN.source}) \`?(?:${user.source})(?:${DIVIDER.source})`, "iy");

/** `log in with admin / …`, `sign in to staging as bob:…`, `the credentials are bob/…`. */
const PAIRED: ReadonlyArray<Wording> = [
  [afterUser(/admin|root|test|demo|guest/), true],
  [afterUser(/[\w.@+-]{1,64}/), false],
];

const worded = (anchors: ReadonlyArray<string>, wordings: ReadonlyArray<Wording>): Rule => ({
  anchors,
  read: (text, at, report) => {
    if (!startsWord(text, at)) return;
    for (const [pattern, stated] of wordings) {
      const end = at + (matchAt(pattern, text, at)?.[0].length ?? 0);
      const value = end > at && readValue(text, end + matchAt(EMPHASIS, text, end)![0].length, PUNCTUATION);
      if (!value || !isPassword(text, value, stated)) continue;
      const lead = text.slice(at, value.start);
      report(maskFor("password", value.text, lead));
      // Whether a `!` is the password's or the sentence's cannot be told, and a reply may repeat it either way.
      if (!value.quoted && value.text.endsWith("!")) report(maskFor("password", value.text.slice(0, -1), lead));
      return;
    }
  },
});

const AS_PASSWORD = /password(?<=((?:use|with|enter|type|try) )(\S{4,80}) (?:as|for) (?:the|a|my|your) password)/diy;

/** `use … as the password`. */
const valueFirst: Rule = {
  anchors: ["password"],
  read: (text, at, report) => {
    const [verb] = matchAt(AS_PASSWORD, text, at)?.indices?.slice(1) ?? [];
    const value = verb && readValue(text, verb[1]);
    if (!value || !isPassword(text, value, value.quoted)) return;
    report(maskFor("password", value.text, text.slice(verb[0], value.start)));
  },
};

const KEY_IS =
  /(?:token|secret|key(?<=(?:api|access|secret|license)[ _-]key)) is:? (?:\\*["'`])?([\w+/=~-]{20,400})(?![\w+/=~(-]|\.\w)/iy;

/** `the API key is …`. */
const generated: Rule = {
  anchors: ["token is", "secret is", "key is"],
  read: (text, at, report) => {
    const value = matchAt(KEY_IS, text, at)?.[1];
    if (value === undefined || !/\d/.test(value) || !looksRandom(value)) return;
    if (!isSample(value) && !isStandIn(value)) report({ rule: "token", value });
  },
};

export const prose: ReadonlyArray<Rule> = [
  worded(["pass", "pwd", "pw:", "pw "], NAMED),
  worded(["log", "sign", "cred"], PAIRED),
  valueFirst,
  generated,
];
