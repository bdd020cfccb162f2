import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { Agent } from "../agents/home.ts";
import type { Failure, StoreError } from "../errors.ts";
import { catchUp, type Follower, type OnProgress } from "../sessions/follow.ts";
import type { Reading } from "../sessions/records.ts";
import { type EntryWork, workOfEntry } from "./entry-work.ts";
import type { Fingerprint } from "./fingerprint.ts";
import type { Commitment, Write } from "./work.ts";

/** A turn, by the session stream that recorded it. */
export interface TurnId {
  readonly stream: string;
  readonly turn: number;
}

export type KnownWrite = Write & TurnId;

export interface LineQuery {
  /** Only in files of this name. */
  readonly name?: number | undefined;
  readonly added: ReadonlyArray<Fingerprint>;
  readonly removed: ReadonlyArray<Fingerprint>;
  /** Only writes up to this time. */
  readonly until: number;
}

type Answer<A> = Effect.Effect<A, Failure>;

export interface OpenIndex {
  /** For each of the lines, the latest few writes that have it. Each comes once. */
  writesWith(query: LineQuery): Answer<ReadonlyArray<KnownWrite>>;
  /** For each line, in how many differently named files it was written, counted up to a handful. */
  spread(lines: ReadonlyArray<Fingerprint>): Answer<ReadonlyArray<number>>;
  commitments(keys: ReadonlyArray<number>): Answer<ReadonlyArray<Commitment & TurnId>>;
  /** Those of these file names that any turn wrote to. */
  writtenNames(names: ReadonlyArray<number>): Answer<ReadonlySet<number>>;
  writesTo(
    name: number,
  ): Answer<ReadonlyArray<TurnId & Pick<Write, "time" | "place" | "depth" | "identity" | "manner">>>;
  /** When and to which file names a stream's turns wrote; the name is 0 where a turn committed. */
  activityOf(stream: string): Answer<ReadonlyArray<TurnId & { readonly time: number; readonly name: number }>>;
  turnsSince(time: number): Answer<ReadonlyArray<TurnId>>;
  /** Undefined while no turn is recorded. */
  readonly firstTurnAt: Answer<number | undefined>;
}

/** Where each agent's index of written lines is kept. */
export class WorkIndex extends Context.Service<
  WorkIndex,
  {
    /** The work may run a second time, if the index has to be built anew. */
    with<A, E, R>(
      work: (index: OpenIndex, follower: Follower<EntryWork>) => Effect.Effect<A, E, R>,
    ): Effect.Effect<A, E | Failure, R | Agent>;
  }
>()("agit/WorkIndex") {}

/** Who is told while the index is being built. */
export const IndexProgress = Context.Reference<OnProgress | undefined>("agit/IndexProgress", {
  defaultValue: () => undefined,
});

export type Indexing = WorkIndex | Agent | Reading;

/** Runs work on the index, once it has caught up with the log. */
export const withIndex = <A, E, R>(
  work: (index: OpenIndex) => Effect.Effect<A, E, R>,
): Effect.Effect<A, E | Failure | StoreError, R | Indexing> =>
  WorkIndex.use((indexes) =>
    indexes.with(
      Effect.fnUntraced(function* (index, follower) {
        yield* catchUp(follower, workOfEntry, yield* IndexProgress);
        return yield* work(index);
      }),
    ),
  );
