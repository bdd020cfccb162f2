import * as Arr from "effect/Array";
import * as Schema from "effect/Schema";
import type { CodeCommit } from "../links/code-history.ts";
import { parseJson } from "../log/codec.ts";
import { RewriteEvidence } from "../sessions/entry.ts";
import type { Location } from "../sessions/stored-entry.ts";
import { Lists } from "./lists.ts";
import { mayHoldAny, textKey } from "./sketch.ts";

/** `bound` is the commit on which the reasoning was committed. */
export type Evidence = "bound" | RewriteEvidence;

/** The commits whose reasoning a commit has, each with the reason to think so. */
export type Origins = Map<string, Evidence>;

/** A code commit that some replica's reasoning names. What is kept of it outlives the commit itself. */
export interface Anchor {
  readonly commit: string;
  /** Its first parent, or empty. */
  readonly parent: string;
  readonly email: string;
  readonly subjectKey: string;
  readonly authoredAt: number;
  readonly committedAt: number;
  readonly sketch: string;
  /** When, and on which code branch, it was first named. */
  readonly time: number;
  readonly branch: string;
  readonly origins: Origins;
  /** The reasoning commits that were made on it. */
  readonly own: Array<Location>;
}

const text = Schema.String;
const number = Schema.Number;

/** What one reasoning entry says of its commit. */
const Mention = Schema.Struct({
  parent: text,
  email: text,
  subjectKey: text,
  authoredAt: number,
  committedAt: number,
  sketch: text,
  time: number,
  branch: text,
  rewrites: Schema.Array(Schema.Struct({ commit: text, evidence: RewriteEvidence })),
  own: Schema.optional(Schema.Struct({ stream: text, version: number })),
});
type Mention = typeof Mention.Type;

const isMention = Schema.is(Mention);

export const amendWindow = 60_000;

/** What an anchor can be looked up by. */
const tags = {
  path: (key: string): string => `f${key}`,
  parent: (commit: string): string => `p${textKey(commit)}`,
  origin: (commit: string): string => `o${textKey(commit)}`,
  name: (subjectKey: string, time: number): string => `n${subjectKey}${Math.floor(time / amendWindow)}`,
};

/** One line of text: the commit, its tags, and JSON that is parsed only if it is found. */
export const rowOf = (commit: string, mention: Mention, paths: ReadonlyArray<string>): string => {
  const found = [
    tags.parent(mention.parent),
    tags.name(mention.subjectKey, mention.authoredAt),
    ...mention.rewrites.map((rewrite) => tags.origin(rewrite.commit)),
    ...paths.map((path) => tags.path(textKey(path))),
  ];
  return `${commit}\t${found.join(" ")}\t${JSON.stringify(mention)}`;
};

const commitIn = (row: string): string => row.slice(0, row.indexOf("\t"));

const withAnyTag = (wanted: ReadonlyArray<string>): RegExp =>
  new RegExp(String.raw`^\w+\t(?:\S+ )*?(?:${wanted.join("|")})\s`);

const tagsPerSearch = 1000;

/** The union of every replica's reasoning, by code commit. A command needs few of the thousands, so each is decoded on use. */
export class Anchors {
  /** When the earliest of the commits was committed. */
  readonly since: number;
  readonly #rows: ReadonlyArray<string>;
  readonly #byCommit = new Lists<string>();
  readonly #decoded = new Map<string, Anchor | undefined>();

  constructor(rows: ReadonlyArray<string>, since: number) {
    [this.#rows, this.since] = [rows, since];
    for (const row of rows) this.#byCommit.add(commitIn(row), row);
  }

  get size(): number {
    return this.#byCommit.size;
  }

  has(commit: string): boolean {
    return this.#byCommit.has(commit);
  }

  get(commit: string): Anchor | undefined {
    if (!this.#decoded.has(commit)) this.#decoded.set(commit, this.#decode(commit));
    return this.#decoded.get(commit);
  }

  #decode(commit: string): Anchor | undefined {
    const rows = this.#byCommit.at(commit);
    const mentions = rows.map((row) => parseJson(row.slice(row.lastIndexOf("\t") + 1))).filter(isMention);
    const [first] = mentions.toSorted((a, b) => a.time - b.time);
    const rewrites = mentions.toReversed().flatMap((mention) => mention.rewrites);
    const origins: Origins = new Map(rewrites.map((rewrite) => [rewrite.commit, rewrite.evidence]));
    const own = mentions.flatMap((mention) => mention.own ?? []);
    if (own.length > 0) origins.set(commit, "bound");
    return first && { ...first, commit, origins, own };
  }

  /** A command searches too seldom for a map of all the tags to repay its making. */
  #tagged(wanted: ReadonlyArray<string>): Array<string> {
    return Arr.chunksOf(new Set(wanted), tagsPerSearch).flatMap((some) => {
      const pattern = withAnyTag(some);
      return this.#rows.filter((row) => pattern.test(row));
    });
  }

  #all(commits: Iterable<string>): Array<Anchor> {
    return [...new Set(commits)].flatMap((commit) => this.get(commit) ?? []);
  }

  /** Those first named on this code branch, oldest first. */
  madeOn(branch: string): Array<Anchor> {
    return this.#all(this.#byCommit.keys())
      .filter((anchor) => anchor.branch === branch)
      .toSorted((a, b) => a.time - b.time);
  }

  /** Those that have the reasoning of any of these commits. */
  carrying(origins: ReadonlySet<string>): Array<Anchor> {
    const heirs = this.#tagged(Array.from(origins, tags.origin)).map(commitIn);
    return this.#all([...origins, ...heirs]).filter((anchor) =>
      [...anchor.origins.keys()].some((origin) => origins.has(origin)),
    );
  }

  /** At least those with the parent of one of the commits, its subject and time, or one of the paths and lines, by key. */
  near(commits: ReadonlyArray<CodeCommit>, paths: Iterable<string>, lines: ReadonlySet<string>): Array<Anchor> {
    const kin = this.#tagged(
      commits.flatMap(({ parents, subject, authoredAt }) => [
        tags.parent(parents[0] ?? ""),
        ...[-amendWindow, 0, amendWindow].map((shift) => tags.name(textKey(subject), authoredAt + shift)),
      ]),
    );
    const alike = this.#tagged(Array.from(paths, tags.path)).filter((row) => mayHoldAny(row, lines));
    return this.#all([...kin, ...alike].map(commitIn)).toSorted((a, b) => a.time - b.time);
  }
}
