import * as Effect from "effect/Effect";
import { isForgottenNative, isForgottenPrompt } from "../erase/tombstones.ts";
import { type AgitError, IntegrityRefusal, Precondition, VersionConflict } from "../errors.ts";
import { retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import type { NativeSession, RecordParser } from "../runtime/runtime.ts";
import { currentMasking, noteSecrets } from "../secrets/masks.ts";
import { directoryVersion, freeName, openSession, sessionNamed, sessionsBoundTo } from "../sessions/directory.ts";
import { entriesOf, lastEntry, type Line, lineOf, lineUpTo } from "../sessions/line.ts";
import { automaticName } from "../sessions/names.ts";
import { type Binding, bindingOf, saveSession, type Session } from "../sessions/session.ts";
import { type Cursor, isFromGit, readEntries, readParts, type StoredEntry, tags } from "../sessions/stored-entry.ts";
import { digestOf, findRecord, provePrefix, settledSize, type Source } from "./blocks.ts";
import type { Settling, Target } from "./booking.ts";
import { promptOf } from "./cutter.ts";
import { compareMutable } from "./mutable.ts";
import { findOrigin, type Origin } from "./origin.ts";
import type { Continuation } from "./transcript.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Settling>;

export interface Arrival {
  readonly native: NativeSession;
  readonly sources: ReadonlyArray<Source>;
  readonly parse: RecordParser;
  /** The name for its session, if that is new. */
  readonly name: string | undefined;
  /** Save a transcript that fails the proof as a new branch. */
  readonly fork: boolean;
}

export interface Plan {
  readonly target: Target;
  /** The transcripts that have new bytes. */
  readonly continuations: ReadonlyArray<Continuation>;
  /** The session that this transcript was on, when it can no longer go on there. */
  readonly leaves?: { readonly name: string; readonly reason: "mismatch" | "moved-on" } | undefined;
}

/** How far one of a client's files is settled on a session. */
export const cursorOf = Effect.fnUntraced(function* (
  session: Session,
  binding: Binding,
  name: string,
): Step<Cursor | undefined> {
  const selection = { tag: tags.transcript(name), from: binding.since + 1 };
  const [last] = yield* readEntries(session.stream, { ...selection, last: 1 });
  const own =
    last && isFromGit(last)
      ? (yield* readEntries(session.stream, selection)).findLast((stored) => !isFromGit(stored))
      : last;
  return own?.stored[0]?.cursor ?? binding.baselines?.[name];
});

/** Whether the file is an earlier snapshot of one that the log has more of. */
const isSnapshot = Effect.fnUntraced(function* (session: Session, binding: Binding, source: Source): Step<boolean> {
  const baseline = binding.baselines?.[source.file.name];
  const recorded = yield* provePrefix(source, baseline);
  if (!recorded) return false;
  let offset = baseline?.offset ?? 0;
  for (const stored of yield* readEntries(session.stream, {
    tag: tags.transcript(source.file.name),
    from: binding.since + 1,
  })) {
    if (offset >= source.size) break;
    const end = Math.min(stored.stored[0]?.cursor?.offset ?? 0, source.size);
    const [transcript] = yield* readParts(stored);
    if (transcript) recorded.update(transcript.bytes.subarray(0, end - offset));
    offset = end;
  }
  return recorded.hex() === (yield* digestOf(source, source.size)).hex();
});

/** The transcripts with new bytes, or the first that does not continue this session. */
const prove = Effect.fnUntraced(function* (
  session: Session,
  binding: Binding,
  { sources, parse }: Arrival,
): Step<Array<Continuation> | Source> {
  const continuations: Array<Continuation> = [];
  for (const source of sources) {
    const cursor = yield* cursorOf(session, binding, source.file.name);
    if (cursor?.stamp === source.stamp) continue;
    if (cursor && source.file.mutable) {
      const { edited, added } = yield* compareMutable(session, binding, source, cursor, parse);
      if (edited) return source;
      if (added.size > cursor.offset)
        continuations.push({ source: added, cursor, digest: (yield* Digest).start(), copiedUntil: 0 });
      continue;
    }
    const digest = yield* provePrefix(source, cursor);
    if (digest) {
      const copiedUntil = source === sources[0] ? (binding.copiedUntil ?? 0) : 0;
      if (source.size !== settledSize(cursor)) continuations.push({ source, cursor, digest, copiedUntil });
    } else if (source.file.path === binding.path || !(yield* isSnapshot(session, binding, source))) return source;
  }
  return continuations;
});

export const bindingFor = ({ runtime, nativeId, transcripts, cwd }: NativeSession): Binding => ({
  runtime,
  nativeId,
  path: transcripts.at(-1)?.path ?? "",
  cwd,
  since: 0,
});

const provenance = ({ baselines, materialized }: Binding): Pick<Target, "clientFork" | "materialized"> => ({
  clientFork: baselines === undefined,
  materialized,
});

/** A session that opens when its first entry is ready. `known` is how many were bound to the transcript so far. */
const newTarget = Effect.fnUntraced(function* (
  { native, name: given }: Arrival,
  { line, subject = "", anchors }: Origin,
  binding: Binding,
  known: number,
): Step<Target> {
  const head = yield* lastEntry(line);
  const opened = Effect.gen(function* () {
    const seenAt = yield* directoryVersion;
    const bound = yield* sessionsBoundTo(native.nativeId, native.runtime);
    if (bound.length !== known) return undefined;
    yield* noteSecrets([subject]);
    const name = given ?? (yield* freeName(automaticName((yield* currentMasking).subject(subject), native.nativeId)));
    const opening = { name, automatic: given === undefined, base: line.at(-1), bindings: [binding] };
    // A rewritten transcript is the same conversation, even when it has no turn in common with what was private.
    return yield* openSession({ ...opening, private: bound[0]?.private }, seenAt, anchors);
  });
  const message = "Another process began to record this session.";
  const open = Effect.filterOrFail(
    retryOnConflict(opened),
    (session) => session !== undefined,
    () => new VersionConflict({ message, stream: native.nativeId, expected: known, actual: known + 1 }),
  );
  return { line, head: head?.entry, session: undefined, open, ...provenance(binding) };
});

/** Where a transcript's own history ends, if another client's session has added turns to its branch since. */
const overtakenAt = Effect.fnUntraced(function* (line: Line, binding: Binding): Step<Line | undefined> {
  const own = line.slice(-1);
  const isOwn = ({ entry, fetched }: StoredEntry): boolean =>
    !fetched && entry.kind === "turn" && entry.native.id === binding.nativeId;
  const latest = yield* lastEntry(own, tags.kind("turn"));
  if (!latest || isOwn(latest) || latest.version <= binding.since) return undefined;
  const turns = (yield* entriesOf(own, { tag: tags.kind("turn") })).filter(({ version }) => version > binding.since);
  const foreign = turns[turns.findLastIndex(isOwn) + 1] ?? latest;
  return lineUpTo(line, { stream: foreign.stream, version: foreign.version - 1 });
});

const continuing = Effect.fnUntraced(function* (
  arrival: Arrival,
  session: Session,
  binding: Binding,
  continuations: ReadonlyArray<Continuation>,
  known: number,
): Step<Plan | undefined> {
  const line = yield* lineOf(session);
  const ownLine = continuations.length > 0 ? yield* overtakenAt(line, binding) : undefined;
  for (const { source, cursor } of ownLine ? continuations : []) {
    const next = yield* findRecord(source, cursor, arrival.parse, ({ record }) => record.events.length > 0);
    if (!next || !ownLine) continue;
    if (yield* isForgottenNative(binding.runtime, binding.nativeId)) return undefined;
    const baselines: Record<string, Cursor> = {};
    for (const { file } of arrival.sources) {
      const settled = yield* cursorOf(session, binding, file.name);
      if (settled) baselines[file.name] = settled;
    }
    const origin = { line: ownLine, subject: promptOf(next.record), anchors: [] };
    const moved = { ...bindingFor(arrival.native), baselines, materialized: binding.materialized };
    const target = yield* newTarget(arrival, origin, moved, known);
    return { target, continuations, leaves: { name: session.name, reason: "moved-on" } };
  }
  const { path } = bindingFor(arrival.native);
  const bindings = session.bindings.map((each) => (each === binding ? { ...each, path } : each));
  const open = path === binding.path ? Effect.succeed(session) : saveSession({ ...session, bindings });
  const head = (yield* lastEntry(line))?.entry;
  return { target: { line, head, session, open, ...provenance(binding) }, continuations };
});

/** Decides which branch a client's session goes on, and proves that it may. A forgotten one goes on none. */
export const planSettlement = Effect.fnUntraced(function* (
  arrival: Arrival,
  bound: ReadonlyArray<Session>,
): Step<Plan | undefined> {
  const { native, sources, parse, name } = arrival;
  let mismatch: { readonly session: Session; readonly source: Source } | undefined;
  for (const session of bound) {
    const binding = bindingOf(session, native.runtime, native.nativeId);
    const proof = binding && (yield* prove(session, binding, arrival));
    if (binding && Array.isArray(proof)) return yield* continuing(arrival, session, binding, proof, bound.length);
    if (proof && !Array.isArray(proof)) mismatch ??= { session, source: proof };
  }
  if (yield* isForgottenNative(native.runtime, native.nativeId)) return undefined;
  if (mismatch && !arrival.fork) {
    const { session, source } = mismatch;
    return yield* new IntegrityRefusal({
      message: `${source.file.path} no longer begins with the bytes that were settled on ${session.name}, so nothing was written.`,
      fix:
        bindingOf(session, native.runtime, native.nativeId)?.path === source.file.path
          ? `To save it as a new branch: agit settle ${session.name} --fork`
          : "To save it as a new branch, import it with --fork.",
    });
  }
  if (name !== undefined && (yield* sessionNamed(name))) {
    return yield* new Precondition({
      message: `The session ${name} already holds another conversation.`,
      fix: "Choose another name.",
    });
  }
  const origin = sources[0] ? yield* findOrigin(native, sources[0], parse, bound) : { line: [], anchors: [] };
  const { copiedUntil = 0, opens = "", subject = "", materialized }: Origin = origin;
  if (yield* isForgottenPrompt(opens, subject)) return undefined;
  const digest = yield* Digest;
  return {
    target: yield* newTarget(arrival, origin, { ...bindingFor(native), copiedUntil, materialized }, bound.length),
    continuations: sources.map((source, index) => ({
      source,
      cursor: undefined,
      digest: digest.start(),
      copiedUntil: index === 0 ? copiedUntil : 0,
    })),
    leaves: mismatch && { name: mismatch.session.name, reason: "mismatch" },
  };
});
