import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { layerDigest } from "../../adapters/digest.ts";
import { layerMemory } from "../../adapters/stores/memory.ts";
import { toBytes, toText } from "../log/bytes.ts";
import { EventStore } from "../log/event-store.ts";
import { contentKeeper, readContent } from "./contents.ts";
import { eraseSnapshots } from "./erase.ts";
import { hashesIn } from "./losses.ts";
import { streamsUnder } from "./snapshot.ts";

const keepAll = (texts) =>
  Effect.suspend(() => {
    const { keep, flush } = contentKeeper();
    return Effect.tap(
      Effect.forEach(texts, (text) => keep(toBytes(text))),
      flush,
    );
  });

test("turns that end side by side share a few packs, and each content is found again", async () => {
  const turns = Array.from({ length: 150 }, (_, turn) => [0, 1, 2, 3].map((file) => `${turn} ${file}`));
  const work = Effect.gen(function* () {
    const hashes = (yield* Effect.forEach(turns, keepAll, { concurrency: 4 })).flat();
    yield* Effect.forEach(turns, keepAll);
    const packs = yield* streamsUnder("content/");
    expect([packs.length, (yield* hashesIn(packs)).size]).toEqual([3, 600]);
    expect((yield* Effect.forEach(hashes, (hash) => readContent("file", { hash }))).map(toText)).toEqual(turns.flat());
  });
  await Effect.runPromise(Effect.provide(work, [layerMemory, layerDigest]));
});

test.each(["append", "drop"])("what a hook adds just before each %s of an erasure is kept", async (step) => {
  const work = Effect.gen(function* () {
    const store = yield* EventStore;
    yield* keepAll(["forgotten"]);
    const hashes = [];
    const hook = Effect.suspend(() => keepAll([`turn ${hashes.length}`])).pipe(
      Effect.map(([hash]) => hashes.push(hash)),
      Effect.provideService(EventStore, store),
    );
    const interrupted = (...args) => Effect.andThen(hashes.length < 3 ? hook : Effect.void, store[step](...args));
    yield* Effect.provideService(eraseSnapshots("session/gone"), EventStore, { ...store, [step]: interrupted });
    yield* hook;
    expect(yield* hashesIn(yield* streamsUnder("content/"))).toEqual(new Set(hashes));
    for (const hash of hashes) yield* readContent("file", { hash });
  });
  await Effect.runPromise(Effect.provide(work, [layerMemory, layerDigest]));
});
