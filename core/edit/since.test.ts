import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { layerMemory, layerToolkit, readView, recordTurn } from "../../adapters/index.ts";
import { EventStore } from "../log/event-store.ts";
import { cherryPick, fork, revert } from "./in-store.ts";

const headersRead = Effect.fnUntraced(
  function* (turns) {
    for (let turn = 1; turn <= turns; turn++) yield* recordTurn("exp", [{ kind: "prompt", text: `exp ${turn}` }]);
    yield* fork("exp#-2", "alt");
    yield* recordTurn("alt", [{ kind: "prompt", text: "alt" }]);
    yield* revert(["exp#-2"], "exp");
    const store = yield* EventStore;
    let count = 0;
    const read = (...args) => Effect.tap(store.read(...args), ({ length }) => Effect.sync(() => (count += length)));
    const picking = Effect.provideService(cherryPick(["alt#-1", "exp#-2"], "exp"), EventStore, { ...store, read });
    expect(yield* picking).toMatchObject({ picked: [`alt#${turns}`], restored: [`exp#${turns - 1}`] });
    expect((yield* readView("exp")).slice(-3).map(({ text }) => text)).toEqual([
      `exp ${turns - 1}`,
      `exp ${turns}`,
      "alt",
    ]);
    return count;
  },
  Effect.provide([layerMemory, layerToolkit]),
  Effect.runPromise,
);

test("picking recent turns reads no more of a long session than of a short one", async () => {
  expect(await headersRead(700)).toBe(await headersRead(70));
});
