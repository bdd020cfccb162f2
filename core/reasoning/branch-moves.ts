// A name does not identify a branch: git renames branches, and a deleted one's name may be used again.
import type { Reflog, ReflogEntry } from "./reflog.ts";

/** A branch as agit last saw it. */
interface Known {
  readonly name: string;
  readonly pending: ReadonlyArray<unknown>;
  readonly tip?: string | undefined;
  readonly lastThoughtAt?: number | undefined;
}

interface Moves {
  /** From the name that a branch is known by to the one that it has now. */
  readonly moves: Array<[from: string, to: string]>;
  /** Those of the renames among them. */
  readonly marks: Array<string>;
}

const asidePrefix = "deleted/";

/** Where a deleted branch's thoughts wait once its name is taken. Git accepts it as a name, so they can be got at. */
const asideName = (name: string, tip: string): string => `${asidePrefix}${name}-${tip.slice(0, 7)}`;

/** What became of the known branches. `followed` are the marks of the renames that they reflect already. */
export const movesOf = (
  reflog: Reflog,
  known: ReadonlyArray<Known>,
  followed: ReadonlySet<string>,
  current: { readonly name: string; readonly head: string | undefined },
): Moves => {
  const chains = reflog.renames.map((chain) => chain.filter(({ mark }) => !followed.has(mark)));
  const moves = new Map<string, string>();
  const arrivals = new Map<string, ReflogEntry>();
  for (const chain of chains) {
    const [first, last] = [chain[0], chain.at(-1)];
    if (!first || !last) continue;
    moves.set(first.from, last.to);
    arrivals.set(last.to, last.entry);
  }

  /** Whether its name has gone to a branch that began elsewhere. */
  const isReplaced = (name: string, tip: string, lastThoughtAt: number): boolean => {
    const arrival = moves.has(name) ? undefined : arrivals.get(name);
    if (arrival) return arrival.commit !== tip && !reflog.wasLeftAt(name, arrival);
    const heir = moves.get(name) ?? name;
    const creation = reflog.creation(heir);
    // Entries expire, so a tip that the reflog lacks proves nothing of a branch that is older than the thoughts.
    if (!creation || creation.time < Math.floor(lastThoughtAt / 1000)) return false;
    return !reflog.hasStoodAt(heir, tip) && !reflog.wasLeftAt(name, creation);
  };

  for (const { name, pending, tip, lastThoughtAt = 0 } of known) {
    if (pending.length === 0 || tip === undefined) continue;
    if (name.startsWith(asidePrefix)) {
      if (tip === current.head && name === asideName(current.name, tip)) moves.set(name, current.name);
    } else if (isReplaced(name, tip, lastThoughtAt)) moves.set(name, asideName(name, tip));
  }
  return { moves: [...moves], marks: chains.flat().map(({ mark }) => mark) };
};
