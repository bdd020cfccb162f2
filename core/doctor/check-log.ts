import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { forgottenStreams, tombstoneStream } from "../erase/tombstones.ts";
import type { StoreError } from "../errors.ts";
import { mainStream, readMainLog } from "../files/main-log.ts";
import type { Digest } from "../log/digest.ts";
import { EventStore } from "../log/event-store.ts";
import { maskStream, readMaskLog } from "../secrets/masks.ts";
import { directoryStream, sessionNamed } from "../sessions/directory.ts";
import type { Entry } from "../sessions/entry.ts";
import { aboutStream, readSession, type Session, sessionStreams } from "../sessions/session.ts";
import { type Location, readEntries, type StoredEntry } from "../sessions/stored-entry.ts";
import { hashesIn, lostFiles } from "../snapshots/losses.ts";
import { describeEntry, type Finding, repairCommand, unreadableStore } from "./finding.ts";
import { checkLine } from "./invariants.ts";

type Step<A> = Effect.fn.Return<A, StoreError, EventStore | Digest>;

export interface LogReport {
  readonly sessions: number;
  readonly entries: number;
  /** Of the entries' bodies, as recorded. */
  readonly bytes: number;
  readonly findings: ReadonlyArray<Finding>;
}

export const orNothing = <A, E, R>(read: Effect.Effect<A, E, R>): Effect.Effect<A | undefined, never, R> =>
  Effect.orElseSucceed(read, () => undefined);

/** Reads a whole stream as its kind, since a record can be intact and still be nothing that agit wrote. */
const decode = (stream: string): Effect.Effect<unknown, StoreError, EventStore> => {
  if (stream.startsWith("about/")) return readSession(sessionStreams([stream])[0] ?? "");
  if (stream === maskStream) return readMaskLog();
  if (stream === mainStream) return readMainLog();
  return stream === tombstoneStream ? forgottenStreams : Effect.void;
};

const lossIn = Effect.fnUntraced(function* (stream: string, problem: string, version?: number): Step<Finding> {
  const [own] = sessionStreams([stream]);
  const name = own && (yield* orNothing(readSession(own)))?.name;
  const at = own === stream && version ? yield* orNothing(readEntries(stream, { from: version, to: version })) : [];
  const entry = at?.[0]?.entry;
  const where =
    name && own === stream && version
      ? describeEntry(name, entry, version)
      : `${name ? `${name}, ` : ""}stream ${stream}${version ? `, record ${version}` : ""}`;
  return {
    invariant: "append-only",
    where,
    problem,
    mend: repairCommand,
    entry: entry?.id,
    stream,
    version,
    loss: true,
  };
});

/** The store's own proof, and for a session's stream its entries. */
const checkStream = Effect.fnUntraced(
  function* (stream: string): Step<Result.Result<Array<StoredEntry>, Array<Finding>>> {
    const damage = yield* (yield* EventStore).verify(stream);
    if (damage.length > 0) {
      return Result.fail(yield* Effect.forEach(damage, ({ problem, version }) => lossIn(stream, problem, version)));
    }
    yield* decode(stream);
    return Result.succeed(stream.startsWith("session/") ? yield* readEntries(stream) : []);
  },
  (check, stream) =>
    Effect.catch(check, ({ message }) => Effect.map(lossIn(stream, message), (loss) => Result.fail([loss]))),
);

interface Held {
  readonly session: Session;
  readonly entries: ReadonlyArray<StoredEntry>;
}

/** The entries before a session's own, or undefined if its base leads nowhere. */
const inheritedBy = (all: ReadonlyMap<string, Held>, { base, stream }: Session): Array<Entry> | undefined => {
  let line: Array<Entry> = [];
  const seen = new Set([stream]);
  for (let at = base; at;) {
    const held = all.get(at.stream);
    if (!held || held.entries.length < at.version || seen.has(at.stream)) return undefined;
    seen.add(at.stream);
    line = held.entries
      .slice(0, at.version)
      .map(({ entry }) => entry)
      .concat(line);
    at = held.session.base;
  }
  return line;
};

