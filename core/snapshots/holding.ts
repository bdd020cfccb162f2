import * as Effect from "effect/Effect";
import type { StoreError } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import { maskingAt } from "../secrets/masks.ts";
import type { Masker, Secrets } from "../secrets/secrets.ts";
import { readContent } from "./contents.ts";
import { readSnapshots, readTree, streamsUnder } from "./snapshot.ts";

export interface CodeOccurrence {
  readonly path: string;
  /** `push --code` sent it with the value in plain text. */
  readonly published: boolean;
}

/** The files of any snapshot that hold a value which the masker hides. */
export const filesHolding = Effect.fnUntraced(function* (
  hiding: Masker,
): Effect.fn.Return<Array<CodeOccurrence>, StoreError, EventStore | Secrets> {
  const [holding, looked] = [new Map<string, boolean>(), new Set<string>()];
  for (const stream of yield* streamsUnder("code/")) {
    for (const snapshot of yield* readSnapshots(stream)) {
      const { kind, masks } = snapshot;
      for (const [path, file] of (yield* readTree(snapshot)).files) {
        const key = `${kind} ${masks} ${file?.hash} ${path}`;
        if (!file || looked.has(key)) continue;
        looked.add(key);
        const kept = yield* Effect.orElseSucceed(readContent(path, file), () => new Uint8Array());
        const bytes = masks === undefined ? kept : (yield* maskingAt(masks)).bytes(kept);
        if (hiding.bytes(bytes) === bytes) continue;
        holding.set(path, holding.get(path) === true || kind === "sent" || kind === "fetched");
      }
    }
  }
  return Array.from(holding, ([path, published]) => ({ path: hiding.text(path), published }));
});
