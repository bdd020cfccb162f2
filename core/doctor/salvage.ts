import * as Effect from "effect/Effect";
import { forgottenStreams } from "../erase/tombstones.ts";
import type { AgitError } from "../errors.ts";
import { mainStream } from "../files/main-log.ts";
import { parseJson } from "../log/codec.ts";
import { appendEach, copyLog, type OldLog, type Store, wholeRecord } from "../log/copy.ts";
import { EventStore, type NewRecord } from "../log/event-store.ts";
import { readOverall } from "../projection/ledger.ts";
import { blankMaskRecord, currentMasking, maskStream, noteSecrets, readMaskLog } from "../secrets/masks.ts";
import { addAnchors, directoryStream, freeName, reregisterSession, sessionNamed } from "../sessions/directory.ts";
import type { Entry } from "../sessions/entry.ts";
import { automaticName } from "../sessions/names.ts";
import { aboutStream, readSession, saveSession, type Session, sessionStreams } from "../sessions/session.ts";
import { readEntries, readParts, type StoredEntry, toRecord } from "../sessions/stored-entry.ts";
import { listRemotes } from "../share/remotes.ts";
import { writeOffLostFiles } from "../snapshots/losses.ts";
import type { Checking } from "./check-git.ts";
import { orNothing } from "./check-log.ts";
import type { Finding } from "./finding.ts";
import { type Spare, type Spares, sparesFor } from "./from-git.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Checking>;

/** What became of one damaged stream. */
export interface Salvaged {
  readonly stream: string;
  readonly session?: string | undefined;
  /** Records that were sound, and are exact. */
  readonly kept: number;
  /** Entries that came back from git, masked as they are there. */
  readonly restored: number;
  /** Records that are only in the damaged store now. */
  readonly lost: number;
}

/** A damaged stream does not tell its length, so it is taken to end after this many unreadable records in a row. */
const longestGap = 64;

/** Tries each version by itself, since one bad record fails a read of many. Unreadable ones give undefined. */
const readEach = Effect.fnUntraced(function* <A, E, R>(
  read: (version: number) => Effect.Effect<A | undefined, E, R>,
  atLeast: number,
): Effect.fn.Return<Array<A | undefined>, never, R> {
  const found: Array<A | undefined> = [];
  let length = atLeast;
  for (let version = 1; version <= length + longestGap; version++) {
    const record = yield* orNothing(read(version));
    found.push(record);
    if (record !== undefined) length = Math.max(length, version);
  }
  return found.slice(0, length);
});

const inStore = <A, E, R>(store: Store, work: Effect.Effect<A, E, R>): Effect.Effect<A, E, Exclude<R, EventStore>> =>
  Effect.provideService(work, EventStore, store);

const lengthOf = (old: Store, stream: string): Effect.Effect<number> =>
  Effect.map(
    Effect.all([orNothing(old.version(stream)), orNothing(old.verify(stream))]),
    ([version = 0, damage = []]) => Math.max(version, ...damage.map((each) => each.version)),
  );

/** Git knows nothing of the streams that are not sessions, so they keep what can be read. */
const salvageRecords = Effect.fnUntraced(function* (old: Store, stream: string): Step<Salvaged> {
  const read = Effect.fnUntraced(function* (version: number) {
    const only = { from: version, to: version };
    const [record] = yield* old.read(stream, only);
    if (stream === maskStream) yield* inStore(old, readMaskLog(only));
    return record && parseJson(record.header) !== undefined ? yield* wholeRecord(old, stream, record) : undefined;
  });
  const records = yield* readEach(read, yield* lengthOf(old, stream));
  // Masks are known by their versions, and each of main's records needs those before it.
  const kept =
    stream === maskStream || stream === mainStream ? records : records.filter((record) => record !== undefined);
  const blank = stream === maskStream ? blankMaskRecord : undefined;
  yield* appendEach(stream, kept, (record) => Effect.succeed(record ?? blank));
  const lost = records.filter((record) => record === undefined).length;
  return { stream, kept: records.length - lost, restored: 0, lost };
});

/** Rebuilds a session's stream in order: each entry from the log where it is sound there, and else from git. */
const salvageEntries = Effect.fnUntraced(function* (
  old: Store,
  stream: string,
  { entries: spares }: Spares,
  unsound: ReadonlySet<string | undefined>,
): Step<Salvaged> {
  const one = (version: number): Effect.Effect<StoredEntry | undefined, AgitError> =>
    Effect.map(inStore(old, readEntries(stream, { from: version, to: version })), ([stored]) => stored);
  const found = yield* readEach(one, yield* lengthOf(old, stream));
  const local = found.filter((stored) => stored !== undefined);
  const byId = new Map(local.map((stored) => [stored.entry.id, stored]));
  const byParent = new Map(local.toReversed().map((stored) => [stored.entry.parents[0], stored]));
  const masking = yield* currentMasking;
  let [kept, restored] = [0, 0];
  let previous: Entry | undefined;

  const fromSpare = Effect.fnUntraced(function* ({ entry, links, contents }: Spare, stored: StoredEntry | undefined) {
    const parts = yield* contents;
    // A frozen entry cannot be masked further, so one is frozen only where its commit would otherwise change.
    const wouldChange =
      entry.parts.some(({ role }) => role === "lines") ||
      (!stored && parts.some((bytes) => masking.bytes(bytes) !== bytes));
    const fetched = stored?.fetched || wouldChange || undefined;
    return {
      entry,
      links,
      fetched,
      contents: parts.map((bytes, index) => ({ bytes, cursor: stored?.stored[index]?.cursor })),
    };
  });

  const next = Effect.fnUntraced(function* (index: number): Step<NewRecord | undefined> {
    const spare = spares[index];
    const stored = spare ? byId.get(spare.entry.id) : previous ? byParent.get(previous.id) : found[0];
    const parts =
      stored && !unsound.has(stored.entry.id) ? yield* orNothing(inStore(old, readParts(stored))) : undefined;
    const own = stored &&
      parts && {
        entry: stored.entry,
        links: stored.links,
        liveAt: stored.liveAt,
        fetched: stored.fetched,
        contents: parts.map(({ bytes }, at) => ({ bytes, cursor: stored.stored[at]?.cursor })),
      };
    const entry = own ?? (spare && (yield* orNothing(fromSpare(spare, stored))));
    if (!entry) return undefined;
    if (own) kept++;
    else restored++;
    previous = entry.entry;
    return toRecord(entry);
  });

  const length = Math.max(found.length, spares.length);
  yield* appendEach(stream, Array.from({ length }).keys(), next);
  return { stream, kept, restored, lost: length - kept - restored };
});

