import * as Schema from "effect/Schema";

/** Derived from an entry's parents, kind and native id, and never from its bytes, which may hold secrets. */
const EntryId = Schema.String;

/** The records `from` up to but not including `to` of an entry's transcript, counted from 0. */
const Span = Schema.Struct({
  /** Absent when it is the entry that holds the span. */
  entry: Schema.optional(EntryId),
  from: Schema.Number,
  to: Schema.optional(Schema.Number),
});
export type Span = typeof Span.Type;

/** The client changed its own context just before record `at`. */
const Jump = Schema.Union([
  /** It went back to just before an earlier record, or to nothing. */
  Schema.Struct({
    kind: Schema.Literal("rewind"),
    at: Schema.Number,
    before: Schema.NullOr(Schema.Struct({ entry: Schema.optional(EntryId), record: Schema.Number })),
    /** That record is one of this entry's VIEW, which the client's file was materialized from. */
    within: Schema.optional(EntryId),
  }),
  Schema.Struct({ kind: Schema.Literal("undo"), at: Schema.Number, turns: Schema.Number }),
  /** Record `at` is the summary, and `keeps` follow it. */
  Schema.Struct({ kind: Schema.Literal("compaction"), at: Schema.Number, keeps: Schema.Array(Span) }),
]);
export type Jump = typeof Jump.Type;

/** One piece of an entry's body, and one file of its commit. */
const Part = Schema.Struct({
  role: Schema.Literals(["transcript", "side", "summary", "file", "reasoning", "lines"]),
  name: Schema.String,
  /** The last line was incomplete; if the file went on, its next part repeats that line. */
  torn: Schema.optional(Schema.Boolean),
  /** The file was rewritten, so this part replaces its earlier ones. */
  restarts: Schema.optional(Schema.Boolean),
  executable: Schema.optional(Schema.Boolean),
});
export type Part = typeof Part.Type;

const Native = Schema.Struct({ runtime: Schema.String, id: Schema.String });
export type Native = typeof Native.Type;

/** `<entry id>:<record>:<index among that record's events>` */
const EventKey = Schema.String;

/** A turn of another line, as much of it as that line's VIEW held. */
const Picked = Schema.Struct({
  turn: EntryId,
  spans: Schema.Array(Schema.Struct({ entry: EntryId, from: Schema.Number, to: Schema.optional(Schema.Number) })),
  without: Schema.optional(Schema.Array(EventKey)),
});
export type Picked = typeof Picked.Type;

/** Why one code commit is taken for a rewrite of another, strongest first. */
export const RewriteEvidence = Schema.Literals(["reflog", "patch-id", "lines", "split", "heuristic"]);
export type RewriteEvidence = typeof RewriteEvidence.Type;

const common = {
  id: EntryId,
  /** The first is the entry before it on its line. A line's first entry has none. */
  parents: Schema.Array(EntryId),
  /** On a line's first entry: the commit of `main` whose files it starts with, if not the root commit. */
  inherits: Schema.optional(Schema.String),
  /** How many turns the line has up to and including this entry. */
  turns: Schema.Number,
  /** Milliseconds since the epoch, for display only. */
  time: Schema.Number,
  subject: Schema.String,
  parts: Schema.Array(Part),
};

const recorded = {
  ...common,
  native: Native,
  jumps: Schema.optional(Schema.Array(Jump)),
  /** Its runtime's parser had this memory before its first record. */
  memory: Schema.optional(Schema.String),
};

/** What a session's history is made of. Every entry is shared: it becomes one commit, with its header masked. */
export const Entry = Schema.Union([
  /** A prompt and what followed. `opens` is the client's id for the prompt. */
  Schema.Struct({ kind: Schema.Literal("turn"), ...recorded, opens: Schema.String }),
  /** More of the latest turn, which came after it was settled. */
  Schema.Struct({ kind: Schema.Literal("tail"), ...recorded }),
  /** History that a client wrote out again. The bytes are kept; they hold no new turn or event. */
  Schema.Struct({ kind: Schema.Literal("copy"), ...common, native: Native }),
  /** Begins a session on another's entry. With `native`, the client made the fork, and the body is its copy. */
  Schema.Struct({ kind: Schema.Literal("fork"), ...common, native: Schema.optional(Native) }),
  /** Begins an empty session. */
  Schema.Struct({ kind: Schema.Literal("start"), ...common }),
  Schema.Struct({
    kind: Schema.Literal("revert"),
    ...common,
    wholeTurns: Schema.Array(EntryId),
    events: Schema.Array(EventKey),
  }),
  /** `restores` are turns and merges whose reverts it undoes. Its further parents hold the turns that it picks. */
  Schema.Struct({
    kind: Schema.Literal("pick"),
    ...common,
    picks: Schema.Array(Picked),
    restores: Schema.Array(EntryId),
  }),
  /** Its `summary` part is the merge summary. Its `file` parts, named by path, and `removes` change the shared files. */
  Schema.Struct({
    kind: Schema.Literal("merge"),
    ...common,
    picks: Schema.Array(Picked),
    removes: Schema.optional(Schema.Array(Schema.String)),
  }),
  /** Ties thoughts, which its `reasoning` part holds, to a commit of the user's code. It lies on `reasoning/<replica>`. */
  Schema.Struct({
    kind: Schema.Literal("reasoning"),
    ...common,
    commit: Schema.String,
    /** The code commits that it is a rewrite of, and whose reasoning it therefore has. */
    rewrites: Schema.Array(Schema.Struct({ commit: Schema.String, evidence: RewriteEvidence })),
    /** It only records the rewrite, and has no reasoning of its own. */
    moved: Schema.optional(Schema.Boolean),
  }),
]);
export type Entry = typeof Entry.Type;

/** An entry whose transcript holds events. */
export type RecordedEntry = Extract<Entry, { kind: "turn" | "tail" }>;

export const isRecorded = (entry: Entry): entry is RecordedEntry => entry.kind === "turn" || entry.kind === "tail";

export const runtimeOf = (entry: Entry): string | undefined => ("native" in entry ? entry.native?.runtime : undefined);

/** The turn that a recorded entry is part of. What precedes the first prompt counts toward turn 1. */
export const turnNumber = (entry: Entry): number => Math.max(entry.turns, 1);

export const eventKey = (entry: string, record: number, index: number): string => `${entry}:${record}:${index}`;

export const recordOfEvent = (key: string): number => Number(key.split(":")[1]);

/** What a merge adds to a VIEW. Keys and spans count these as its records. */
export const mergeRecords = ["merge-start", "merge-summary", "merge-end"] as const;

export const mergeKey = (merge: string, kind: (typeof mergeRecords)[number]): string =>
  eventKey(merge, mergeRecords.indexOf(kind), 0);

/** The file that holds a merge's summary in git, and the path by which a ref names it. */
export const mergeSummaryPath = ({ parents }: Entry): string =>
  `merges/${parents.map((id) => id.slice(0, 8)).join("-")}.md`;

export const entryOfEvent = (key: string): string => key.slice(0, key.indexOf(":"));

export const entryId = (
  sha256: (text: string) => string,
  parents: ReadonlyArray<string>,
  kind: Entry["kind"],
  nativeKey: string,
): string => sha256(JSON.stringify([parents, kind, nativeKey])).slice(0, 24);
