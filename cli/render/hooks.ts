import * as Effect from "effect/Effect";
import type { Client } from "../../core/runtime/runtime.ts";
import { Output } from "../terminal/output.ts";
import { dim } from "../terminal/text.ts";

/** For a command after which the user expects turns to be recorded. Unreadable settings are for `status` to report. */
export const noteIfUnhooked = Effect.fnUntraced(function* (
  clients: ReadonlyArray<Client>,
): Effect.fn.Return<void, never, Output> {
  const output = yield* Output;
  if (output.json) return;
  const hooked = yield* Effect.forEach(clients, (client) => Effect.orElseSucceed(client.hooksInstalled, () => true));
  if (hooked.includes(true)) return;
  yield* output.note(
    dim("No hook will record your new turns. `agit setup` adds hooks; `agit import` records by hand."),
  );
});
