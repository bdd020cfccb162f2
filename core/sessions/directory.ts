import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { type InvalidInput, Precondition, type StoreError, VersionConflict } from "../errors.ts";
import { reader, retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import { EventStore } from "../log/event-store.ts";
import { checkBranchName, collide, folded, foldersOf } from "./names.ts";
import {
  aboutStream,
  bindingOf,
  newStream,
  readSession,
  saveSession,
  type Session,
  type SessionRecord,
} from "./session.ts";

/**
 * A local stream that finds sessions by name, native id or first prompt, and whose version decides races for a name.
 * Its tags are digests, so that a forgotten session leaves no words behind.
 */
export const directoryStream = "directory";

type Directory = EventStore | Digest;

const readClaims = reader(Schema.Struct({ stream: Schema.String }));

const keys = {
  name: (name: string): string => `name ${folded(name)}`,
  folder: (name: string): string => `folder ${folded(name)}`,
  native: (nativeId: string): string => `native ${nativeId}`,
  anchor: (opens: string): string => `anchor ${opens}`,
};

const tagFor = (digest: Digest["Service"], key: string): string => digest.of(key).slice(0, 16);

/** Every session that ever claimed the key and still exists, latest claim first. */
const claimants = Effect.fnUntraced(function* (key: string): Effect.fn.Return<Array<Session>, StoreError, Directory> {
  const claims = yield* readClaims(directoryStream, { tag: tagFor(yield* Digest, key) });
  const sessions = yield* Effect.forEach(new Set(claims.toReversed().map(({ stream }) => stream)), readSession);
  return sessions.filter((session) => session !== undefined);
});

export const sessionNamed = (name: string): Effect.Effect<Session | undefined, StoreError, Directory> =>
  Effect.map(claimants(keys.name(name)), (sessions) => sessions.find((session) => session.name === name));

/** The sessions that a client's session is bound to, latest first. */
export const sessionsBoundTo = (
  nativeId: string,
  runtime?: string,
): Effect.Effect<Array<Session>, StoreError, Directory> =>
  Effect.map(claimants(keys.native(nativeId)), (sessions) =>
    sessions.filter((session) => runtime === undefined || bindingOf(session, runtime, nativeId)),
  );

/** The sessions whose context began, or began again after a compaction, with this prompt. */
export const sessionsAnchoredAt = (opens: string): Effect.Effect<Array<Session>, StoreError, Directory> =>
  claimants(keys.anchor(opens));

/** The session whose name git could not hold beside this one. */
export const obstacleTo = Effect.fnUntraced(function* (
  name: string,
  self: string,
): Effect.fn.Return<Session | undefined, StoreError, Directory> {
  const places = [name, ...foldersOf(name)];
  const found = yield* Effect.forEach([...places.map(keys.folder), ...places.map(keys.name)], claimants);
  return found.flat().find((other) => other.stream !== self && collide(name, other.name));
});

/** `wanted`, or the first of `wanted-2`, `wanted-3`, ... that is free. */
export const freeName = Effect.fnUntraced(function* (wanted: string): Effect.fn.Return<string, StoreError, Directory> {
  for (let attempt = 1; ; attempt++) {
    const name = attempt === 1 ? wanted : `${wanted.replaceAll("/", "-")}-${attempt}`;
    if (!(yield* obstacleTo(name, ""))) return name;
  }
});

const appendClaim = Effect.fnUntraced(function* (
  stream: string,
  claimed: ReadonlyArray<string>,
  expectedVersion: number,
): Effect.fn.Return<void, StoreError | VersionConflict, Directory> {
  const digest = yield* Digest;
  const record = { header: JSON.stringify({ stream }), tags: claimed.map((key) => tagFor(digest, key)) };
  yield* (yield* EventStore).append(directoryStream, expectedVersion, [record]);
});

const keysOf = (session: SessionRecord): Array<string> => [
  keys.name(session.name),
  ...foldersOf(session.name).map(keys.folder),
  ...session.bindings.map((binding) => keys.native(binding.nativeId)),
];

export const directoryVersion: Effect.Effect<number, StoreError, EventStore> = EventStore.use((store) =>
  store.version(directoryStream),
);

const checkNameIsFree = Effect.fnUntraced(function* (
  name: string,
  self: string,
): Effect.fn.Return<void, InvalidInput | Precondition | StoreError, Directory> {
  yield* checkBranchName(name);
  const obstacle = yield* obstacleTo(name, self);
  if (!obstacle) return;
  return yield* new Precondition({
    message:
      obstacle.name === name
        ? `There is already a session called ${name}.`
        : `A session cannot be called ${name} while there is one called ${obstacle.name}.`,
    fix: "Choose another name.",
  });
});

type RegisterError = InvalidInput | Precondition | StoreError | VersionConflict;

/**
 * Opens a session with no entries yet. `seenAt` is the directory's version at which the caller found that it has no
 * such session: if any was opened since, this fails with a conflict and leaves nothing behind.
 */
export const openSession = Effect.fnUntraced(function* (
  opening: Omit<SessionRecord, "stream"> & { readonly stream?: string },
  seenAt: number,
  anchors: ReadonlyArray<string> = [],
): Effect.fn.Return<Session, RegisterError, Directory> {
  const stream = opening.stream ?? newStream(yield* Digest);
  const free = yield* Effect.result(checkNameIsFree(opening.name, stream));
  // A name that was taken only just now may be this very session's, opened by another process.
  const actual = yield* directoryVersion;
  if (actual !== seenAt) {
    const message = "Another process opened a session meanwhile.";
    return yield* new VersionConflict({ message, stream: directoryStream, expected: seenAt, actual });
  }
  yield* Effect.fromResult(free);
  const session = yield* saveSession({ ...opening, stream, version: 0 });
  yield* appendClaim(stream, [...keysOf(session), ...anchors.map(keys.anchor)], seenAt).pipe(
    Effect.tapError((error) =>
      error instanceof VersionConflict ? EventStore.use((store) => store.drop(aboutStream(stream))) : Effect.void,
    ),
  );
  return session;
});

/** Saves a session whose name or bindings changed. */
export const reregisterSession = Effect.fnUntraced(function* (
  session: Session,
): Effect.fn.Return<Session, RegisterError, Directory> {
  // A claim counts only once the session agrees with it, so claiming first is safe against a crash.
  yield* retryOnConflict(
    Effect.gen(function* () {
      const seenAt = yield* directoryVersion;
      yield* checkNameIsFree(session.name, session.stream);
      yield* appendClaim(session.stream, keysOf(session), seenAt);
    }),
  );
  return yield* saveSession(session);
});

export const addAnchors = (
  stream: string,
  anchors: ReadonlyArray<string>,
): Effect.Effect<void, StoreError | VersionConflict, Directory> =>
  anchors.length === 0
    ? Effect.void
    : retryOnConflict(Effect.flatMap(directoryVersion, (at) => appendClaim(stream, anchors.map(keys.anchor), at)));
