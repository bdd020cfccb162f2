// The first search, the first stats and the first list of commits each build an index, which can take a minute.
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import { IndexProgress } from "../../core/links/work-index.ts";
import type { Progress } from "../terminal/progress.ts";

interface Job<A, E> {
  readonly fiber: Fiber.Fiber<A, E>;
  /** Waits until the work has turned out to be long. */
  readonly progress: Effect.Effect<Progress>;
}

/** How long a page is waited for, once it is known to be building an index. */
const patience = "500 millis";

/**
 * Gives the result of work or, if that is still building an index, its progress. The work then goes on in the scope,
 * and the next call with its key looks in on it.
 */
export const makePatience = <A, E, R>(
  scope: Scope.Scope,
): ((key: string, work: Effect.Effect<A, E, R>) => Effect.Effect<Result.Result<A, Progress>, E, R>) => {
  const building = new Map<string, Job<A, E>>();

  const start = Effect.fnUntraced(function* (work: Effect.Effect<A, E, R>): Effect.fn.Return<Job<A, E>, never, R> {
    const isLong = yield* Deferred.make<void>();
    let latest: Progress = { label: "Indexing turns", done: 0, total: 0 };
    const told = Effect.provideService(work, IndexProgress, (done, total) => {
      latest = { ...latest, done, total };
      return Effect.asVoid(Deferred.succeed(isLong, undefined));
    });
    const progress = Deferred.await(isLong).pipe(
      Effect.andThen(Effect.sleep(patience)),
      Effect.map(() => latest),
    );
    return { fiber: yield* Effect.forkIn(told, scope), progress };
  });

  return Effect.fnUntraced(function* (key, work) {
    for (;;) {
      const earlier = building.get(key);
      const job = earlier ?? (yield* start(work));
      const outcome = yield* Effect.raceFirst(
        Effect.map(Fiber.join(job.fiber), Result.succeed),
        Effect.map(job.progress, Result.fail),
      ).pipe(Effect.tapCause(() => Effect.sync(() => building.delete(key))));
      if (Result.isFailure(outcome)) building.set(key, job);
      if (Result.isFailure(outcome) || !earlier) return outcome;
      // What an earlier request made may be out of date, or hold what has been masked since.
      building.delete(key);
    }
  });
};
