// A commit's sampled lines as one short string, since thousands are loaded at once, and how far two commits agree.
import type { ChangedCommit } from "../links/code-history.ts";
import { type Fingerprint, fingerprint, isDistinctive } from "../links/fingerprint.ts";
import { type FileLines, isSampled } from "./lines.ts";

const keyLength = 6;

/** The first 30 bits, which is plenty among the lines of one file. */
const lineKey = (line: Fingerprint): string =>
  Math.floor(line / 2 ** 22)
    .toString(36)
    .padStart(keyLength, "0");

/** For a path or a subject. */
export const textKey = (text: string): string => lineKey(fingerprint(`x${text}x`) ?? 0);

export interface SketchedFile {
  readonly path: string;
  readonly thinning: number;
  readonly added: ReadonlySet<string>;
  readonly removed: ReadonlySet<string>;
}

export const packSketch = (files: ReadonlyArray<FileLines>): string =>
  files
    .map(({ path, thinning, added, removed }) =>
      [textKey(path), thinning, added.map(lineKey).join(""), removed.map(lineKey).join("")].join(":"),
    )
    .join(" ");

const keysIn = (packed: string = ""): Set<string> => new Set(packed.match(/.{6}/g));

/** A quick look at a text that has a sketch in it. It never misses a line's key. */
export const mayHoldAny = (text: string, keys: ReadonlySet<string>): boolean =>
  text.match(/\w{6}/g)?.some((key) => keys.has(key)) ?? false;

/** All of its files, or those whose path's key is wanted. */
export const unpackSketch = (sketch: string, wanted?: { has(path: string): boolean }): Array<SketchedFile> =>
  sketch
    .split(" ")
    .filter((file) => file !== "" && (wanted?.has(file.slice(0, keyLength)) ?? true))
    .map((file) => {
      const [path = "", thinning, added, removed] = file.split(":");
      return { path, thinning: Number(thinning), added: keysIn(added), removed: keysIn(removed) };
    });

type Lines = ReadonlyMap<string, Fingerprint>;

/** A commit's whole change, by the keys of its paths. A renamed file is there under both names. */
export type Keyed = ReadonlyMap<string, { readonly added: Lines; readonly removed: Lines }>;

const byKey = (lines: ReadonlyArray<Fingerprint>): Lines => new Map(lines.map((line) => [lineKey(line), line]));

export const keyChanges = ({ files }: ChangedCommit): Keyed =>
  new Map(
    files.flatMap(({ path, renamedFrom, added, removed }) => {
      const file = { added: byKey(added), removed: byKey(removed) };
      return [path, renamedFrom ?? path].map((name) => [textKey(name), file] as const);
    }),
  );

/** Counts of the lines on one side of two patches. */
export interface Agreement {
  old: number;
  fresh: number;
  shared: number;
  distinctive: number;
  /** The shared lines of the files whose old lines are all there. */
  inWholeFiles: number;
}

export interface Overlap {
  readonly sharesFile: boolean;
  readonly sameFiles: boolean;
  readonly added: Agreement;
  readonly removed: Agreement;
}

const opposite = { added: "removed", removed: "added" } as const;

export const overlapOf = (old: ReadonlyArray<SketchedFile>, fresh: Keyed): Overlap => {
  const thinnings = new Map(old.map(({ path, thinning }) => [fresh.get(path), thinning]));
  const files = new Set(fresh.values());
  const agreement = (side: "added" | "removed"): Agreement => {
    const counts = { old: 0, fresh: 0, shared: 0, distinctive: 0, inWholeFiles: 0 };
    for (const file of files) {
      for (const line of file[side].values()) if (isSampled(line, thinnings.get(file) ?? 0)) counts.fresh++;
    }
    for (const sketched of old) {
      const file = fresh.get(sketched.path);
      counts.old += sketched[side].size;
      const before = counts.shared;
      for (const key of sketched[side]) {
        const line = file?.[side].get(key);
        // To move or reformat a line is not to write it.
        if (line === undefined || file?.[opposite[side]].has(key) !== sketched[opposite[side]].has(key)) continue;
        counts.shared++;
        if (isDistinctive(line)) counts.distinctive++;
      }
      if (counts.shared - before === sketched[side].size) counts.inWholeFiles += sketched[side].size;
    }
    return counts;
  };
  return {
    sharesFile: old.some(({ path }) => fresh.has(path)),
    sameFiles: old.length === files.size && old.every(({ path }) => fresh.has(path)),
    added: agreement("added"),
    removed: agreement("removed"),
  };
};
