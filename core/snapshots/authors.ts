// Tells the work of a session's turns from that of everybody else, by when each file last changed.
import * as Effect from "effect/Effect";
import type { StoreError } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import type { Resolved } from "../refs/resolve.ts";
import { lineAt } from "../sessions/line.ts";
import { readSnapshots, readTree, type Snapshot, streamsUnder, tick } from "./snapshot.ts";

type Step<A> = Effect.fn.Return<A, StoreError, EventStore>;

/** Who made a file what the last snapshot says it is. */
export type Author = (path: string, changedAt: number | undefined) => "turns" | "others" | "both";

/** The snapshots that a session and all its forks took in one work tree, oldest first. Other sessions are others. */
export const familyOf = Effect.fnUntraced(function* ({ line }: Resolved, root: string): Step<Array<Snapshot>> {
  const family: Array<Array<Snapshot>> = [];
  for (const stream of yield* streamsUnder("code/")) {
    const own = lineAt({ stream: stream.replace(/^code/, "session"), version: 0 });
    const [origin] = yield* Effect.orElseSucceed(own, () => []);
    if (origin?.stream === line[0]?.stream) family.push(yield* readSnapshots(stream));
  }
  return family
    .flat()
    .filter((snapshot) => snapshot.root === root && (snapshot.kind === "turn" || snapshot.kind === "after"))
    .toSorted((a, b) => a.time - b.time);
});

/** Tells whether a time lies between two of these snapshots' work, or between `start` and the first. Oldest first. */
const idleTimes = (start: number, snapshots: ReadonlyArray<Snapshot>): ((time: number | undefined) => boolean) => {
  const gaps: Array<{ readonly after: number; readonly before: number }> = [];
  let before = Infinity;
  for (const [index, { since }] of [...snapshots.entries()].toReversed()) {
    before = Math.min(before, since - tick);
    gaps[index] = { after: snapshots[index - 1]?.time ?? start, before };
  }
  return (time = start) => {
    let [low, high] = [0, gaps.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((gaps[middle]?.after ?? time) < time) low = middle + 1;
      else high = middle;
    }
    return time < (gaps[low - 1]?.before ?? time);
  };
};

/** What changed a file while no turn ran, and no restore, was somebody else. */
export const authorIn = Effect.fnUntraced(function* (family: ReadonlyArray<Snapshot>, wanted: Snapshot): Step<Author> {
  const later = family.filter(({ time }) => time > wanted.time);
  const isBetween = idleTimes(wanted.time, later);
  const [byTurns, byOthers] = [new Set<string>(), new Set<string>()];
  for (const snapshot of later) {
    for (const [path, file] of (yield* readTree(snapshot)).files) {
      if (isBetween(file?.changedAt)) byOthers.add(path);
      else if ((file?.changedAt ?? Infinity) > wanted.time) byTurns.add(path);
    }
  }
  return (path, changedAt) => {
    if (isBetween(changedAt)) return byTurns.has(path) ? "both" : "others";
    return byOthers.has(path) ? "both" : "turns";
  };
});
