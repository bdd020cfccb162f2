import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { layerMemory, layerToolkit, readView, recordTurn } from "../../adapters/index.ts";
import { EventStore } from "../log/event-store.ts";
import { cherryPick, fork, revert } from "./in-store.ts";

const pickAfter = Effect.fnUntraced(
  function* (turns) {
    for (let turn = 1; turn <= turns; turn++) yield* recordTurn("exp", [{ kind: "prompt", text: `exp ${turn}` }]);
    yield* fork("exp#-2", "alt");
    yield* recordTurn("alt", [{ kind: "prompt", text: "alt" }]);
    yield* revert(["exp#-2"], "exp");
    const store = yield* EventStore;
    let count = 0;
    const read = (...args) => Effect.tap(store.read(...args), ({ length }) => Effect.sync(() => (count += length)));
    const picking = Effect.provideService(cherryPick(["alt#-1", "exp#-2"], "exp"), EventStore, { ...store, read });
    const { picked, restored } = yield* picking;
    return { picked, restored, count, view: (yield* readView("exp")).slice(-3).map(({ text }) => text) };
  },
  Effect.provide([layerMemory, layerToolkit]),
  Effect.runPromise,
);

test("picking recent turns reads no more of a long session than of a short one", async () => {
  const { count } = await pickAfter(70);
  const view = ["exp 699", "exp 700", "alt"];
  expect(await pickAfter(700)).toEqual({ picked: ["alt#700"], restored: ["exp#699"], count, view });
});
