import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { StoreError } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import { isRecorded } from "../sessions/entry.ts";
import { entriesBackwards, entriesOf, type Line } from "../sessions/line.ts";
import type { StoredEntry } from "../sessions/stored-entry.ts";

const goesBack = ({ entry }: StoredEntry): boolean =>
  isRecorded(entry) && entry.jumps?.some(({ kind }) => kind !== "compaction") === true;

/**
 * Enough of a line's last entries to tell what its VIEW has of the turns from this one on, and of those picked since.
 * That is all of them if the client went back meanwhile, as it may have gone anywhere.
 */
export const entriesSince = Effect.fnUntraced(function* (
  line: Line,
  turn: number,
): Effect.fn.Return<Array<StoredEntry>, StoreError, EventStore> {
  if (turn <= 1) return yield* entriesOf(line);
  const opens = ({ entry }: StoredEntry): boolean => entry.kind === "turn" && entry.turns <= turn && entry.turns > 1;
  const recent = yield* Stream.runCollect(Stream.takeUntil(entriesBackwards(line), opens));
  return recent.some(goesBack) ? yield* entriesOf(line) : recent.toReversed();
});
