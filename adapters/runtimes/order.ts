import type { NativeSession } from "../../core/runtime/runtime.ts";
import { groupBy } from "./groups.ts";

export interface Dated {
  readonly session: NativeSession;
  /** When it began. A copy may claim the same time as its original. */
  readonly time: number;
  /** When its file was made, which settles such a tie. */
  readonly bornAt: number;
  readonly size: number;
  /** The session whose records it begins with. */
  readonly copyOf?: string | undefined;
}

/** Oldest first, every original before its copies, and the snapshots of one session from the shortest up. */
export const originalsFirst = (found: ReadonlyArray<Dated>): Array<NativeSession> => {
  const oldestFirst = found.toSorted((a, b) => a.time - b.time || a.bornAt - b.bornAt);
  const waiting = groupBy(oldestFirst, ({ session }) => session.nativeId);
  const take = (nativeId: string): Array<Dated> => {
    const snapshots = waiting.get(nativeId) ?? [];
    waiting.delete(nativeId);
    const originals = snapshots.flatMap(({ copyOf }) => (copyOf === undefined ? [] : take(copyOf)));
    return [...originals, ...snapshots.toSorted((a, b) => a.size - b.size)];
  };
  return [...waiting.keys()].flatMap(take).map(({ session }) => session);
};
