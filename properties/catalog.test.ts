import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { layerMemory, layerStandalone, listSessions, recordTurn } from "../adapters/index.ts";
import { layerMemoryCache } from "../core/log/cache.ts";

test("the cached list of sessions is the list that the log gives, over several pages", () =>
  Effect.gen(function* () {
    const record = (number) => recordTurn(`s${number}`, [{ kind: "prompt", text: `Prompt ${number}` }]);
    for (let number = 0; number < 1300; number++) yield* record(number);
    expect(yield* listSessions).toHaveLength(1300);
    for (const number of [0, 700, 1299, 1300]) {
      yield* record(number);
      expect(yield* listSessions).toEqual(yield* Effect.provide(listSessions, layerMemoryCache, { local: true }));
    }
  }).pipe(Effect.provide(layerStandalone(layerMemory)), Effect.runPromise));
