import * as Effect from "effect/Effect";
import { InvalidInput } from "../errors.ts";
import { toBytes } from "../log/bytes.ts";

const subjectLength = 120;

/**
 * A prompt as one line. It is cut between words only: half a secret would no longer match its mask.
 * Scripts that are written without spaces are cut between letters.
 */
export const subjectOf = (prompt: string): string => {
  const head = prompt.trimStart().slice(0, 4 * subjectLength);
  const flat = head
    .replaceAll(/[\s\p{Cc}]+/gu, " ")
    .toWellFormed()
    .trim();
  if (flat.length <= subjectLength && head.length < 4 * subjectLength) return flat || "(no text)";
  const cut = flat.slice(0, subjectLength);
  const whole = /^.*(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?= ))/u.exec(cut);
  return `${whole?.[0] ?? ""}…`;
};

const slugLength = 40;

/** Takes plain words only, so that nothing like a key or a password gets into a branch's name. */
const slugOf = (maskedSubject: string): string => {
  const words = maskedSubject
    .normalize("NFC")
    .toLowerCase()
    .replaceAll(/\[masked:[^\]]*\]/g, " ")
    .split(" ")
    .filter((word) => !/\p{N}/u.test(word))
    .flatMap((word) => word.replaceAll(/['’]/g, "").match(/[\p{L}\p{M}]+/gu) ?? [])
    .map((word) => [...word].slice(0, 20).join(""));
  let slug = "";
  for (const word of words.slice(0, 6)) {
    if (slug.length + word.length > slugLength) break;
    slug += slug === "" ? word : `-${word}`;
  }
  return slug || "session";
};

/** Time-ordered ids share their beginning, so those give their end. */
const shortId = (nativeId: string): string => {
  const plain = nativeId.replaceAll(/[^a-zA-Z0-9]/g, "").toLowerCase();
  return (/^[0-9a-f]{8}-[0-9a-f]{4}-4/.test(nativeId) ? plain.slice(0, 8) : plain.slice(-8)) || "0";
};

export const automaticName = (maskedSubject: string, nativeId: string): string =>
  `${slugOf(maskedSubject)}-${shortId(nativeId)}`;

/** Git's rules for a branch, and none of the characters that give a ref its structure. */
const forbidden = /[\s\p{Cc}\p{Cs}~^:?*[\\@#"<>|]|\.\.|\/\/|^[-/.]|\/\.|[/.]$|\.lock(?:\/|$)/u;

export const checkBranchName = (name: string): Effect.Effect<void, InvalidInput> => {
  const problem = /^(?:main(?:\/|$)|refs\/|head$|reasoning$)/i.test(name)
    ? "that name is taken: main holds the shared files, reasoning the thoughts, and HEAD and refs/ are git's"
    : name === "" || toBytes(name).length > 200
      ? "a name has 1 to 200 bytes"
      : forbidden.test(name)
        ? "a name follows git's rules for branches, and holds no space, @, # or :"
        : undefined;
  return problem === undefined
    ? Effect.void
    : Effect.fail(new InvalidInput({ message: `${JSON.stringify(name)} cannot name a session: ${problem}.` }));
};

/** Names that differ only by case, or by how an accent is encoded, are one file on macOS. */
export const folded = (name: string): string => name.toLowerCase().normalize("NFC");

export const foldersOf = (name: string): Array<string> =>
  [...name.matchAll(/\//g)].map((slash) => name.slice(0, slash.index));

/**
 * Whether two branches cannot both be files in git: it holds `exp` or `exp/x` but not both, and on macOS `Exp/x` and
 * `exp/y` would lie in one folder.
 */
export const collide = (one: string, other: string): boolean => {
  const [ones, others] = [one.split("/"), other.split("/")];
  const differing = ones.findIndex((segment, index) => segment !== others[index]);
  const [mine, theirs] = [ones[differing], others[differing]];
  return mine === undefined || theirs === undefined || folded(mine) === folded(theirs);
};