const checkSession = (all: ReadonlyMap<string, Held>, { session, entries }: Held): Array<Finding> => {
  const finding = (invariant: Finding["invariant"], stored: StoredEntry | undefined, problem: string): Finding => ({
    invariant,
    where: describeEntry(session.name, stored?.entry, stored?.version ?? 1),
    problem: `the entry ${problem}`,
    mend: repairCommand,
    entry: stored?.entry.id,
    stream: session.stream,
    version: stored?.version,
  });
  const inherited = inheritedBy(all, session);
  if (!inherited) return [finding("reachable", entries[0], "is a fork of history that is missing")];
  const linksOf = new Map(entries.map(({ entry, links }) => [entry, links]));
  const entryAt = (place: Location | undefined): Entry | undefined =>
    place && all.get(place.stream)?.entries[place.version - 1]?.entry;
  const find = (id: string, by: Entry): Entry | undefined => {
    const linked = entryAt(linksOf.get(by)?.[id]);
    return linked?.id === id ? linked : undefined;
  };
  const violations = checkLine([...inherited, ...linksOf.keys()], find, inherited.length);
  const byId = new Map(violations.length > 0 ? entries.map((stored) => [stored.entry.id, stored]) : []);
  return violations.map(({ invariant, entry, problem }) => finding(invariant, byId.get(entry), problem));
};

const checkOnce: Effect.Effect<LogReport, StoreError, EventStore | Digest> = Effect.gen(function* () {
  const { streams } = yield* (yield* EventStore).changes();
  const forgotten = (yield* orNothing(forgottenStreams)) ?? new Set();
  const findings: Array<Finding> = [];
  const sound = new Map<string, Array<StoredEntry>>();
  for (const stream of streams) {
    const checked = yield* checkStream(stream);
    if (Result.isSuccess(checked)) sound.set(stream, checked.success);
    else findings.push(...checked.failure);
  }
  const damaged = new Set(findings.map(({ stream }) => stream));

  const present = yield* hashesIn([...sound.keys()].filter((name) => name.startsWith("content/")));
  for (const stream of streams.filter((name) => name.startsWith("code/") && !damaged.has(name))) {
    const files = [...(yield* lostFiles(stream, present))].join(", ");
    if (files) findings.push(yield* lossIn(stream, `code snapshots have lost their copy of ${files}`));
  }

  const all = new Map<string, Held>();
  for (const stream of sessionStreams(streams)) {
    if (forgotten.has(stream)) {
      findings.push({
        invariant: "forgotten",
        where: `stream ${stream}`,
        problem: "it was forgotten, but not all erased",
        mend: repairCommand,
      });
    } else if (!damaged.has(stream) && !damaged.has(aboutStream(stream))) {
      const [session, entries = []] = [yield* readSession(stream), sound.get(stream)];
      if (session) all.set(stream, { session, entries });
      else if (entries.length > 0)
        findings.push(yield* lossIn(aboutStream(stream), "the session's name and place are missing"));
    }
  }

  const held = [...all.values()].filter(({ entries }) => entries.length > 0);
  const lost = findings.some(({ loss }) => loss);
  for (const each of held) {
    // What points into a damaged stream is not at fault itself.
    findings.push(...checkSession(all, each).filter(({ invariant }) => !lost || invariant !== "reachable"));
    const { name, stream } = each.session;
    if (!lost && !damaged.has(directoryStream) && (yield* orNothing(sessionNamed(name)))?.stream !== stream) {
      findings.push({
        invariant: "directory",
        where: name,
        problem: "it cannot be found by its name",
        mend: repairCommand,
        stream: directoryStream,
      });
    }
  }
  const stored = held.flatMap(({ entries }) => entries);
  const bytes = stored.flatMap((each) => each.stored).reduce((sum, { size }) => sum + size, 0);
  return { sessions: held.length, entries: stored.length, bytes, findings };
});

/** Checks the log alone, on any store: its hash chains and bodies, and the three invariants of every session's VIEW. */
export const checkLog: Effect.Effect<LogReport, StoreError, EventStore | Digest> = Effect.gen(function* () {
  const store = yield* EventStore;
  for (let retries = 2; ; retries--) {
    const listed = yield* Effect.result(store.changes());
    if (Result.isFailure(listed))
      return { sessions: 0, entries: 0, bytes: 0, findings: [unreadableStore(listed.failure)] };
    const { position } = listed.success;
    const report = yield* checkOnce;
    // Streams are read one by one, so a writer at work can make one seem to point past another's end.
    if (report.findings.length === 0 || retries === 0 || (yield* store.changes(position)).position === position)
      return report;
  }
});
