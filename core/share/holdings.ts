import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import * as Schema from "effect/Schema";
import type { AgitError } from "../errors.ts";
import type { Cache } from "../log/cache.ts";
import { EventStore } from "../log/event-store.ts";
import { commitsIn, readLedger } from "../projection/ledger.ts";
import type { Repository } from "../projection/repository.ts";
import { readSession, type Session, sessionStreams } from "../sessions/session.ts";
import type { Location } from "../sessions/stored-entry.ts";
import { type Objects, ownObjects } from "./objects.ts";
import { perSession } from "./per-session.ts";

const Holding = Schema.Struct({
  // It was checked when it was read from the log.
  session: Schema.declare((value): value is Session => Predicate.hasProperty(value, "stream")),
  /** How many entries its stream has. */
  length: Schema.Number,
  /** The commits of its entries, as far as they are projected. */
  commits: Schema.Array(Schema.String),
});
export type Holding = typeof Holding.Type;

/** Every session of the log, and which commit each entry is. */
export interface Holdings {
  readonly byStream: ReadonlyMap<string, Holding>;
  readonly byName: ReadonlyMap<string, Holding>;
  readonly places: ReadonlyMap<string, Location>;
}

const readHolding = Effect.fnUntraced(function* (
  stream: string,
): Effect.fn.Return<Holding | undefined, AgitError, EventStore | Repository> {
  const session = yield* readSession(stream);
  if (!session) return undefined;
  const length = yield* (yield* EventStore).version(stream);
  return { session, length, commits: commitsIn(yield* readLedger(stream)).slice(0, length) };
});

const indexed = (all: Iterable<Holding>): Holdings => {
  const byStream = new Map<string, Holding>();
  const byName = new Map<string, Holding>();
  const places = new Map<string, Location>();
  for (const holding of all) {
    const { stream, name } = holding.session;
    byStream.set(stream, holding);
    // A crash can leave an empty session whose name was never its own.
    if (holding.length > 0 || !byName.has(name)) byName.set(name, holding);
    for (const [index, commit] of holding.commits.entries()) places.set(commit, { stream, version: index + 1 });
  }
  return { byStream, byName, places };
};

/** Reads every session and its ledger, and trusts no cache. */
export const readHoldings: Effect.Effect<Holdings, AgitError, EventStore | Repository> = Effect.gen(function* () {
  const { streams } = yield* (yield* EventStore).changes();
  const all = yield* Effect.forEach(sessionStreams(streams), readHolding);
  return indexed(all.filter((holding) => holding !== undefined));
});

/** The same, but it reads only the sessions that changed. The caller holds the repository's lock. */
export const currentHoldings: Effect.Effect<Holdings, AgitError, EventStore | Repository | Objects | Cache> =
  Effect.gen(function* () {
    const tips = yield* (yield* ownObjects).branches;
    const all = yield* perSession({
      cacheName: "holdings",
      schema: Holding,
      read: readHolding,
      // A new mask changes commits and leaves their streams alone. A branch's tip vouches for all that it rests on.
      stillHolds: ({ session, length, commits }) =>
        commits.length === length && commits.at(-1) === tips.get(session.name),
    });
    return indexed(all.values());
  });

/** Whether an entry lies on a session's line. */
export const liesOn = ({ byStream }: Holdings, { session, length }: Holding, place: Location): boolean => {
  let at: Location | undefined = { stream: session.stream, version: length };
  while (at && at.stream !== place.stream) at = byStream.get(at.stream)?.session.base;
  return at !== undefined && place.version <= at.version;
};

export const commitOfPlace = ({ byStream }: Holdings, { stream, version }: Location): string | undefined =>
  byStream.get(stream)?.commits[version - 1];
