import * as Effect from "effect/Effect";
import type { StoreError, VersionConflict } from "../errors.ts";
import type { Digest } from "../log/digest.ts";
import { EventStore } from "../log/event-store.ts";
import { eraseFromPack, readPack } from "./contents.ts";
import { codeStream, readSnapshots, readTree, streamsUnder } from "./snapshot.ts";

/** Erases a session's snapshots, and every content that no other snapshot has. */
export const eraseSnapshots = Effect.fnUntraced(function* (
  session: string,
): Effect.fn.Return<void, StoreError | VersionConflict, EventStore | Digest> {
  const store = yield* EventStore;
  const [streams, packs] = [yield* streamsUnder("code/"), yield* streamsUnder("content/")];
  const lengths = new Map<string, number>();
  for (const pack of packs) lengths.set(pack, yield* store.version(pack));
  const used = new Set<string>();
  for (const stream of streams.filter((each) => each !== codeStream(session))) {
    for (const snapshot of yield* readSnapshots(stream)) {
      for (const [, file] of (yield* readTree(snapshot)).files) if (file) used.add(file.hash);
    }
  }
  if (streams.includes(codeStream(session))) yield* store.drop(codeStream(session));
  for (const [pack, length] of lengths) {
    // What a hook has added meanwhile is for a snapshot that was not counted.
    const unused = (yield* readPack(pack, { to: length })).map(({ hash }) => hash).filter((hash) => !used.has(hash));
    if (unused.length > 0) yield* eraseFromPack(pack, new Set(unused));
  }
});

/** The same for a store that a repair set aside. If it is too damaged to say what is whose, all its contents go. */
export const eraseSnapshotsAside = (
  aside: EventStore["Service"],
  session: string,
): Effect.Effect<void, StoreError, Digest> =>
  eraseSnapshots(session).pipe(
    Effect.catch(() =>
      Effect.flatMap(streamsUnder("content/"), (packs) =>
        Effect.forEach([codeStream(session), ...packs], aside.drop, { discard: true }),
      ),
    ),
    Effect.provideService(EventStore, aside),
  );
