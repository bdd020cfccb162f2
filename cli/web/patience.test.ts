import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { expect, test } from "vitest";
import { IndexProgress } from "../../core/links/work-index.ts";
import { makePatience } from "./patience.ts";

test("tells of an index's progress, lets other pages by, and then makes the page afresh", () =>
  Effect.gen(function* () {
    const patiently = makePatience(yield* Effect.scope);
    const built = yield* Deferred.make();
    let runs = 0;
    const page = Effect.gen(function* () {
      const run = ++runs;
      yield* (yield* IndexProgress)(3, 10);
      return yield* Effect.as(Deferred.await(built), run);
    });
    expect(yield* patiently("search", page)).toMatchObject({ failure: { done: 3, total: 10 } });
    expect(yield* patiently("search", page)).toMatchObject({ failure: { done: 3 } });
    expect(yield* patiently("show", Effect.succeed("shown"))).toEqual(Result.succeed("shown"));
    yield* Deferred.succeed(built, undefined);
    expect(yield* patiently("search", page)).toEqual(Result.succeed(2));
  }).pipe(Effect.scoped, Effect.runPromise));
