import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { StoreError } from "../errors.ts";
import type { Cache } from "../log/cache.ts";
import { EventStore } from "../log/event-store.ts";
import { readSession, type Session } from "../sessions/session.ts";
import { readEntries } from "../sessions/stored-entry.ts";
import { perSession } from "./per-session.ts";
import { publishedCount } from "./publication.ts";
import { defaultRemote, listRemotes, type Remote, shown } from "./remotes.ts";

/** Whether a push that names no session takes this one. A client's file with no prompt in it is nobody's session. */
export const isOffered = Effect.fnUntraced(function* (
  session: Session,
): Effect.fn.Return<boolean, StoreError, EventStore> {
  const [last] = session.private ? [] : yield* readEntries(session.stream, { last: 1 });
  if (!last || (session.unnamed && last.fetched) || last.version <= (session.superseded ?? 0)) return false;
  return last.entry.turns > 0 || !("native" in last.entry);
});

const isUnpushed = Effect.fnUntraced(function* (stream: string): Effect.fn.Return<boolean, StoreError, EventStore> {
  const session = yield* readSession(stream);
  if (!session || (yield* (yield* EventStore).version(stream)) <= publishedCount(session)) return false;
  return yield* isOffered(session);
});

export interface SharingStatus {
  readonly remote: Remote;
  /** How many sessions have entries that no remote holds. */
  readonly unpushed: number;
}

/** Undefined for an agent with no remote. It asks neither git nor the network, and costs what changed since the last call. */
export const sharingStatus: Effect.Effect<SharingStatus | undefined, StoreError, EventStore | Cache> = Effect.gen(
  function* () {
    const remotes = yield* listRemotes;
    const remote = defaultRemote(remotes) ?? remotes[0];
    if (!remote) return undefined;
    const unpushed = yield* perSession({
      cacheName: "unpushed",
      schema: Schema.Boolean,
      read: (stream) => Effect.map(isUnpushed(stream), (is) => is || undefined),
    });
    return { remote: shown(remote), unpushed: unpushed.size };
  },
);
