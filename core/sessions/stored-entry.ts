import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { StoreError } from "../errors.ts";
import { concatBytes } from "../log/bytes.ts";
import { reader } from "../log/codec.ts";
import { EventStore, type NewRecord, type Selection } from "../log/event-store.ts";
import { newline } from "../runtime/split-records.ts";
import { Entry, isRecorded, type Part, turnNumber } from "./entry.ts";

/** Where this replica keeps an entry. */
export const Location = Schema.Struct({ stream: Schema.String, version: Schema.Number });
export type Location = typeof Location.Type;

/** A change of context that the transcript announced, and that takes effect at its next event. */
const Announced = Schema.Union([
  Schema.Struct({ kind: Schema.Literal("rewind"), parent: Schema.NullOr(Schema.String) }),
  Schema.Struct({ kind: Schema.Literal("retraction"), id: Schema.String }),
  Schema.Struct({ kind: Schema.Literal("undo"), turns: Schema.Number }),
  Schema.Struct({ kind: Schema.Literal("compaction"), keeps: Schema.Array(Schema.String) }),
]);
export type Announced = typeof Announced.Type;

/** How far a client's file is settled, and all that is needed to read on from there. */
export const Cursor = Schema.Struct({
  offset: Schema.Number,
  /** The running digest of the file up to `offset`. A mutable file is proven by its records instead. */
  hash: Schema.String,
  /** How many bytes of an incomplete last line the log holds beyond `offset`. */
  torn: Schema.optional(Schema.Number),
  /** The file's stamp, when the log holds all of it. */
  stamp: Schema.optional(Schema.String),
  /** The last record that has an id. */
  tip: Schema.optional(Schema.String),
  announced: Schema.optional(Schema.Array(Announced)),
  /** The known prompt whose turn the client is writing out again. */
  replaying: Schema.optional(Schema.String),
  /** The parser's memory. */
  memory: Schema.optional(Schema.String),
});
export type Cursor = typeof Cursor.Type;

/** An entry's record in its session's stream. Only `entry` is shared; the rest never leaves this machine. */
const EntryRecord = Schema.Struct({
  entry: Entry,
  /** One for each of the entry's parts, which lie end to end in the body. */
  stored: Schema.Array(Schema.Struct({ size: Schema.Number, cursor: Schema.optional(Cursor) })),
  /** Where each entry of another line is that this one names: further parents and picks. */
  links: Schema.optional(Schema.Record(Schema.String, Location)),
  /** When the client last wrote to the session, unless it said that the session is over. */
  liveAt: Schema.optional(Schema.Number),
  /** It came from git, so its bytes are masked already and its commit is fixed. */
  fetched: Schema.optional(Schema.Boolean),
});
type EntryRecord = typeof EntryRecord.Type;

export type StoredEntry = EntryRecord & Location;

/** An entry on its way into the log. */
export interface NewEntry extends Omit<EntryRecord, "stored"> {
  readonly contents: ReadonlyArray<{ readonly bytes: Uint8Array; readonly cursor?: Cursor | undefined }>;
}

/** The ways to find entries without reading a whole stream. */
export const tags = {
  id: (id: string): string => `i:${id}`,
  kind: (kind: Entry["kind"]): string => `k:${kind}`,
  /** A turn's entry and its tails. */
  turn: (number: number): string => `t:${number}`,
  opens: (nativeTurnId: string): string => `o:${nativeTurnId}`,
  transcript: (name: string): string => `f:${name}`,
  hasSideFiles: "side",
  /** The entry does more to the VIEW than add to its end. */
  editsView: "view",
} as const;

const editsView = (entry: Entry): boolean =>
  isRecorded(entry) ? entry.jumps !== undefined : ["revert", "pick", "merge"].includes(entry.kind);

const tagsOf = (entry: Entry): Array<string> => [
  tags.id(entry.id),
  tags.kind(entry.kind),
  ...(isRecorded(entry) ? [tags.turn(turnNumber(entry))] : []),
  ...(entry.kind === "turn" ? [tags.opens(entry.opens)] : []),
  ...entry.parts.filter((part) => part.role === "transcript").map((part) => tags.transcript(part.name)),
  ...(entry.parts.some((part) => part.role === "side") ? [tags.hasSideFiles] : []),
  ...(editsView(entry) ? [tags.editsView] : []),
];

export const toRecord = ({ contents, ...rest }: NewEntry): NewRecord => {
  const stored = contents.map(({ bytes, cursor }) => ({ size: bytes.length, cursor }));
  return {
    header: JSON.stringify({ ...rest, stored } satisfies EntryRecord),
    tags: tagsOf(rest.entry),
    body: contents.length === 0 ? undefined : concatBytes(contents.map(({ bytes }) => bytes)),
  };
};

const readRecords = reader(EntryRecord);

export const readEntries = (
  stream: string,
  selection?: Selection,
): Effect.Effect<Array<StoredEntry>, StoreError, EventStore> =>
  Effect.map(readRecords(stream, selection), (records) => records.map((record) => Object.assign(record, { stream })));

export interface PartContent {
  readonly part: Part;
  readonly bytes: Uint8Array;
}

/** A part without the incomplete line that a torn one ends in. */
export const wholeLines = ({ part, bytes }: PartContent): Uint8Array =>
  part.torn ? bytes.subarray(0, bytes.lastIndexOf(newline) + 1) : bytes;

export const readParts = Effect.fnUntraced(function* ({
  entry,
  stored,
  stream,
  version,
}: StoredEntry): Effect.fn.Return<Array<PartContent>, StoreError, EventStore> {
  if (entry.parts.length === 0) return [];
  const body = yield* (yield* EventStore).body(stream, version);
  let end = 0;
  return entry.parts.map((part, index) => {
    const start = end;
    end += stored[index]?.size ?? 0;
    return { part, bytes: body.subarray(start, end) };
  });
});

/** A pull or a repair brought this part of a transcript, so it does not say where it ends in the client's file. */
export const isFromGit = ({ stored }: StoredEntry): boolean => stored[0]?.cursor === undefined;

export const locationOf = ({ stream, version }: Location): Location => ({ stream, version });
