// The files of all snapshots, each content once, in packs: streams with a record for each content. An index stream says
// which packs to look in. The few files of a turn go into the one open pack, which costs a hook a single append; many
// that arrive together form a pack of their own.
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { StoreError, type VersionConflict } from "../errors.ts";
import { mebibyte } from "../log/bytes.ts";
import { reader, retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import { EventStore, type NewRecord } from "../log/event-store.ts";
import type { Location } from "../sessions/stored-entry.ts";
import { type KeptFile, streamsUnder } from "./snapshot.ts";

type Step<A, R = never> = Effect.fn.Return<A, StoreError | VersionConflict, EventStore | R>;

const indexStream = "contents";
const packSize = 8 * mebibyte;
/** The open pack takes no more than so many bytes at once, and nothing once it has so many records. */
const openLimits = { bytes: mebibyte / 2, records: 256 };

/** Only the last pack that was opened is open. Any other is found by the hints that its record is tagged with. */
const readIndex = reader(Schema.Struct({ pack: Schema.String, open: Schema.optional(Schema.Boolean) }));
export const readPack = reader(Schema.Struct({ hash: Schema.String }));
/** The hash of a record that holds no content, and makes its pack full. */
const seal = "";

/** The index outlives `forget`, so it holds too little of a hash to confirm a guess. */
const hintOf = (hash: string): string => hash.slice(0, 4);

const findOpenPack: Effect.Effect<string | undefined, StoreError, EventStore> = Effect.map(
  readIndex(indexStream, { tag: "open", last: 1 }),
  ([last]) => last?.pack,
);

const locate = Effect.fnUntraced(function* (
  hash: string,
  open: string | undefined,
): Effect.fn.Return<Location | undefined, StoreError, EventStore> {
  const hinted = (yield* readIndex(indexStream, { tag: hintOf(hash) })).map(({ pack }) => pack);
  for (const pack of open === undefined ? hinted : [...hinted, open]) {
    const [record] = yield* readPack(pack, { tag: hash });
    if (record) return { stream: pack, version: record.version };
  }
  return undefined;
});

const listing = (pack: string): Effect.Effect<NewRecord, StoreError, EventStore> =>
  Effect.map(readPack(pack), (records) => ({
    header: JSON.stringify({ pack }),
    tags: [...new Set(records.map(({ hash }) => hintOf(hash)))],
  }));

const list = Effect.fnUntraced(function* (pack: string): Step<void> {
  const store = yield* EventStore;
  yield* store.append(indexStream, yield* store.version(indexStream), [yield* listing(pack)]);
}, retryOnConflict);

/** Lists the packs that the index lacks, after a repair. */
export const listPacks: Effect.Effect<void, StoreError | VersionConflict, EventStore> = Effect.gen(function* () {
  const closed = (yield* readIndex(indexStream)).filter(({ open }) => !open).map(({ pack }) => pack);
  const listed = new Set([...closed, yield* findOpenPack]);
  for (const pack of yield* streamsUnder("content/")) if (!listed.has(pack)) yield* list(pack);
});

type Contents = ReadonlyMap<string, Uint8Array>;

const recordsOf = (contents: Contents): Array<NewRecord> =>
  Array.from(contents, ([hash, body]) => ({ header: JSON.stringify({ hash }), tags: [hash], body }));

const newPack = Digest.useSync((digest) => `content/${digest.uuid()}`);

const writePack = Effect.fnUntraced(function* (contents: Contents): Step<void, Digest> {
  if (contents.size === 0) return;
  const pack = yield* newPack;
  yield* (yield* EventStore).append(pack, 0, recordsOf(contents));
  yield* list(pack);
});

/** Closes the open pack if it is full. Nobody adds to a full one, so its hints miss nothing. */
const openPackWithRoom = Effect.fnUntraced(function* (): Step<Location, Digest> {
  const store = yield* EventStore;
  const indexVersion = yield* store.version(indexStream);
  const open = yield* findOpenPack;
  if (open !== undefined) {
    const { version = 0, hash } = (yield* readPack(open, { last: 1 }))[0] ?? {};
    if (version < openLimits.records && hash !== seal) return { stream: open, version };
  }
  const pack = yield* newPack;
  const opening = { header: JSON.stringify({ pack, open: true }), tags: ["open"] };
  yield* store.append(indexStream, indexVersion, open === undefined ? [opening] : [yield* listing(open), opening]);
  return { stream: pack, version: 0 };
});

const addToOpenPack = Effect.fnUntraced(function* (contents: Contents): Step<void, Digest> {
  if (contents.size === 0) return;
  const { stream, version } = yield* openPackWithRoom();
  yield* (yield* EventStore).append(stream, version, recordsOf(contents));
}, retryOnConflict);

const closeIfOpen = Effect.fnUntraced(function* (pack: string): Step<void, Digest> {
  if (pack !== (yield* findOpenPack)) return;
  const store = yield* EventStore;
  yield* store.append(pack, yield* store.version(pack), [{ header: JSON.stringify({ hash: seal }) }]);
  yield* openPackWithRoom();
}, retryOnConflict);

/** Erases some of a pack's contents, by moving the rest to a new one. */
export const eraseFromPack = Effect.fnUntraced(function* (
  pack: string,
  hashes: ReadonlySet<string>,
): Step<void, Digest> {
  const store = yield* EventStore;
  // Or what a hook adds during the move would be dropped with it.
  yield* closeIfOpen(pack);
  const staying = new Map<string, Uint8Array>();
  for (const { hash, version } of yield* readPack(pack)) {
    if (hash !== seal && !hashes.has(hash)) staying.set(hash, yield* store.body(pack, version));
  }
  yield* writePack(staying);
  yield* store.drop(pack);
});

export interface ContentKeeper {
  /** Returns the content's hash. */
  keep(bytes: Uint8Array): Effect.Effect<string, StoreError | VersionConflict, EventStore | Digest>;
  /** Until then, what was kept may not be in the log. */
  readonly flush: Effect.Effect<void, StoreError | VersionConflict, EventStore | Digest>;
}

export const contentKeeper = (): ContentKeeper => {
  let [waiting, size] = [new Map<string, Uint8Array>(), 0];
  let open: string | undefined;
  const flush = Effect.suspend(() => {
    const writing = size > openLimits.bytes ? writePack(waiting) : addToOpenPack(waiting);
    [waiting, size] = [new Map(), 0];
    return writing;
  });
  const keep = Effect.fnUntraced(function* (bytes: Uint8Array): Step<string, Digest> {
    const hash = (yield* Digest).of(bytes);
    open ??= yield* findOpenPack;
    if (waiting.has(hash) || (yield* locate(hash, open))) return hash;
    waiting.set(hash, bytes);
    size += bytes.length;
    if (size >= packSize) yield* flush;
    return hash;
  });
  return { keep, flush };
};

export const holdsContents = (stream: string): boolean => stream === indexStream || stream.startsWith("content/");

/** Keeps what another log has. Its packs cannot be copied by name, since an open one grows on either side. */
export const bringContents = Effect.fnUntraced(function* (source: EventStore["Service"]): Step<void, Digest> {
  const inSource = Effect.provideService(EventStore, source);
  const { keep, flush } = contentKeeper();
  for (const pack of yield* inSource(streamsUnder("content/"))) {
    for (const { hash, version } of yield* inSource(readPack(pack))) {
      if (hash !== seal) yield* keep(yield* source.body(pack, version));
    }
  }
  yield* flush;
});

export const readContent = (path: string, { hash }: KeptFile): Effect.Effect<Uint8Array, StoreError, EventStore> =>
  findOpenPack.pipe(
    Effect.flatMap((open) => locate(hash, open)),
    Effect.filterOrFail((found) => found !== undefined),
    Effect.flatMap(({ stream, version }) => EventStore.use((store) => store.body(stream, version))),
    Effect.mapError(
      (cause) =>
        new StoreError({
          message: `The snapshot's copy of ${path} is missing from the log, or damaged.`,
          fix: "agit doctor --repair",
          cause,
        }),
    ),
  );