/** The latest readable record of what is known about a session, or else what its entries and git tell. */
const salvageSession = Effect.fnUntraced(function* (
  old: Store,
  stream: string,
  { ledger, entries: spares }: Spares,
): Step<Salvaged> {
  const about = aboutStream(stream);
  const upTo = (version: number): Store => ({ ...old, read: (name) => old.read(name, { from: version, to: version }) });
  const records = yield* readEach(
    (version) => inStore(upTo(version), readSession(stream)),
    yield* lengthOf(old, about),
  );
  const known = records.findLast((record) => record !== undefined);
  const length = yield* (yield* EventStore).version(stream);
  const outdated = known === undefined || known !== records.at(-1);
  const session: Session = {
    stream,
    name: automaticName("", stream),
    base: spares[0]?.after,
    bindings: [],
    ...known,
    version: 0,
  };
  const { published = [] } = session;
  const [remote] = yield* listRemotes;
  // What was pushed is unknown now, so all counts as on its way until the next look at the remote.
  const unsure = remote && length > (published.at(-1)?.version ?? 0);
  const frozen = unsure
    ? { published: [...published, { version: length, masks: (yield* readOverall).masks, pending: remote.url }] }
    : {};
  if (known || length > 0)
    yield* saveSession(outdated ? { ...session, name: ledger?.branch ?? session.name, ...frozen } : session);
  return { stream: about, kept: known ? 1 : 0, restored: 0, lost: outdated ? 1 : 0 };
});

/** The directory is a projection of the sessions. */
const relistSessions = Effect.fnUntraced(function* (streams: ReadonlyArray<string>): Step<void> {
  for (const stream of streams) {
    const session = yield* readSession(stream);
    const entries = session ? (yield* readEntries(stream)).map(({ entry }) => entry) : [];
    if (!session || (entries.length === 0 && session.bindings.length === 0)) continue;
    const listed = (yield* sessionNamed(session.name))?.stream === stream;
    yield* reregisterSession({ ...session, name: listed ? session.name : yield* freeName(session.name) });
    const turns = entries.filter((entry) => entry.kind === "turn");
    yield* addAnchors(stream, [
      ...new Set([...turns.slice(0, 1).map(({ opens }) => opens), ...turns.map(({ native }) => native.id)]),
    ]);
  }
});

/** Copies all that is sound of a log into the current store, and fills in from git what these findings say is not. */
export const salvageLog = Effect.fnUntraced(function* (
  old: OldLog,
  findings: ReadonlyArray<Finding>,
): Step<Array<Salvaged>> {
  const store = yield* EventStore;
  const suspects = new Set(findings.flatMap(({ stream }) => stream ?? []));
  const readable = (yield* orNothing(old.store.changes())) !== undefined;
  if (!readable) yield* old.holdWriters;
  const damaged = new Set([...suspects, ...(readable ? yield* copyLog(old, (stream) => suspects.has(stream)) : [])]);
  const salvaged: Array<Salvaged> = [];
  for (const stream of damaged)
    if (sessionStreams([stream]).length === 0) salvaged.push(yield* salvageRecords(old.store, stream));

  yield* writeOffLostFiles;

  const forgotten = yield* forgottenStreams;
  const sessions = sessionStreams([...damaged]).filter((stream) => !forgotten.has(stream));
  const unsound = new Set(findings.flatMap(({ invariant, entry }) => (invariant === "append-only" ? [] : [entry])));
  for (const [stream, spares] of yield* sparesFor(sessions)) {
    const own = damaged.has(stream) ? [yield* salvageEntries(old.store, stream, spares, unsound)] : [];
    if (!(yield* readSession(stream))) own.push(yield* salvageSession(old.store, stream, spares));
    const session = (yield* readSession(stream))?.name;
    salvaged.push(...own.map((each) => ({ ...each, session })));
  }

  const all = sessionStreams((yield* store.changes()).streams).filter((stream) => !forgotten.has(stream));
  const unlisted = sessionStreams(salvaged.flatMap(({ stream }) => (stream.startsWith("about/") ? [stream] : [])));
  yield* relistSessions(damaged.has(directoryStream) ? all : unlisted);
  for (const stream of damaged.has(maskStream) ? all : []) {
    for (const stored of yield* readEntries(stream)) {
      if (!stored.fetched) yield* noteSecrets((yield* readParts(stored)).map(({ bytes }) => bytes));
    }
  }
  return salvaged.filter(({ stream }) => stream !== directoryStream);
});
