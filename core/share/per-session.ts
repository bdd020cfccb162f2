import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { StoreError } from "../errors.ts";
import { Cache } from "../log/cache.ts";
import { parseAs } from "../log/codec.ts";
import { EventStore } from "../log/event-store.ts";
import { sessionStreams } from "../sessions/session.ts";

export interface PerSession<A, E, R> {
  readonly cacheName: string;
  readonly schema: Schema.Codec<A>;
  /** Undefined leaves the session out. */
  readonly read: (stream: string) => Effect.Effect<A | undefined, E, R>;
  /** For a value that depends on more than the session's own streams. */
  readonly stillHolds?: (value: A) => boolean;
}

/** Reading a few sessions again is quicker than saving thousands. */
const worthSaving = (changed: number, total: number): boolean => changed * 200 > total;

/** A value for each session, by stream. Only the sessions that changed since the last call are read. */
export const perSession = Effect.fnUntraced(function* <A, E, R>({
  cacheName,
  schema,
  read,
  stillHolds = () => true,
}: PerSession<A, E, R>): Effect.fn.Return<Map<string, A>, E | StoreError, R | EventStore | Cache> {
  const cache = yield* Cache;
  const Saved = Schema.Struct({ position: Schema.String, values: Schema.Record(Schema.String, schema) });
  const saved = parseAs(Schema.is(Saved), yield* cache.read(cacheName));
  const { streams, position, complete } = yield* (yield* EventStore).changes(saved?.position);
  const values = new Map<string, A>(saved && !complete ? Object.entries(saved.values) : []);
  const outdated = [...values].filter(([, value]) => !stillHolds(value)).map(([stream]) => stream);
  let lostOne = false;
  for (const stream of sessionStreams([...streams, ...outdated])) {
    const value = yield* read(stream);
    if (value !== undefined) values.set(stream, value);
    else if (values.delete(stream)) lostOne = true;
  }
  if (lostOne || worthSaving(streams.length + outdated.length, values.size)) {
    yield* cache.write(cacheName, JSON.stringify({ position, values: Object.fromEntries(values) }));
  }
  return values;
});
