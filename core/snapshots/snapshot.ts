import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { StoreError, type VersionConflict } from "../errors.ts";
import { toBytes, toText } from "../log/bytes.ts";
import { parseJson, reader, retryOnConflict } from "../log/codec.ts";
import { EventStore, type Selection } from "../log/event-store.ts";
import { foldersOf } from "./paths.ts";

const ObjectId = Schema.String.check(Schema.isPattern(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/));

export const KeptFile = Schema.Struct({
  /** SHA-256 of its bytes, or of a symlink's target. */
  hash: ObjectId,
  /** Permission bits. A symlink has none. */
  mode: Schema.optional(Schema.Int),
  /** When it came to have this content. */
  changedAt: Schema.optional(Schema.Number),
  /** Git's blob of the same path in HEAD. */
  committed: Schema.optional(ObjectId),
  /** It came from a remote, with placeholders where its secrets were. */
  masked: Schema.optional(Schema.Boolean),
});
export type KeptFile = typeof KeptFile.Type;

const SkipReason = Schema.Literals(["ignored", "repository", "large", "many", "unreadable", "twin", "secret", "lost"]);
export type SkipReason = typeof SkipReason.Type;

/** A work tree: a commit, and what differs from it. Paths are from its top; a folder's ends in a slash. */
export const Tree = Schema.Struct({
  /** Absent before the first commit. */
  head: Schema.optional(ObjectId),
  /** Null for a deleted file. */
  files: Schema.Array(Schema.Tuple([Schema.String, Schema.NullOr(KeptFile)])),
  /** Nothing is known of these. */
  skipped: Schema.Array(Schema.Tuple([Schema.String, SkipReason])),
});
export type Tree = typeof Tree.Type;

const Header = Schema.Struct({
  /** A turn's end, the moments before and after a restore, a turn's end on another machine, or a push of one. */
  kind: Schema.Literals(["turn", "before", "after", "fetched", "sent"]),
  /** The id of the turn's entry, or the one that undoes a restore. */
  id: Schema.String,
  /** The work tree's folder. */
  root: Schema.String,
  /** When the work that led to it began, and when it was taken. */
  since: Schema.Number,
  time: Schema.Number,
  turn: Schema.optional(Schema.Number),
  /** The version of the masks that it was sent with. */
  masks: Schema.optional(Schema.Number),
  /** Before a restore: the files that it changes, and the snapshot that it takes them from. */
  restores: Schema.optional(Schema.Struct({ paths: Schema.Array(Schema.String), from: Schema.String })),
});
type Header = typeof Header.Type;

/** Its tree is the body of its record. */
export type Snapshot = Header & { readonly stream: string; readonly version: number };

type Step<A> = Effect.fn.Return<A, StoreError | VersionConflict, EventStore>;

/** Where a session's snapshots are. */
export const codeStream = (session: string): string => session.replace(/^session\//, "code/");

export const streamsUnder = (folder: "code/" | "content/"): Effect.Effect<Array<string>, StoreError, EventStore> =>
  EventStore.use((store) =>
    Effect.map(store.changes(), ({ streams }) => streams.filter((stream) => stream.startsWith(folder))),
  );

/** A snapshot is also found by its id, and by its kind. */
export const turnTag = (turn: number): string => `t:${turn}`;

/** A file's clock ticks more coarsely than a client's, by up to this many milliseconds. */
export const tick = 20;

const readHeaders = reader(Header);

export const readSnapshots = (
  stream: string,
  selection?: Selection,
): Effect.Effect<Array<Snapshot>, StoreError, EventStore> =>
  Effect.map(readHeaders(stream, selection), (headers) => headers.map((header) => ({ ...header, stream })));

export const findSnapshot = (stream: string, id: string): Effect.Effect<Snapshot | undefined, StoreError, EventStore> =>
  Effect.map(readSnapshots(stream, { tag: id, last: 1 }), ([snapshot]) => snapshot);

export const readTree = Effect.fnUntraced(function* ({
  stream,
  version,
}: Snapshot): Effect.fn.Return<Tree, StoreError, EventStore> {
  const tree = parseJson(toText(yield* (yield* EventStore).body(stream, version)));
  if (Schema.is(Tree)(tree)) return tree;
  return yield* new StoreError({ message: `Record ${version} of ${stream} is no snapshot.`, fix: "agit doctor" });
});

export const appendSnapshot = Effect.fnUntraced(function* (stream: string, header: Header, tree: Tree): Step<void> {
  const store = yield* EventStore;
  const tags = [header.id, header.kind, ...(header.turn === undefined ? [] : [turnTag(header.turn)])];
  const record = { header: JSON.stringify(header), tags, body: toBytes(JSON.stringify(tree)) };
  yield* store.append(stream, yield* store.version(stream), [record]);
}, retryOnConflict);

/** Tells why a tree knows nothing of a path, if that is so. */
export const skippedIn = ({ files, skipped }: Tree): ((path: string) => SkipReason | undefined) => {
  const [kept, reasons] = [new Map(files), new Map(skipped)];
  return (path) =>
    kept.has(path)
      ? undefined
      : [path, ...foldersOf(path).map((folder) => `${folder}/`)].map((each) => reasons.get(each)).find(Boolean);
};
